"""Time cutting from the end of a two-hour file, beside cutting from its start, and watch a long reel's memory.

Usage: python benchmarks/export.py [VIDEO...]

Given videos, it instead times sampling each every 2 s, beside decoding all of its frames, in CPU seconds.
"""

import logging
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import numpy as np

from zsvmr.export import export
from zsvmr.frames import Fit
from zsvmr.moments import Moment, Span
from zsvmr.video import open_video

SECONDS, LOOP, CLIP, RATE, REPEATS = 7200, 8, 10, 25, 3
REELS = (10, 100, 1000)
FIT = Fit(224, 224)


def write_loop(path: Path) -> None:
    """A few seconds of a drifting pattern, with silent sound."""
    pattern = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8).repeat(60, 0).repeat(80, 1)
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", RATE, {"preset": "veryfast", "g": "50"}, width=640, height=360)
        audio = container.add_stream("aac", 48000, layout="mono")
        for number in range(LOOP * RATE):
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.roll(pattern, 2 * number, 1), "rgb24")))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, LOOP * 48000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 48000, 0
        container.mux(video.encode() + audio.encode(silence))


def write_long(loop: Path, path: Path) -> None:
    """Repeat the loop's packets, which is far quicker than encoding two hours."""
    with av.open(str(loop)) as source, av.open(str(path), "w") as container:
        streams = [container.add_stream_from_template(stream) for stream in source.streams]
        packets = [packet for packet in source.demux() if packet.size and not packet.is_discard]
        originals = [(streams[p.stream_index], bytes(p), p.pts, p.dts, p.time_base, p.is_keyframe) for p in packets]
        for start in range(0, SECONDS, LOOP):
            for stream, data, pts, dts, tick, is_key in originals:
                packet, shift = av.Packet(data), start * tick.denominator
                packet.stream, packet.time_base, packet.is_keyframe = stream, tick, is_key
                packet.pts, packet.dts = pts + shift, dts + shift
                container.mux(packet)


def seconds_of(
    work: Callable[[], object], repeats: int = REPEATS, clock: Callable[[], float] = time.perf_counter
) -> float:
    times = []
    for _ in range(repeats):
        started = clock()
        work()
        times.append(clock() - started)
    return statistics.median(times)


def watch_reels(loop: Path) -> None:
    """The peak is the whole process's, so this runs first."""
    for count in REELS:
        moments = [Moment(str(loop), "", 1, number % LOOP, number % LOOP + 0.2, 0) for number in range(count)]
        export(moments, "reel", loop.with_name("reel.mp4"), force=True)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"reel of {count:4} moments  peak {peak / 1e6:.0f} MB")


def time_cutting(loop: Path) -> None:
    folder = loop.parent
    for suffix in (".mp4", ".mkv"):
        write_long(loop, video := folder / f"long{suffix}")
        for copy in (False, True):
            cut = partial(export, to="clips", out=folder, copy=copy, force=True)
            first, last = (
                seconds_of(partial(cut, [Moment(str(video), "", 1, start, start + CLIP, 0)]))
                for start in (0, SECONDS - CLIP)
            )
            print(
                f"{suffix:5}{'copy' if copy else 'encode':7} start {first:.3f} s  end {last:.3f} s  {last / first:.2f}x"
            )
        video.unlink()


def time_sampling(video: str) -> None:
    def decode_all() -> None:
        with av.open(video) as container:
            container.streams.video[0].thread_count = 1
            for _ in container.decode(video=0):
                pass

    def scan() -> None:
        with open_video(video) as reader:
            for _ in reader.scan(Span(0, reader.info.duration), gap=2, fit=FIT):
                pass

    ours, plain = (seconds_of(work, 1, time.process_time) for work in (scan, decode_all))
    print(f"{video}: every frame {plain:.1f} s  scan {ours:.1f} s  {plain / ours:.1f}x")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for argument in sys.argv[1:]:
        time_sampling(argument)
    if not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            write_loop(loop := Path(scratch, "loop.mp4"))
            watch_reels(loop)
            time_cutting(loop)
