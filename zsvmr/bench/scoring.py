"""From each query's marks to figures in percent, with 95% intervals from resampling the videos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from zsvmr.bench.labels import Dataset
from zsvmr.bench.metrics import CANDIDATES, Evaluator, Marks, mark_presence, sureness
from zsvmr.bench.predictions import Found, Predictions

RESAMPLES = 1000
BLIND_SHARES = {"the first 45%": 0.45, "the whole video": 1.0}
"""Answers that ignore the query: this share of the video, from its start."""


@dataclass(frozen=True)
class Figures:
    """Figures in percent. There are no intervals where all the queries are of one video."""

    queries: int
    metrics: dict[str, float]
    intervals: dict[str, tuple[float, float]]


class Scorer:
    """Scores answers to one dataset. Every figure is resampled with the same draws of videos."""

    def __init__(self, dataset: Dataset, *, ties_hit: bool = True, min_confidence: float = 0.5) -> None:
        self.dataset = dataset
        self._evaluator = Evaluator(dataset, ties_hit=ties_hit)
        self.ties_hit, self.min_confidence = ties_hit, min_confidence
        numbers: dict[str, int] = {}
        self._videos = np.array([numbers.setdefault(label.video, len(numbers)) for label in dataset.labels], np.intp)
        self.video_count = len(numbers)
        self._weights = np.ones(len(dataset.labels))
        if dataset.equal_kinds:
            _, kinds, counts = np.unique([str(label.kind) for label in dataset.labels], False, True, True)
            self._weights /= counts[kinds]

    def score(self, predictions: Predictions, among: NDArray[np.bool_] | None = None) -> Figures:
        """The figures over all queries, or `among` some."""
        among = np.ones(len(self._videos), dtype=bool) if among is None else among
        marks, present = self._evaluator.mark(predictions), self._evaluator.present
        if not present.all():
            marks |= mark_presence(predictions, present, self.min_confidence)
        samples = self._means(marks, among)
        if self.dataset.has_repeats and present[among].any():
            matches, sizes = self._evaluator.count_matches(predictions, self.min_confidence)
            samples |= self._means({"F1": 2 * matches / sizes.clip(1)}, among, sizes)
        if 0 < present[among].sum() < among.sum():
            samples["AUROC"] = self._aurocs(sureness(predictions)[among], present[among], self._videos[among])
        return self._summary(samples, among)

    def average(self, marks: Marks, among: NDArray[np.bool_] | None = None) -> Figures:
        """The mean of each mark, over the queries to which it applies."""
        among = np.ones(len(self._videos), dtype=bool) if among is None else among
        return self._summary(self._means(marks, among), among)

    def gain(self, predictions: Predictions, over: Predictions) -> Figures:
        """The difference between two sets of answers, query by query, which is far tighter than their intervals."""
        marks, others = self._evaluator.mark(predictions), self._evaluator.mark(over)
        return self.average({name: marks[name] - others[name] for name in marks})

    def blind(self, durations: Mapping[str, float]) -> dict[str, Figures]:
        """The figures of answers that ignore the query. Empty unless every video's duration is known."""
        lengths = np.array([label.duration or durations.get(label.video, np.nan) for label in self.dataset.labels])
        if np.isnan(lengths).any() or not self._evaluator.present.any():
            return {}
        answers = {name: np.outer(lengths, [0, share])[:, None] for name, share in BLIND_SHARES.items()}
        if self.dataset.rule == "didemo":  # Most of its moments are one segment long, and early.
            shortest = CANDIDATES[np.argsort(np.diff(CANDIDATES).ravel(), kind="stable")]
            answers = {"shortest, then earliest": np.tile(shortest, (len(lengths), 1, 1))}
        baselines = {}
        for name, spans in answers.items():
            zeros = np.zeros(spans.shape[:2])
            marks = self._evaluator.mark(Predictions(self.dataset, spans[..., 0], spans[..., 1], zeros, zeros))
            baselines[name] = self.average({key: mark for key, mark in marks.items() if not key.startswith("R5")})
        return baselines

    @cached_property
    def _draws(self) -> NDArray[np.float32]:
        """How often each video is drawn in each resample. The first row is the dataset as it is."""
        random, count = np.random.default_rng(0), self.video_count
        draws = np.ones((RESAMPLES + 1, count), dtype=np.float32)
        for row in draws[1:]:
            row[:] = np.bincount((random.random(count) * count).astype(np.intp), minlength=count)
        return draws

    def _means(self, marks: Marks, among: NDArray[np.bool_], sizes: NDArray[np.intp] | int = 1) -> Marks:
        """Each mark's mean in each resample. A query counts `sizes` times."""
        sums = []
        for mark in marks.values():
            weights = np.where(among & ~np.isnan(mark), self._weights * sizes, 0)
            sums += [np.bincount(self._videos, each) for each in (np.where(weights, mark, 0) * weights, weights)]
        by_video = np.reshape(sums, (-1, self.video_count))
        totals = (self._draws @ by_video.T.astype(np.float32)).T.astype(np.float64)
        totals[:, 0] = by_video.sum(axis=1)  # The figure itself is worked out in full precision.
        with np.errstate(invalid="ignore"):
            return dict(zip(marks, totals[::2] / totals[1::2], strict=True))

    def _aurocs(
        self, values: NDArray[np.float64], present: NDArray[np.bool_], videos: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        """In each resample, the chance that a present event has a higher value than an absent one. Ties count half."""
        _, levels = np.unique(values, return_inverse=True)
        aurocs = []
        for draw in self._draws:
            yes, no = (np.bincount(levels, draw[videos] * side) for side in (present, ~present))
            pairs = yes.sum() * no.sum()
            aurocs.append(yes @ (np.cumsum(no) - no / 2) / pairs if pairs else np.nan)
        return np.array(aurocs)

    def _summary(self, samples: Marks, among: NDArray[np.bool_]) -> Figures:
        percents = {name: 100 * values for name, values in samples.items() if not np.isnan(values[0])}
        intervals = {}
        if np.ptp(self._videos[among]):
            for name, values in percents.items():
                low, high = np.nanpercentile(values[1:], [2.5, 97.5]).round(2).tolist()
                intervals[name] = low, high
        metrics = {name: round(float(values[0]), 2) for name, values in percents.items()}
        return Figures(int(among.sum()), metrics, intervals)


def score(dataset: Dataset, answers: Mapping[str, Sequence[Found]]) -> Figures:
    """Score answers by label id, best first. Videos with no entry are left out."""
    predictions = Predictions.of(dataset, answers)
    return Scorer(predictions.dataset).score(predictions)
