"""What a timeline says whatever the query: the stretch that each frame stands for, and where the picture changes."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from zsvmr.moments import Scores, Timeline, Times, Vectors

Indices = NDArray[np.intp]

CUT_CHANGE, CUT_SOFTNESS = 0.3, 0.04
"""Neighbouring frames this far apart, in 1 - cosine, are as likely as not on either side of a cut."""
BUSIEST = 0.2
"""Changes are scaled down if the usual one is larger than this: not every step can be a cut."""
REACH_SECONDS = 2.0
"""A frame stands for no more than this on either side, or than the usual gap. So spans end where damage begins."""
SCENE_FRAMES = 3
"""A cut changes the scene if none of this many frames before it resembles any of as many after it."""
NEIGHBOURS = 6
"""Frames on each side that can count as near."""


class Cells:
    """Border i lies just before frame i. `changes`, `cuts` and `new_scenes` have a value for each border."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.times = timeline, timeline.times
        times, vectors, edges = timeline.times, timeline.vectors, timeline.edges()
        reach = max(REACH_SECONDS, float(np.median(np.diff(edges))))
        self.starts, self.ends = np.maximum(edges[:-1], times - reach), np.minimum(edges[1:], times + reach)
        self.seconds = np.maximum(self.ends - self.starts, 1e-6)
        self.is_gap = np.pad(self.starts[1:] > self.ends[:-1], 1)
        changes = np.maximum(1 - _cosines(vectors[:-1], vectors[1:]), 0)
        scale = min(1.0, BUSIEST / max(np.median(changes) if len(changes) else 0, 1e-9))
        self.changes, self.cuts = np.pad(scale * changes, 1), np.pad(_cut_chance(scale * changes), 1)
        self.shots = np.cumsum((self.cuts > 0.5)[:-1] | self.is_gap[:-1])

        borders, steps = np.flatnonzero(self.cuts > 0.01)[:, None], np.arange(SCENE_FRAMES)
        before, after = (vectors.take(at, axis=0, mode="clip") for at in (borders - 1 - steps, borders + steps))
        self.new_scenes = np.zeros(len(self.cuts))
        self.new_scenes[borders[:, 0]] = _cut_chance(scale * (1 - (before @ after.swapaxes(1, 2)).max(axis=(1, 2))))

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def neighbours(self) -> tuple[Indices, Times]:
        """For each frame a row of those around it, and how much later each is: infinitely, if not in its shot."""
        places = np.arange(len(self))[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
        near = np.clip(places, 0, len(self) - 1)
        is_near = (near == places) & (self.shots[near] == self.shots[:, None])
        return near, np.where(is_near, self.times[near] - self.times[:, None], np.inf)

    def smoothed(self, scores: Scores, seconds: float) -> Scores:
        """By a Gaussian of that deviation, which stops at cuts."""
        near, later = self.neighbours
        weights = np.exp(-0.5 * (later / seconds) ** 2) * self.seconds[near]
        return np.asarray(np.einsum("ij,ij->i", weights, scores[near]) / weights.sum(axis=1))

    def shot_sums(self, values: Scores) -> Scores:
        """For each frame, the integral of `values` over its shot."""
        return np.asarray(np.bincount(self.shots, values * self.seconds)[self.shots], float)

    def shot_means(self, values: Scores) -> Scores:
        return self.shot_sums(values) / self.shot_sums(np.ones(len(self)))


def _cosines(a: Vectors, b: Vectors) -> Scores:
    return np.asarray(np.einsum("ij,ij->i", a, b), float)


def _cut_chance(changes: Scores) -> Scores:
    return np.asarray(1 / (1 + np.exp((CUT_CHANGE - changes) / CUT_SOFTNESS)))
