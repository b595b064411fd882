"""Take each part out of `adaptive` in turn, and print mIoU on the core sets with the paired change in their mean.

Usage: python -m benchmarks.ablate SETS
"""

import argparse
import json
from pathlib import Path

import numpy as np

from zsvmr import Locator, Span
from zsvmr.methods import Adaptive
from zsvmr.methods.sources import SOURCES
from zsvmr.methods.sources.change import ChangeOfState
from zsvmr.methods.sources.movement import Movement
from zsvmr.methods.spans import Weights

SETS = ("charades_sentences", "charades_actions", "short_actions", "long")
VARIANTS = {
    "whole method": Adaptive(),
    "no time words": Adaptive(parser="whole"),
    "no change of state": Adaptive(sources=tuple(each for each in SOURCES if not isinstance(each, ChangeOfState))),
    "no movement": Adaptive(sources=tuple(each for each in SOURCES if not isinstance(each, Movement))),
    "no frames in between": Adaptive(fill=False),
    "no closer views": Adaptive(zoom=False),
    "no cuts or bisected ends": Adaptive(sharpen=False),
    "fast": Adaptive("fast"),
} | {f"no {term}": Adaptive(weights=Weights()._replace(**{term: 0})) for term in Weights._fields}


class Labels:
    def __init__(self, sets: Path) -> None:
        self.locator = Locator()
        listed = [(name, line) for name in SETS for line in (sets / f"{name}.jsonl").read_text().splitlines()]
        self.rows, self.sets = [json.loads(line) for _, line in listed], np.array([name for name, _ in listed])
        self.videos = np.array([row["video"] for row in self.rows])
        self.footage = {video: self.locator.footage(sets / video) for video in set(self.videos)}
        self.shares = np.array([100 / len(SETS) / (self.sets == name).sum() for name in self.sets])

    def ious(self, method: Adaptive) -> np.ndarray:
        locator = self.locator.using(method)
        found = (locator.answer(self.footage[row["video"]], row["query"], top=1).candidates[0] for row in self.rows)
        pairs = zip(found, self.rows, strict=True)
        return np.array([max(best.span.iou(Span(*window)) for window in row["windows"]) for best, row in pairs])

    def show(self, name: str, ious: np.ndarray, whole: np.ndarray) -> None:
        """The interval treats videos as independent, and queries on one video as not."""
        changes = ious - whole
        for each in SETS:
            changes[self.sets == each] -= changes[self.sets == each].mean()
        error = np.linalg.norm([(self.shares * changes)[self.videos == video].sum() for video in self.footage])
        figures = " | ".join(f"{100 * ious[self.sets == each].mean():.1f}" for each in SETS)
        mean, change = self.shares @ ious, self.shares @ (ious - whole)
        print(f"| {name} | {figures} | {mean:.1f} | {change:+.1f} ± {1.96 * error:.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    options = parser.parse_args()
    labelled = Labels(options.sets)
    results = {name: labelled.ious(method) for name, method in VARIANTS.items()}
    for variant, result in results.items():
        labelled.show(variant, result, results["whole method"])
