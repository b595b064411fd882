"""Fit the confidence of `adaptive` to labelled moments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from zsvmr.bench.corpus import Corpus
from zsvmr.bench.labels import Dataset
from zsvmr.errors import InputError, VideoError
from zsvmr.locator import Locator
from zsvmr.methods import Adaptive
from zsvmr.methods.confidence import CALIBRATIONS, Calibration
from zsvmr.moments import Footage, Progress, Scores, Span
from zsvmr.request import Request
from zsvmr.store.files import OnError

SPARE_PROPOSALS = 3
"""A query gives as many examples as it has labelled windows, and this many more."""
REAL_SHARE = 0.4
"""A proposal is real if it and a labelled window share this much of the shorter of the two."""
LATER_WEIGHT = 0.6
"""Of a proposal after the first. Few labels name every occurrence, and few users read far down the list."""
NEWTON_STEPS = 25
LEAST_QUERIES, FOLDS = 20, 5


@dataclass(frozen=True, eq=False)
class Examples:
    """The best proposals for one query: a row of `signs` for each."""

    signs: Scores
    spans: Sequence[Span]
    windows: Sequence[Span]

    @classmethod
    def of(
        cls, locator: Locator, footage: Footage, query: str, windows: Sequence[Span], seconds: float | None = None
    ) -> "Examples":
        """`seconds` is the length of all that the query was asked of, if that is more than this footage."""
        assert isinstance(locator.method, Adaptive)
        question = replace(locator.questions.of(Request(query)), seconds=seconds)
        evidence = locator.method.evidence(question, footage)
        assert evidence.rule
        found = list(islice(evidence.rule.propose(evidence.priority), len(windows) + SPARE_PROPOSALS))
        return cls(evidence.signs[[each.seed for each in found]], [each.span for each in found], windows)

    @property
    def is_real(self) -> list[bool]:
        return [
            any(span.overlap(each) >= REAL_SHARE * min(span.length, each.length) for each in self.windows)
            for span in self.spans
        ]

    def log_odds(self, calibration: Calibration) -> Scores:
        return np.asarray(self.signs @ np.array(calibration, float))


def fit(queries: Sequence[Examples], shares: Sequence[float], prior: Calibration) -> Calibration:
    """Logistic regression, with a weight for each query. A sign that the labels say little of stays near `prior`."""
    signs = np.concatenate([each.signs for each in queries])
    is_real = np.concatenate([each.is_real for each in queries])
    later = [np.where(np.arange(len(each.spans)) * ~np.array(each.is_real), LATER_WEIGHT, 1) for each in queries]
    weights = np.concatenate([share * each for share, each in zip(shares, later, strict=True)])
    stiffness = np.maximum(signs.var(axis=0), 1e-6)
    fitted = start = np.array(prior, float)

    def loss(at: Scores) -> float:
        return float(weights @ np.logaddexp(0, (1 - 2 * is_real) * (signs @ at)) + stiffness @ (at - start) ** 2 / 2)

    for _ in range(NEWTON_STEPS):
        chances = np.exp(-np.logaddexp(0, -signs @ fitted))
        slope = signs.T @ (weights * (chances - is_real)) + stiffness * (fitted - start)
        curvature = (signs.T * (weights * chances * (1 - chances))) @ signs + np.diag(stiffness)
        step = np.linalg.solve(curvature, slope)
        fitted = min((fitted - step / 4**shorter for shorter in range(6)), key=loss)
    return Calibration(*(float(f"{each:.3g}") for each in fitted))


@dataclass(frozen=True)
class Fitted:
    """`precision` and `recall` are at a confidence of 0.5, for queries that were left out of the fit in turn."""

    calibration: Calibration
    queries: int
    precision: float
    recall: float


def calibrate(dataset: Dataset, corpus: Corpus, locator: Locator, progress: Progress, on_error: OnError) -> Fitted:
    """Start from the calibration that ships for the locator's model, if there is one."""
    if (present := sum(bool(label.windows) for label in dataset.labels)) < LEAST_QUERIES:
        raise InputError(f"{dataset.name}: {present} queries have a moment, and a calibration needs {LEAST_QUERIES}")
    locator, found = locator.using(Adaptive(parser="whole")), []
    for number, (video, labels) in enumerate(dataset.by_video.items()):
        progress("Answering", number, len(dataset.by_video))
        try:
            footage = corpus.footage(video)
            locator.prepare(label.query for label in labels)
            found += [Examples.of(locator, footage, label.query, label.windows) for label in labels]
        except VideoError as error:
            on_error(error)
    progress("Answering", 1, 1)
    is_real = np.array([real for each in found for real in each.is_real], bool)
    if min(is_real.sum(), (~is_real).sum()) < LEAST_QUERIES / 2:
        raise InputError(
            f"{dataset.name}: the model gave {is_real.sum()} right and {(~is_real).sum()} wrong answers, too few of "
            "one kind to tell them apart; label more moments, and add queries that do not happen"
        )
    prior, is_likely = CALIBRATIONS.get(locator.encoder.identity, Calibration()), []
    for fold in np.array_split(np.arange(len(found)), FOLDS):
        rest = [each for at, each in enumerate(found) if not fold[0] <= at <= fold[-1]]
        without = fit(rest, [1] * len(rest), prior)
        is_likely += [found[at].log_odds(without) >= 0 for at in fold]
    right = (np.concatenate(is_likely) & is_real).sum()
    precision, recall = right / max(sum(map(np.sum, is_likely)), 1), right / sum(len(each.windows) for each in found)
    return Fitted(fit(found, [1] * len(found), prior), len(found), precision, min(recall, 1.0))
