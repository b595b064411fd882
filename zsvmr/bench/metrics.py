"""Each query's marks under the three evaluators. A mark is from 0 to 1, or NaN where it does not apply."""

from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zsvmr.bench.labels import SEGMENT_SECONDS, SEGMENTS, Dataset
from zsvmr.bench.predictions import DEPTHS, Predictions

Marks = dict[str, NDArray[Any]]

RECALL_THRESHOLDS = (0.1, 0.3, 0.5, 0.7)
AP_THRESHOLDS = np.arange(50, 100, 5) / 100
F1_THRESHOLD = 0.3
CANDIDATES = np.array(list(combinations(range(SEGMENTS + 1), 2))) * SEGMENT_SECONDS
"""DiDeMo's 21 moments."""
ANNOTATORS = 3
"""DiDeMo judges an answer by this many annotators: those who suit it best."""


class Evaluator:
    """Marks answers to a dataset. With `ties_hit`, an IoU equal to a threshold passes it."""

    def __init__(self, dataset: Dataset, *, ties_hit: bool = True) -> None:
        self._rule = dataset.rule
        self._passes = np.greater_equal if ties_hit else np.greater
        counts = np.array([len(label.windows) for label in dataset.labels], dtype=np.intp)
        self.present = counts > 0
        # The windows of all labels lie in one array, each label's together.
        windows = [window for label in dataset.labels for window in label.windows]
        self._starts = np.array([window.start for window in windows], dtype=np.float64)
        self._ends = np.array([window.end for window in windows], dtype=np.float64)
        self._counts = counts[self.present]
        self._firsts = np.cumsum(self._counts) - self._counts
        self._owners = np.repeat(np.arange(len(self._counts)), self._counts)

    def mark(self, predictions: Predictions) -> Marks:
        """How well the answers place each event that is present."""
        if not self.present.any():
            return {}
        read = self.present, slice(DEPTHS[self._rule])
        starts, ends = predictions.starts[read], predictions.ends[read]
        if self._rule == "didemo":
            marks = self._didemo(starts, ends)
        else:
            ious = self._ious(starts, ends)
            marks = self._recalls(np.maximum.reduceat(ious, self._firsts))
            if self._rule == "qvhighlights":
                order = np.argsort(-predictions.scores[read], axis=1, kind="stable")
                marks |= self._average_precisions(np.take_along_axis(ious, order[self._owners], axis=1))
        spread = np.full((len(marks), len(self.present)), np.nan)
        spread[:, self.present] = list(marks.values())
        return dict(zip(marks, spread, strict=True))

    def count_matches(self, predictions: Predictions, min_confidence: float) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each query, the pairs of a reported answer and a window, and its reported answers plus its windows."""
        reported = _reported(predictions, min_confidence)
        matches, sizes = np.zeros(len(reported)), reported.sum(axis=1)
        ious = self._ious(np.where(reported, predictions.starts, np.nan)[self.present], predictions.ends[self.present])
        matches[self.present] = self._hits(ious, np.array([F1_THRESHOLD]), takes_first=True).sum(axis=(0, 2))
        sizes[self.present] += self._counts
        return matches, sizes

    def _ious(self, starts: NDArray[np.float64], ends: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each window against each answer to its label."""
        return iou(self._starts[:, None], self._ends[:, None], starts[self._owners], ends[self._owners])

    def _recalls(self, ious: NDArray[np.float64]) -> Marks:
        best = {1: ious[:, 0], 5: ious[:, :5].max(axis=1)}
        recalls = {f"R{top}@{t}": self._passes(best[top], t) for top in best for t in RECALL_THRESHOLDS}
        return recalls | {"mIoU": best[1]}

    def _hits(self, ious: NDArray[np.float64], thresholds: NDArray[Any], *, takes_first: bool) -> NDArray[np.bool_]:
        """By rank, query and threshold. Each answer in turn takes the free window that it overlaps best.

        Of windows that it overlaps equally, it takes the first or, as in QVHighlights' evaluator, the last.
        """
        free = np.ones((len(ious), len(thresholds)), dtype=bool)
        numbers = np.arange(len(ious))[:, None]
        choose, never = (np.minimum, len(ious)) if takes_first else (np.maximum, -1)
        hits = []
        for column in ious.T[:, :, None]:
            offers = np.where(free & self._passes(column, thresholds), column, 0)
            best = np.maximum.reduceat(offers, self._firsts)
            taken = choose.reduceat(np.where(offers == best[self._owners], numbers, never), self._firsts)
            hit = best > 0
            free[taken[hit], np.nonzero(hit)[1]] = False
            hits.append(hit)
        return np.array(hits)

    def _average_precisions(self, ious: NDArray[np.float64]) -> Marks:
        """Precision is interpolated."""
        hits = self._hits(ious, AP_THRESHOLDS, takes_first=False)
        precisions = np.cumsum(hits, axis=0) / np.arange(1, len(hits) + 1)[:, None, None]
        interpolated = np.maximum.accumulate(precisions[::-1])[::-1]
        averages = (interpolated * hits).sum(axis=0) / self._counts[:, None]
        return {"mAP": averages.mean(axis=1), "mAP@0.5": averages[:, 0], "mAP@0.75": averages[:, 5]}

    def _didemo(self, starts: NDArray[np.float64], ends: NDArray[np.float64]) -> Marks:
        ranks = rank_candidates(starts, ends)
        answered = ranks.min(axis=1) == 1
        top = CANDIDATES[ranks.argmin(axis=1)]
        chosen = iou(self._starts[:, None], self._ends[:, None], *CANDIDATES.T).argmax(axis=1)
        rank = self._mean_of_lowest(ranks[self._owners, chosen])
        overlap = -self._mean_of_lowest(-self._ious(top[:, :1], top[:, 1:])[:, 0])
        return {"Rank@1": rank <= 1, "Rank@5": rank <= 5, "mIoU": overlap * answered}

    def _mean_of_lowest(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        rising = values[np.lexsort((values, self._owners))]
        counted = np.arange(len(values)) - self._firsts[self._owners] < ANNOTATORS
        totals: NDArray[np.float64] = np.add.reduceat(np.where(counted, rising, 0), self._firsts)
        return totals / np.minimum(self._counts, ANNOTATORS)


def iou(*borders: NDArray[np.float64]) -> NDArray[np.float64]:
    """IoU of (start, end) with (start, end); 0 against NaN. Rounded, so that a tie in decimals is a tie."""
    start, end, other_start, other_end = borders
    shared = np.minimum(end, other_end) - np.maximum(start, other_start)
    hull = np.maximum(end, other_end) - np.minimum(start, other_start)
    ratios: NDArray[np.float64] = np.divide(shared, hull, out=np.zeros(shared.shape), where=shared > 0)
    return ratios.round(10)


def rank_candidates(starts: NDArray[np.float64], ends: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each row of free-form answers, the rank of each of DiDeMo's 21 moments; infinite where there is no answer.

    Each answer stands for the moment that it overlaps best. The moments left over follow, by their overlap with
    the first answer.
    """
    depth = starts.shape[1]
    keys = depth + 1 - iou(starts[:, :1], ends[:, :1], *CANDIDATES.T)
    for rank in reversed(range(depth)):
        ious = iou(starts[:, rank, None], ends[:, rank, None], *CANDIDATES.T)
        rows = np.flatnonzero(ious.any(axis=1))
        keys[rows, ious[rows].argmax(axis=1)] = rank
    ranks = np.argsort(np.argsort(keys, axis=1, kind="stable"), axis=1) + 1.0
    ranks[keys.min(axis=1) >= depth] = np.inf
    return np.asarray(ranks)


def _reported(predictions: Predictions, min_confidence: float) -> NDArray[np.bool_]:
    """An answer with no confidence is a report."""
    return ~np.isnan(predictions.scores) & ~(predictions.confidences < min_confidence)


def mark_presence(predictions: Predictions, present: NDArray[np.bool_], min_confidence: float) -> Marks:
    """Whether an absent event was reported, or a present one was not."""
    reported = _reported(predictions, min_confidence).any(axis=1)
    return {"false_alarms": np.where(present, np.nan, reported), "misses": np.where(present, ~reported, np.nan)}


def sureness(predictions: Predictions) -> NDArray[np.float64]:
    """The first answer's confidence, or its score unless all have a confidence. No answer is least sure of all."""
    scores, confidences = predictions.scores[:, 0], predictions.confidences[:, 0]
    answered = ~np.isnan(scores)
    return np.where(answered, scores if np.isnan(confidences[answered]).any() else confidences, -np.inf)
