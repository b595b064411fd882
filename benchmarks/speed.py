"""Time indexing and searching beside the baselines, in one run.

Usage: python -m benchmarks.speed VIDEO... [--only PART]... [--runs 3]

`indexing`, `locating`, `ranges` and `reuse` run on each video, and are the default. The other parts make their own
footage from the first. Needs ffmpeg. Figures are medians.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.harness import QUERIES, ZSVMR, baseline, ffmpeg, processor, run, timed
from zsvmr import Locator
from zsvmr.encoders import Encoder, open_encoder
from zsvmr.video import open_video


@dataclass
class Bench:
    scratch: Path
    runs: int

    def store(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    @cached_property
    def encoder(self) -> Encoder:
        encoder = open_encoder()
        encoder.encode_frames([np.zeros((encoder.fit.height, encoder.fit.width, 3), np.uint8)] * 4)
        encoder.encode_texts(["warm"])
        return encoder

    def locator(self) -> Locator:
        """With the model loaded, and an empty store."""
        return Locator(model=self.encoder, store=self.store())

    def pace(self, path: Path, seconds: float) -> float:
        """Times real time at which pictures are indexed. The baseline does not listen either."""
        return seconds / timed(lambda: self.locator().index(path, speech=False), self.runs)


def duration(video: Path) -> float:
    with open_video(video) as reader:
        return reader.info.duration


def indexing(bench: Bench, video: Path) -> None:
    """The baseline takes many times as long, and runs once."""
    theirs, ours = json.loads(baseline("scan", video).output)["times_real_time"], bench.pace(video, duration(video))
    print(f"index {video.name}: {ours:.1f}x real time, baseline {theirs:.1f}x: {ours / theirs:.1f}x faster")


def locating(bench: Bench, video: Path) -> None:
    rows = []
    for number in range(bench.runs):
        store, (first, second) = bench.store(), QUERIES[2 * number : 2 * number + 2]
        rows.append(
            {
                "baseline": baseline("locate", video, first),
                "first locate": run([*ZSVMR, "locate", video, first], store),
                "new query": run([*ZSVMR, "locate", video, second], store),
                "new query with 'then'": run([*ZSVMR, "locate", video, f"{QUERIES[15]}, then {QUERIES[7]}"], store),
            }
        )
    seconds = {name: median(row[name].seconds for row in rows) for name in rows[0]}
    megabytes = {name: median(row[name].megabytes for row in rows) for name in rows[0]}
    for name in seconds:
        print(
            f"{name}, {video.name}: {seconds[name]:.2f} s, {seconds['baseline'] / seconds[name]:.1f}x faster; "
            f"{megabytes[name]:.0f} MB, {megabytes[name] / megabytes['baseline']:.2f} of the baseline's"
        )


def ranges(bench: Bench, video: Path) -> None:
    """The middle tenth of a video that was not seen before, as a whole process and with the model loaded."""
    start, end = (round(share * duration(video), 1) for share in (0.45, 0.55))
    command = [*ZSVMR, "locate", video, QUERIES[0]]

    def process(*options: object) -> float:
        return median(run([*command, *options], bench.store()).seconds for _ in range(bench.runs))

    def loaded(**options: float) -> float:
        return timed(lambda: bench.locator().locate(video, QUERIES[0], **options), bench.runs)

    for name, part, whole in (
        ("whole process", process("--from", start, "--to", end), process()),
        ("model loaded", loaded(start=start, end=end), loaded()),
    ):
        print(f"a tenth of {video.name}, {name}: {part:.2f} s of {whole:.2f} s: {part / whole:.2f}")


def reuse(bench: Bench, video: Path) -> None:
    vectors = bench.locator().timeline(video).vectors
    encoded = 1 + (vectors[1:] != vectors[:-1]).any(axis=1).sum()
    print(f"frames encoded in {video.name}: {encoded} of {len(vectors)}: {encoded / len(vectors):.0%}")


def many_queries(bench: Bench, video: Path) -> None:
    store, listed = bench.store(), bench.scratch / "queries.jsonl"
    Locator(model=bench.encoder, store=store).index(video)
    listed.write_text("\n".join(json.dumps({"query": query, "video": str(video)}) for query in QUERIES))
    texts = timed(lambda: bench.encoder.encode_texts(QUERIES))
    whole = run([*ZSVMR, "locate", "--queries", listed, "--effort", "fast"], store).seconds
    print(f"1,000 queries: {whole:.1f} s, whole process; their texts alone {texts:.1f} s: {whole / texts:.2f}x")


def memory(bench: Bench, video: Path) -> None:
    """The picture changes once a minute, which keeps the run short. Every sample is still decoded and stored."""
    peaks = []
    for minutes in (10, 120):
        slow = bench.scratch / f"{minutes}.mp4"
        source = ("-stream_loop", -1, "-i", video, "-an", "-t", minutes * 60)
        ffmpeg(*source, "-vf", "scale=480:-2,fps=1,setpts=60*PTS,fps=2", "-preset", "ultrafast", slow)
        peaks.append(run([*ZSVMR, "locate", slow, QUERIES[0]], bench.store()).megabytes)
    print(f"peak memory: 10 minutes {peaks[0]:.0f} MB, 2 hours {peaks[1]:.0f} MB: {peaks[1] / peaks[0]:.2f}x")


def formats(bench: Bench, video: Path) -> None:
    for name, coding in {
        "hevc_4k.mp4": "-vf scale=3840:2160 -c:v libx265 -preset ultrafast -g 30 -x265-params log-level=error",
        "vp9_720p.webm": "-vf scale=1280:720 -c:v libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 2M -g 150",
    }.items():
        ffmpeg("-t", 30, "-i", video, "-an", *coding.split(), bench.scratch / name)
        indexing(bench, bench.scratch / name)


def clips(bench: Bench, video: Path) -> None:
    (folder := bench.scratch / "clips").mkdir()
    cutting = "-t 500 -an -preset ultrafast -force_key_frames expr:gte(t,4*n_forced) -f segment -segment_time 4"
    ffmpeg("-i", video, *cutting.split(), "-reset_timestamps", 1, folder / "%d.mp4")
    videos = list(folder.iterdir())
    print(f"{len(videos)} clips of 4 s: {bench.pace(folder, sum(map(duration, videos))):.1f}x real time")


ON_EACH, ON_FIRST = (indexing, locating, ranges, reuse), (many_queries, memory, formats, clips)
PARTS: dict[str, Callable[[Bench, Path], None]] = {part.__name__: part for part in (*ON_EACH, *ON_FIRST)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    run([*ZSVMR, "download"])
    print(processor())
    with tempfile.TemporaryDirectory() as scratch:
        shared = Bench(Path(scratch), options.runs)
        for part in [PARTS[name] for name in options.only] if options.only else ON_EACH:
            for each in options.videos if part in ON_EACH else options.videos[:1]:
                part(shared, each.resolve())
