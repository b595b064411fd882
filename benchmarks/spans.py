"""Fit the weights of the span rule, and report how they do on sets that were left out of the fit.

Usage: python -m benchmarks.spans SETS CURVES.npz QVHIGHLIGHTS.jsonl

SETS is what build_sets.py wrote; the others are VTG-GPT's curves and the labels of QVHighlights val, of which every
third query is used. The last line gives the defaults of `Weights` in zsvmr/methods/spans.py.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.crosscheck import curve_rules
from zsvmr import Locator, Request, Span, Timeline
from zsvmr.methods import Adaptive
from zsvmr.methods.cells import Cells
from zsvmr.methods.sources.picture import NATS
from zsvmr.methods.spans import SpanRule, Weights
from zsvmr.moments import unit

SHARES = {
    **{"charades_sentences": 1, "charades_actions": 1, "short_actions": 1, "long": 1.5, "presence": 0.5},
    **{"direction": 0.6, "cameras": 0.1, "qvhighlights": 1.5, "generated": 0.5},
}
"""Each set's weight in the fit."""
FOLDS = [
    ("charades_sentences", "charades_actions", "direction"),
    ("short_actions",),
    ("long", "presence"),
    ("cameras",),
]
"""Sets that share videos are left out together."""
SHARPNESS, DECAY = 8.0, 0.002
"""A span is e times as good a target for each 1 / SHARPNESS of IoU. DECAY draws the weights towards 0."""


class Example(NamedTuple):
    rule: SpanRule
    terms: np.ndarray
    first: np.ndarray
    stop: np.ndarray
    ious: np.ndarray

    @classmethod
    def of(cls, rule: SpanRule, windows: Sequence[Sequence[float]]) -> "Example":
        terms, first, stop = rule.terms(int(rule.smoothed.argmax()))
        starts, ends, (lows, highs) = (
            rule.cells.starts[first, None],
            rule.cells.ends[stop - 1, None],
            np.transpose(windows),
        )
        shared = np.maximum(np.minimum(ends, highs) - np.maximum(starts, lows), 0)
        return cls(rule, terms, first, stop, (shared / (ends - starts + highs - lows - shared)).max(axis=1))

    def iou(self, weights: np.ndarray) -> float:
        return self.ious[self.rule.likeliest(self.terms @ weights, self.first, self.stop)]


def labelled(locator: Locator, path: Path) -> Iterator[Example]:
    for row in map(json.loads, path.read_text().splitlines()):
        if row["windows"]:
            evidence = locator.method.evidence(
                locator.questions.of(Request(row["query"])), locator.footage(path.parent / row["video"])
            )
            yield Example.of(evidence.rule, row["windows"])


def generated() -> Iterator[Example]:
    """Events of 2 s to 10 minutes in an hour of a fixed camera."""
    random, times = np.random.default_rng(0), np.arange(1.0, 3600, 2)
    for length in (2, 4, 6, 10, 20, 40, 90, 200, 600) * 6:
        start = 1000 + random.uniform(0, 2)
        vectors = random.normal(0, 0.006, (len(times), 64)) + np.eye(64)[1]
        vectors[(times >= start) & (times < start + length), :3] += random.uniform([0.04, 0, 0.1], [0.09, 0, 0.4])
        cells = Cells(Timeline(times, unit(vectors), Span(0, 3600)))
        rule = SpanRule(cells, NATS * cells.timeline.vectors[:, 0].astype(float), Weights())
        yield Example.of(rule, [[start, start + length]])


def fit(sets: dict[str, list[Example]], without: Sequence[str] = ()) -> np.ndarray:
    """Raise the likelihood of spans near the labels, where the peak is near them at all. `without` names terms."""
    batches = []
    for name, examples in sets.items():
        near = [each for each in examples if each.ious.max() > 0.3]
        terms = [torch.tensor(each.terms, dtype=torch.float32) for each in near]
        targets = [torch.tensor(SHARPNESS * (each.ious - each.ious.max()), dtype=torch.float32) for each in near]
        pad = torch.nn.utils.rnn.pad_sequence
        batches.append((SHARES[name], pad(terms, True), pad(targets, True), pad([0 * t for t in targets], True, -1e9)))
    weights, used = (
        torch.zeros(len(Weights._fields), requires_grad=True),
        torch.tensor(~np.isin(Weights._fields, without)),
    )

    def loss() -> torch.Tensor:
        weights.grad, total = None, DECAY * (weights**2).sum()
        for share, terms, targets, padding in batches:
            logs = terms @ (weights * used) + padding
            total = total + share * (logs.logsumexp(1) - (logs + targets).logsumexp(1)).mean()
        total.backward()
        return total

    torch.optim.LBFGS([weights], max_iter=60, line_search_fn="strong_wolfe").step(loss)
    return (weights * used).detach().numpy()


def mean_ious(sets: dict[str, list[Example]], weights: np.ndarray) -> str:
    return ", ".join(f"{name} {100 * np.mean([each.iou(weights) for each in sets[name]]):.1f}" for name in sets)


if __name__ == "__main__":
    folder, curves, labels = map(Path, sys.argv[1:])
    locator = Locator(method=Adaptive(parser="whole"))
    windows = {row["qid"]: row["relevant_windows"] for row in map(json.loads, labels.read_text().splitlines())}
    sets = {
        "generated": list(generated()),
        "qvhighlights": [Example.of(rule, windows[qid]) for qid, _, rule in list(curve_rules(curves))[::3]],
    }
    sets |= {name: list(labelled(locator, folder / f"{name}.jsonl")) for name in SHARES if name not in sets}
    for fold in FOLDS:
        rest = fit({name: each for name, each in sets.items() if name not in fold})
        print("left out:", mean_ious({name: sets[name] for name in fold}, rest))
    print("in sample:", mean_ious(sets, weights := fit(sets)))
    print(Weights(*weights.astype(float).round(2).tolist()))
