"""Run `adaptive`'s span rule on score curves from another system: VTG-GPT's, for QVHighlights val.

Usage: python -m benchmarks.crosscheck CURVES.npz OUT.jsonl
Then: zsvmr bench --dataset qvhighlights --data ANNOTATIONS --predictions OUT.jsonl

The curves come without frame vectors, so the rule sees no cuts and gets no second look.
"""

import json
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from zsvmr import Span, Timeline
from zsvmr.methods.cells import Cells
from zsvmr.methods.sources.picture import NATS
from zsvmr.methods.spans import SpanRule, Weights

CLIP_SECONDS = 2.0


def curve_rules(path: Path) -> Iterator[tuple[int, str, SpanRule]]:
    """Each query's id and video, and the rule on its curve, which is taken for cosines."""
    saved = np.load(path)
    for scores, length, qid, vid in zip(
        *(saved[key].tolist() for key in ("scores", "length", "qid", "vid")), strict=True
    ):
        times = (np.arange(length) + 0.5) * CLIP_SECONDS
        cells = Cells(Timeline(times, np.ones((length, 1), np.float32), Span(0, length * CLIP_SECONDS)))
        yield qid, vid, SpanRule(cells, NATS * np.array(scores[:length]), Weights())


if __name__ == "__main__":
    lines = []
    for qid, vid, rule in curve_rules(Path(sys.argv[1])):
        found = islice(rule.propose(rule.smoothed), 10)
        windows = [[each.span.start, each.span.end, rule.smoothed[each.seed]] for each in found]
        lines.append(json.dumps({"qid": qid, "vid": vid, "pred_relevant_windows": windows}) + "\n")
    Path(sys.argv[2]).write_text("".join(lines))
