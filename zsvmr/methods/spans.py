"""From a score curve to spans, at any length. docs/methods.md gives the model and how its weights were chosen.

Each frame may be the one that shows the event, the more likely the higher it scores. Given that frame, each span
around it has a weight, from its mean score, its length and how much the picture and the score change at its ends.
The answer is the span of highest expected IoU under all this. It is then taken out, and the rest is searched again.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zsvmr.moments import Scores, Span, Timeline

Indices = NDArray[np.intp]

ANCHORS, BORDERS, SPANS = 16, 12, 192
"""How many of the likeliest frames, borders on each side of each, and spans in all are weighed."""
CUT_CHANGE, CUT_SOFTNESS = 0.3, 0.04
"""Neighbouring frames this far apart, in 1 - cosine, are as likely as not on either side of a cut."""
STILL_CHANGE = 0.135
"""The change at which a border is neither favoured nor not."""
CLARITY = 6.0, 15.0
"""How many deviations above the rest of the curve a peak must be to count as a step, and to count in full."""
TALLEST = 0.2
"""A curve that rises further than this is scaled down to it, so that pictures and other models fit the weights."""
BUSIEST = 0.2
"""Likewise the changes between frames, if the usual one is larger than this: not every step can be a cut."""
REACH_SECONDS = 2.0
"""A frame stands for no more than this on either side, or than the usual gap. So spans end where damage begins."""


@dataclass(frozen=True)
class Weights:
    """Log-weights. The first two are per unit of cosine; the others are scale-free or in seconds."""

    frame: float = 75.0
    mean: float = 42.0
    step: float = 0.02
    change: float = 0.75
    cut: float = 2.1
    cut_inside: float = -0.45
    video_end: float = 1.6
    left_outside: float = -1.8
    share: float = -7.0
    length: float = -0.26
    usual_seconds: float = 30.0


class Proposal(NamedTuple):
    """The frames from `first` up to `stop`. `evidence`, the log of the weight behind it, compares across videos."""

    first: int
    stop: int
    span: Span
    evidence: float


class Cells:
    """What a timeline says about spans whatever the query. Border i lies just before frame i."""

    def __init__(self, timeline: Timeline, weights: Weights) -> None:
        self.timeline, self.weights = timeline, weights
        times, vectors, edges = timeline.times, timeline.vectors, timeline.edges()
        reach = max(REACH_SECONDS, float(np.median(np.diff(edges))))
        self.starts, self.ends = np.maximum(edges[:-1], times - reach), np.minimum(edges[1:], times + reach)
        self.seconds = np.maximum(self.ends - self.starts, 1e-6)
        changes = np.maximum(1 - np.einsum("ij,ij->i", vectors[:-1], vectors[1:]).astype(float), 0)
        changes *= min(1.0, BUSIEST / max(np.median(changes) if len(changes) else 0, 1e-9))
        self.changes = np.pad(changes, 1)
        self.cuts = np.pad(1 / (1 + np.exp((CUT_CHANGE - changes) / CUT_SOFTNESS)), 1)
        self.shots = np.cumsum(self.cuts[:-1] > 0.5)
        self.borders = weights.change * np.log((self.changes + 0.03) / STILL_CHANGE) + weights.cut * self.cuts
        self.borders[[0, -1]] = weights.video_end
        self._seconds_before, self._cuts_to = _running(self.seconds), np.cumsum(self.cuts)

    def propose(self, scores: Scores, count: int) -> list[Proposal]:
        """Up to `count` spans that do not overlap, best first."""
        floor = float(np.percentile(scores, 20))
        heights = (scores - floor) * min(1.0, TALLEST / max(scores.max() - floor, 1e-9))
        evidence = self.weights.frame * scores + np.log(self.seconds)
        free, found = np.ones(len(scores), bool), list[Proposal]()
        while free.any() and len(found) < count:
            levels = np.clip(heights / (max(heights[free].max(), 0) + 0.003), -0.5, 1)
            best = self._best(heights, levels, self._steps(scores, free), evidence, free)
            found.append(best._replace(evidence=min([best.evidence, *(each.evidence - 0.002 for each in found[-1:])])))
            free[self._hill(best, levels)] = False
        return found

    def _steps(self, scores: Scores, free: NDArray[np.bool_]) -> Scores:
        """Each frame's log-likelihood ratio for a step up to the peak. It decides where the rest is quiet.

        The rest is the peak's own shot, if that is long and the peak stands out in it, and otherwise the video.
        """
        peak = np.where(free, scores, -np.inf).argmax()
        shot = self.shots == self.shots[peak]
        for rest in (scores[shot], scores) if self.seconds[shot].sum() > self.weights.usual_seconds else (scores,):
            usual = np.median(rest)
            rise = max(scores[peak] - usual, 1e-9)
            clarity = min(rise / max(1.48 * np.median(np.abs(rest - usual)), 1e-6), CLARITY[1])
            if clarity > CLARITY[0]:
                return np.asarray(((scores - usual) / rise - 0.5) * (clarity**2 - CLARITY[0] ** 2))
        return np.zeros(len(scores))

    def _best(
        self, heights: Scores, levels: Scores, steps: Scores, evidence: Scores, free: NDArray[np.bool_]
    ) -> Proposal:
        anchors = np.flatnonzero(free)[_highest(evidence[free], ANCHORS)]
        outside = self.weights.left_outside * np.pad(levels, 1)
        climbed = self.weights.step * _running(steps * self.seconds)
        opening, closing = self.borders + outside[:-1] - climbed, self.borders + outside[1:] + climbed
        totals, taken = _running(heights * self.seconds), _running(~free)

        def weigh(first: Indices, stop: Indices) -> Scores:
            is_open = (first < stop) & (taken[first] == taken[stop])
            seconds = np.maximum(self._seconds_before[stop] - self._seconds_before[first], 1e-6)
            weights = opening[first] + closing[stop] + self.weights.mean * (totals[stop] - totals[first]) / seconds
            weights += self.weights.cut_inside * (self._cuts_to[stop - 1] - self._cuts_to[first])
            weights += self.weights.length * np.log(seconds / self.weights.usual_seconds) ** 2
            weights += self.weights.share * seconds / self._seconds_before[-1]
            return np.asarray(np.where(is_open, weights, -np.inf))

        borders, column = np.arange(len(free) + 1), anchors[:, None]
        firsts = _highest(weigh(borders, column + 1), BORDERS)[:, :, None]
        stops = _highest(weigh(column, borders), BORDERS)[:, None, :]
        holds = (firsts <= column[..., None]) & (column[..., None] < stops)
        logs = np.where(holds, weigh(firsts, stops), -np.inf).reshape(len(anchors), -1)
        chances = np.exp(logs - logs.max(axis=1, keepdims=True))
        top = evidence[anchors].max()
        chances *= np.exp(evidence[column] - top) / chances.sum(axis=1, keepdims=True)

        spans, which = np.unique((firsts * len(borders) + stops).ravel()[holds.ravel()], return_inverse=True)
        mass = np.bincount(which, chances.ravel()[holds.ravel()])
        kept = _highest(mass, min(SPANS, int(np.count_nonzero(mass))))
        first, stop = np.divmod(spans[kept], len(borders))
        starts, ends = self.starts[first], self.ends[stop - 1]
        shared = np.maximum(np.minimum.outer(ends, ends) - np.maximum.outer(starts, starts), 0)
        expected = shared / np.maximum(np.add.outer(ends - starts, ends - starts) - shared, 1e-9) @ mass[kept]
        pick = expected.argmax()
        span = Span(float(starts[pick]), float(ends[pick]))
        return Proposal(int(first[pick]), int(stop[pick]), span, float(top + np.log(max(expected[pick], 1e-9))))

    def _hill(self, proposal: Proposal, levels: Scores) -> slice:
        """The proposal with its flanks, as far as they stay high and uncut. They would only give fragments of it.

        In a shot over twice as long as the proposal, high is judged within the shot, which may hold repeats.
        """
        shot = levels[self.shots == self.shots[proposal.first]]
        floor = max(0.0, float(np.percentile(shot, 20))) if len(shot) > 2 * (proposal.stop - proposal.first) else 0.0
        is_low = levels < (1 + floor) / 2
        is_break = (self.cuts > 0.5) | np.append(True, is_low) | np.append(is_low, True)
        before, after = np.flatnonzero(is_break[: proposal.first + 1]), np.flatnonzero(is_break[proposal.stop :])
        return slice(before[-1], proposal.stop + after[0])


def _running(values: NDArray[np.generic]) -> Scores:
    return np.concatenate([[0.0], np.cumsum(values)])


def _highest(values: NDArray[Any], count: int) -> Indices:
    """The places of the `count` highest along the last axis, in no order."""
    count = min(count, values.shape[-1])
    return np.argpartition(-values, count - 1)[..., :count]
