"""How storing and searching grow with a library's size, and whether the shortcuts change a first answer.

Usage: python -m benchmarks.scale [--hours 1000] [--agreement]

The text tower is real, and the frame vectors are made up. 1,000 hours need 1.5 GB of disk.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np

from benchmarks.harness import QUERIES, ZSVMR, processor, run, timed
from benchmarks.made_up import ABSENT, GAP, PRESENT, MadeUp
from zsvmr import search
from zsvmr.encoders import Encoder, open_encoder
from zsvmr.request import Request
from zsvmr.store import upkeep

FILES, OCCURRENCES, SEARCHES = 5000, 20, 5
PRODUCT_ROWS = 450_000
"""The float32 product is timed on 250 hours, which no cache holds, and scaled up."""


def library(folder: Path, encoder: Encoder, hours: int) -> None:
    made = MadeUp(folder, encoder, FILES, hours * 3600 // FILES, PRESENT, OCCURRENCES)
    locator, opened = made.locator, made.locator.library(made.videos)
    print(f"{hours:,} hours in {FILES:,} videos: {upkeep.describe(made.store).bytes / hours / 1e6:.2f} MB an hour")
    vector = encoder.encode_texts(["warm"])[0]
    matrix = np.full((PRODUCT_ROWS, len(vector)), 0.03, np.float32)
    product = timed(lambda: matrix @ vector, 7) * hours * 3600 / GAP / PRODUCT_ROWS
    matrix = None
    text = timed(lambda: encoder.encode_texts(PRESENT[:1]), 7)
    scan = timed(lambda: opened.peaks(vector, Request.of("any").within), 21)
    print(f"  one float32 product {product:.3f} s, the best frame of each video {scan:.3f} s: {scan / product:.2f}x")
    locator.prepare([*PRESENT, *ABSENT])
    for name, queries in ("present", PRESENT[:SEARCHES]), ("absent", ABSENT[:SEARCHES]):
        seconds, asked = [], []
        for query in queries:
            with patch.object(search, "answer", wraps=search.answer) as answer:
                seconds.append(timed(lambda query=query: locator.search(opened, query)))
            asked.append(len({id(call.args[2]) for call in answer.call_args_list}))
        took = median(seconds)
        print(
            f"  search, {name}: {took:.3f} s, {took / product:.2f}x the product, "
            f"and {(took + text) / (product + text):.2f}x with the text on both sides; "
            f"videos asked: median {median(asked):.0f}, at most {max(asked)}"
        )
    for options in ("--effort", "fast"), ():
        whole = run([*ZSVMR, "locate", made.videos, PRESENT[0], *options], made.store)
        print(f"  `{' '.join(['zsvmr locate', *options])}`: {whole.seconds:.1f} s, {whole.megabytes:,.0f} MB")


def agreement(folder: Path, encoder: Encoder) -> None:
    """Exact search runs the method on every video, with vectors that were never stored."""
    present, files, seconds = QUERIES[:75], 200, 900
    made = MadeUp(folder, encoder, files, seconds, present, 5)
    locator, opened, queries = made.locator, made.locator.library(made.videos), [*present, *ABSENT]
    timelines, same = [made.timeline(number) for number in range(files)], []
    locator.prepare(queries)
    for query in queries:
        question = replace(locator.questions.of(Request.of(query), 1), seconds=files * seconds)
        bests = [locator.method(question, timeline).candidates[0] for timeline in timelines]
        number, [found] = np.argmax([each.score for each in bests]), locator.search(opened, query, top=1)
        same.append(found.video == str(made.files[number].path) and found.span.iou(bests[number].span) >= 0.5)
    print(
        f"first answers that agree with exact search, in {files * seconds // 3600} hours: "
        f"{sum(same[: len(present)])} of {len(present)} present, {sum(same[len(present) :])} of {len(ABSENT)} absent"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, nargs="*", default=[1000])
    parser.add_argument("--agreement", action="store_true")
    given, real = parser.parse_args(), open_encoder()
    print(processor())
    for size in given.hours:
        with tempfile.TemporaryDirectory() as scratch:
            library(Path(scratch), real, size)
    if given.agreement:
        with tempfile.TemporaryDirectory() as scratch:
            agreement(Path(scratch), real)
