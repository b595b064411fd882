"""What one right and one wrong example add to `--all`.

Usage: python -m benchmarks.examples SETS/repeats.jsonl SETS/cameras.jsonl

The right example is the middle of one true occurrence, which then counts for neither side. The wrong one is the middle
of the best answer to the words alone that touches no true occurrence. F1 matches answers one to one at an IoU of 0.3.
The constants were chosen on the even videos of each set, counted from 0 in the order of their first queries.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from zsvmr import Locator, Moment, Span

IOU, DEPTH = 0.3, 30


def counts(moments: Sequence[Moment], given: Span, others: Sequence[Span]) -> tuple[int, int]:
    """Twice the matches, and the answers and true occurrences together."""
    spans = [each.span for each in moments if each.span.overlap(given) < min(each.span.length, given.length) / 2]
    left = list(others)
    for span in spans:
        if left and (nearest := max(left, key=span.iou)).iou(span) >= IOU:
            left.remove(nearest)
    return 2 * (len(others) - len(left)), len(spans) + len(others)


def measure(locator: Locator, labels: Path) -> None:
    rows = list(map(json.loads, labels.read_text().splitlines()))
    videos, sums = list(dict.fromkeys(row["video"] for row in rows)), defaultdict(lambda: np.zeros(2))
    for number, row in enumerate(rows):
        if len(windows := [Span(*window) for window in row["windows"]]) < 2:
            continue
        video, query, given = labels.parent / row["video"], row["query"], windows[number % len(windows)]
        ranked = locator.locate(video, query, top=DEPTH)
        wrong = [each for each in ranked if not any(map(each.span.overlap, windows))][:1]
        examples = {"like": f"{video}@{(given.start + given.end) / 2}", "unlike": wrong}
        for name, options in ("words alone", {}), ("with examples", examples):
            found = locator.locate(video, query, all=True, **options)
            for group in "all", "odd videos" if videos.index(row["video"]) % 2 else "even videos":
                sums[group, name] += counts(found, given, [each for each in windows if each != given])
    for (group, name), (matched, total) in sorted(sums.items()):
        print(f"{labels.stem}, {group}, {name}: F1 {100 * matched / total:.1f}")


if __name__ == "__main__":
    locator = Locator()
    for name in sys.argv[1:]:
        measure(locator, Path(name))
