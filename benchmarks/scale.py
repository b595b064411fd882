"""How searching grows with one video's length and with a library's size.

Usage: python -m benchmarks.scale [--hours 100 1000]

The text tower is real. The files are tiny stand-ins, and their frame vectors are a seeded random walk.
"""

import argparse
import os
import struct
import tempfile
import tracemalloc
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import numpy as np

from benchmarks.harness import QUERIES, ZSVMR, run, timed
from tests.fakes import write_colour_video
from zsvmr import Locator
from zsvmr.encoders import Encoder, open_encoder
from zsvmr.moments import unit
from zsvmr.store.indexer import reraise
from zsvmr.store.scans import PART_SECONDS, part_count

FILES, GAP = 5000, 2.0


def fill(folder: Path, encoder: Encoder, files: int, seconds: int) -> Locator:
    """Make `files` different videos in folder/videos, and a store in which they are indexed."""
    (folder / "videos").mkdir()
    content = write_colour_video(folder / "one.mp4", [("grey", seconds)], rate=Fraction(1, 12)).read_bytes()
    for number in range(files):
        (folder / f"videos/{number}.mp4").write_bytes(content + struct.pack(">I4sI", 12, b"free", number))
    locator = Locator(model=encoder, effort="fast", store=folder / "store")
    random, scans = np.random.default_rng(0), locator.indexer.scans(GAP)
    width = encoder.encode_texts(["warm"]).shape[1]
    for video in locator.indexer.files.identify([folder / "videos"], reraise):
        for part in range(part_count(video)):
            times = np.arange(part * PART_SECONDS + 1, min((part + 1) * PART_SECONDS, video.duration), GAP)
            walk = random.standard_normal((len(times), width), np.float32).cumsum(axis=0)
            scans.save(video, part, times, unit(walk), "fp32")
    return locator


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def one_video(folder: Path, encoder: Encoder, minutes: int) -> None:
    locator = fill(folder, encoder, 1, minutes * 60)
    locator.prepare(QUERIES[:1])

    def ask() -> None:
        locator.locate(folder / "videos", QUERIES[0])

    print(f"one video of {minutes} min, text aside: {timed(ask, 7) * 1000:.0f} ms, {peak_megabytes(ask):.1f} MB")


def library(folder: Path, encoder: Encoder, hours: int) -> None:
    locator, videos, queries = fill(folder, encoder, FILES, hours * 3600 // FILES), folder / "videos", iter(QUERIES)
    opened = locator.library(videos)
    assert opened.loaded
    pack, vector = opened.loaded.pack, encoder.encode_texts(["warm"])[0]

    def search() -> None:
        locator.search(opened, next(queries))

    floor = timed(lambda: encoder.encode_texts([next(queries)]), 7) + timed(lambda: pack @ vector, 7)
    searching, locating = timed(search, 7), timed(lambda: locator.locate(videos, next(queries)), 7)
    whole = run([*ZSVMR, "locate", videos, next(queries), "--effort", "fast"], folder / "store")
    print(
        f"{hours} hours in {FILES} videos: text and product {floor:.3f} s; search {searching:.3f} s "
        f"({searching / floor:.1f}x), {peak_megabytes(search):.0f} MB; "
        f"locate {locating:.3f} s ({locating / floor:.1f}x); "
        f"`zsvmr locate` {whole.seconds:.1f} s, {whole.megabytes:.0f} MB with the mapped vectors"
    )
    listing = timed(lambda: [entry.stat().st_size for entry in os.scandir(videos)], 7)
    again = timed(lambda: Locator(store=folder / "store").index(videos), 7)
    print(f"  index again {again:.3f} s, listing {listing:.3f} s: {again / listing:.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, nargs="+", default=[100, 1000])
    real = open_encoder()
    for measure, sizes in ((one_video, (10, 60, 600)), (library, parser.parse_args().hours)):
        for size in sizes:
            with tempfile.TemporaryDirectory() as scratch:
                measure(Path(scratch), real, size)
