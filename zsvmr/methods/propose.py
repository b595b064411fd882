"""Proposals for one simple query, and their scores: Eq. 7-8 and Table 11 of Luo et al. (WACV 2024).

A proposal is a range of snippet numbers. The paper names its generators and does not describe them, so each
is the plainest one that gives k proposals.
"""

from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from zsvmr.methods.base import Candidate
from zsvmr.moments import Scores, Span, Times, Vectors

ClusterSpan = Literal["timed", "hull", "runs"]


def by_kmeans(vectors: Vectors, k: int, *, span: ClusterSpan, seed: int) -> list[range]:
    """Eq. 7: cluster the snippets.

    `hull` spans each cluster from its first snippet to its last. `timed` does so too, but clusters with time as
    one more feature, which varies as much as all the others together. `runs` proposes every unbroken run.
    """
    from sklearn.cluster import KMeans

    points = vectors - vectors.mean(axis=0, dtype=np.float64)
    if span == "timed" and len(points) > 1:
        time = np.arange(len(points))
        points = np.c_[points, time / time.std() * np.sqrt(points.var(axis=0).sum())]
    different = len({row.tobytes() for row in points.round(5) + 0.0})
    labels = KMeans(min(k, different), n_init=10, random_state=seed).fit_predict(points)
    if span == "runs":
        return _cut(np.flatnonzero(np.diff(labels)) + 1, len(labels))
    members = (np.flatnonzero(labels == label) for label in dict.fromkeys(labels))
    return [range(cluster[0], cluster[-1] + 1) for cluster in members]


def by_abrupt_change(vectors: Vectors, k: int) -> list[range]:
    """Table 11: cut at the k - 1 largest steps from one snippet to the next."""
    steps = np.linalg.norm(np.diff(vectors, axis=0), axis=1)
    return _cut(np.sort(np.argsort(-steps, kind="stable")[: k - 1]) + 1, len(vectors))


def by_sliding_window(count: int, k: int) -> list[range]:
    """Table 11: k windows that cover the video, each overlapping the next by half."""
    marks = np.linspace(0, count, k + 2).round().astype(int)
    windows = dict.fromkeys(map(range, marks[:-2], marks[2:]))
    return [window for window in windows if window]


def by_chance(count: int, k: int, random: np.random.Generator) -> list[range]:
    """Table 11: k spans, each between two borders drawn evenly."""
    return [range(*np.sort(random.choice(count + 1, 2, replace=False))) for _ in range(k)]


def score_proposals(proposals: list[range], scores: Scores, edges: Times) -> tuple[Candidate, ...]:
    """Eq. 8: the mean score from the first snippet to the last, both included.

    The paper divides by last - first, one less than the number of terms, which fails for a single snippet.
    """
    return tuple(
        Candidate(Span(float(edges[each.start]), float(edges[each.stop])), float(scores[each.start : each.stop].mean()))
        for each in proposals
    )


def _cut(borders: NDArray[np.intp], count: int) -> list[range]:
    return [range(first, stop) for first, stop in pairwise([0, *borders, count])]
