"""From a curve in nats to spans, at any length. docs/methods.md gives the model and how its weights were chosen.

Around a peak, each span has a weight, from the scores inside it, its length and how the picture changes at its ends.
The answer is the span of highest expected IoU under those weights. It is then taken out, and the rest is searched
again. Each answer costs the same however long the video is.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zsvmr.methods.cells import Cells, Indices
from zsvmr.moments import Scores, Span

SMOOTHING_SECONDS = 1.5
PLAY, REACH, SPANS = 14, 1800, 128
"""Frames that an end may lie from the hill's end; the most that a hill has on a side; spans that are compared."""
NOISIEST, TALLEST = 1.6, 12.0
"""A curve whose usual step from frame to frame, or whose peak, is larger than this in nats is scaled down to it."""
HILL_LEVEL, UNRELATED_LEVEL = 0.55, 0.25
"""A hill is what lies most above the first share of a peak's height, short of scenes below the other."""
CLEAREST = 12.0
"""A peak this many deviations above the curve's median is as clear as any."""
LONG_SHOT_SECONDS, STANDS_OUT, LEAST_RISE = 40.0, 0.5, 1.5
"""In such a shot, a peak with this share of that clarity, and this many nats up, is an event within the shot."""
STILL_CHANGE, LEAST_CHANGE = 0.135, 0.03
"""The change of picture at which a border is neither favoured nor not, and what is added before taking logarithms."""
USUAL_SECONDS, USUAL_SHARE = 15.0, 0.4
"""Lengths are measured against the first, or in a short video against that share of it."""


class Weights(NamedTuple):
    """What each term adds to the log of a span's weight, or the terms themselves. benchmarks/spans.py fits them."""

    mass: Any = 0.28
    mean: Any = 0.66
    clear_step: Any = 3.1
    above_half: Any = 0.23
    change: Any = 1.46
    new_scene: Any = 1.88
    new_scene_inside: Any = -1.42
    video_end: Any = 0.7
    left_outside: Any = -1.18
    length: Any = -0.95
    brief_length: Any = -5.85
    brief_length_squared: Any = -1.95


class Proposal(NamedTuple):
    """The frames from `first` up to `stop`, found from the frame `seed`."""

    seed: int
    first: int
    stop: int
    span: Span


class _Background(NamedTuple):
    """What a curve does where the event is not."""

    floor: float
    median: float
    deviation: float

    @classmethod
    def of(cls, scores: Scores) -> "_Background":
        floor, median = np.percentile(scores, [20, 50]).tolist()
        return cls(floor, median, 1.48 * float(np.median(np.abs(scores - median))) + 1e-3)

    def clarity(self, score: float) -> float:
        return min(max(score - self.median, 0) / self.deviation / CLEAREST, 1)


class SpanRule:
    """The spans of one curve. `brevity` is 1 for an event that is a quick change, and 0 for one that lasts."""

    def __init__(self, cells: Cells, scores: Scores, weights: Weights, brevity: float = 0.0) -> None:
        self.cells, self.scores, self.weights, self.brevity = cells, scores, weights, brevity
        self.smoothed = cells.smoothed(scores, SMOOTHING_SECONDS)
        self._whole, self._shot_seconds = _Background.of(scores), np.bincount(cells.shots, cells.seconds)
        self._of_shot = cache(lambda shot: _Background.of(scores[cells.shots == shot]))
        steps = np.abs(np.diff(scores))[np.diff(cells.shots) == 0]
        self._scale = min(1.0, NOISIEST / max(float(np.median(steps)) if len(steps) else 0, 1e-9))
        self._is_end = np.pad(cells.is_gap[1:-1], 1, constant_values=True)
        self._change = np.log((cells.changes + LEAST_CHANGE) / STILL_CHANGE) * ~self._is_end * cells.changes.any()
        self._total_seconds = float(cells.seconds.sum())
        self._is_closed = self._is_end.copy()
        """The borders that no further span may cross."""

    def propose(self, priority: Scores) -> Iterator[Proposal]:
        """Spans that do not overlap, in the order of the highest `priority` among the frames that were still free."""
        is_free, weights = np.ones(len(self.cells), bool), np.array(self.weights)
        for seed in np.argsort(-priority, kind="stable").tolist():
            while is_free[seed]:
                peak = self._peak_near(seed)
                terms, first, stop = self.terms(peak)
                at = self.likeliest(terms @ weights, first, stop)
                span = Span(float(self.cells.starts[first[at]]), float(self.cells.ends[stop[at] - 1]))
                yield Proposal(seed, int(first[at]), int(stop[at]), span)
                low, high = self._with_flanks(int(first[at]), int(stop[at]), peak)
                is_free[low:high], self._is_closed[low : high + 1] = False, True

    def terms(self, peak: int) -> tuple[Scores, Indices, Indices]:
        """A row of the terms in `Weights` for each span around a peak, with its first frame and the one after it."""
        cells, (low, high) = self.cells, self._open_around(peak, REACH)
        levels, is_new = self._levels(low, high, peak), cells.new_scenes[low : high + 1] > 0.5
        is_unrelated = (levels < UNRELATED_LEVEL) & (is_new[:-1] | is_new[1:])
        gains = np.where(is_unrelated, -np.inf, levels - HILL_LEVEL) * cells.seconds[low:high]
        foot = peak - int(gains[peak - low :: -1].cumsum().argmax())
        end = peak + 1 + int(gains[peak - low :].cumsum().argmax())
        low, high = max(low, foot - PLAY), min(high, end + PLAY)
        firsts, stops = np.arange(low, min(high, foot + PLAY + 1)), np.arange(max(low + 1, end - PLAY), high + 1)
        rows, columns = np.nonzero(firsts[:, None] < stops)
        first, stop = firsts[rows], stops[columns]

        levels, seconds, height = self._levels(low, high, peak), cells.seconds[low:high], self._height(peak)
        heights = (self.scores[low:high] - self._background(peak).floor) * min(self._scale, TALLEST / height)
        inner = [np.exp(heights - heights.max()), heights, np.minimum(levels, 1) - 0.5, levels - 0.5, 1]
        sums = np.zeros((len(inner) + 1, high - low + 1))
        np.cumsum([*(each * seconds for each in inner), cells.new_scenes[low:high]], axis=1, out=sums[:, 1:])
        mass, total, clipped, above, length, scenes = sums[:, stop - low] - sums[:, first - low]

        clarity = self._background(peak).clarity(self.smoothed[peak]) ** 2
        outside = [
            np.clip((self.scores.take(at, mode="clip") - self._background(peak).floor) / height, -0.5, 1)
            for at in (first - 1, stop)
        ]
        longer = np.log(length / min(USUAL_SECONDS, USUAL_SHARE * self._total_seconds))
        terms = Weights(
            mass=np.log(np.maximum(mass, 1e-9)),
            mean=total / length,
            clear_step=clarity * clipped,
            above_half=above,
            change=self._change[first] + self._change[stop],
            new_scene=cells.new_scenes[first] + cells.new_scenes[stop],
            new_scene_inside=scenes - cells.new_scenes[first],
            video_end=1.0 * self._is_end[first] + self._is_end[stop],
            left_outside=outside[0] * ~self._is_end[first] + outside[1] * ~self._is_end[stop],
            length=longer**2,
            brief_length=self.brevity * np.log(length / USUAL_SECONDS),
            brief_length_squared=self.brevity * np.log(length / USUAL_SECONDS) ** 2,
        )
        return np.transpose(terms), first, stop

    def _background(self, peak: int) -> _Background:
        """That of the peak's own shot, if that is long and the peak stands out in it, and otherwise the video's."""
        if self._shot_seconds[shot := self.cells.shots[peak]] > LONG_SHOT_SECONDS:
            own = self._of_shot(shot)
            if own.clarity(self.scores[peak]) > STANDS_OUT and self.scores[peak] - own.median > LEAST_RISE:
                return own
        return self._whole

    def _height(self, peak: int) -> float:
        return max(float(self.smoothed[peak]) - self._background(peak).floor, 0) + 0.2

    def _levels(self, low: int, high: int, peak: int) -> Scores:
        """Scores on a scale from the curve's floor, 0, to the peak, 1."""
        return np.asarray((self.scores[low:high] - self._background(peak).floor) / self._height(peak)).clip(-0.5, 1.2)

    def _open_around(self, frame: int, reach: int) -> tuple[int, int]:
        """The frames within `reach` that can share a span with this one."""
        before, after = self._is_closed[frame::-1][: reach + 1], self._is_closed[frame + 1 :][: reach + 1]
        return frame - _first_true(before), frame + 1 + _first_true(after)

    def _peak_near(self, seed: int) -> int:
        low, high = self._open_around(seed, PLAY)
        shots = self.cells.shots
        return low + int(np.where(shots[low:high] == shots[seed], self.smoothed[low:high], -np.inf).argmax())

    def likeliest(self, logs: Scores, first: Indices, stop: Indices) -> int:
        """The span with the highest expected IoU."""
        kept = np.argsort(-logs)[:SPANS]
        starts, ends = self.cells.starts[first[kept]], self.cells.ends[stop[kept] - 1]
        shared = np.maximum(np.minimum.outer(ends, ends) - np.maximum.outer(starts, starts), 0)
        ious = shared / np.maximum(np.add.outer(ends - starts, ends - starts) - shared, 1e-9)
        return int(kept[(ious @ np.exp(logs[kept] - logs[kept[0]])).argmax()])

    def _with_flanks(self, first: int, stop: int, peak: int) -> tuple[int, int]:
        """A span and its flanks, as far as they stay high and in its scene. They would only give fragments of it.

        In a shot over twice as long as the span, high is judged within the shot, which may hold repeats.
        """
        low, high = self._open_around(first, PLAY)[0], self._open_around(stop - 1, PLAY)[1]
        levels = self._levels(low, high, peak)
        shot = np.sort(levels[self.cells.shots[low:high] == self.cells.shots[first]])
        floor = max(0.0, float(shot[len(shot) // 5])) if len(shot) > 2 * (stop - first) else 0.0
        is_low = np.pad(levels < (1 + floor) / 2, 1, constant_values=True)
        is_new = self.cells.new_scenes[low : high + 1] > 0.5
        before, after = (is_low[:-1] | is_new)[first - low :: -1], (is_low[1:] | is_new)[stop - low :]
        return first - _first_true(before), stop + _first_true(after)


def _first_true(flags: NDArray[np.bool_]) -> int:
    """Its place, or else the last place."""
    place = int(flags.argmax())
    return place if flags[place] else len(flags) - 1
