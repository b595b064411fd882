"""How well each video of a library can match a vector, from one pass over their rows."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from zsvmr.moments import ALL_TIME, Judge, Scores, Span, Times, Vectors
from zsvmr.store.packs import Pack, Part, read_clock

JUDGED = 1024
"""A judge sees this many of the best parts of the library, and the best part of every video."""
STRETCH_PARTS, SAMPLES, STEADY = 15, 5, 0.8
"""So many parts in a row have a typical frame if one of their samples has this cosine to half of the others."""
STRETCHES_AT_ONCE = 1024


class PeakFinder:
    """`videos` has the parts of each. Scores lie along the pack's unbroken `runs` of their rows."""

    def __init__(self, pack: Pack, videos: Sequence[Sequence[Part]]) -> None:
        self.pack, self.count = pack, len(videos)
        filled = ((owner, [part for part in parts if part.length]) for owner, parts in enumerate(videos))
        self.stretches = [
            (owner, parts[first : first + STRETCH_PARTS])
            for owner, parts in filled
            for first in range(0, len(parts), STRETCH_PARTS)
        ]
        placed = sorted((part, owner, at) for at, (owner, parts) in enumerate(self.stretches) for part in parts)
        table = np.array([(part.first_row, part.length, owner, at) for part, owner, at in placed], np.intp)
        self.first_rows, self.lengths, self.owners, self.in_stretch = table.reshape(-1, 4).T.copy()
        self.parts = [part for part, *_ in placed]
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.runs: list[slice] = []
        for part in self.parts:
            joins = self.runs and self.runs[-1].stop == part.first_row
            self.runs.append(slice(self.runs.pop().start, part.rows.stop) if joins else part.rows)

    def __call__(self, vector: Vectors, within: Span, judge: Judge | None) -> Scores:
        """See `methods.base.Peaks`."""
        if not self.runs:
            return np.full(self.count, -np.inf)
        scores, error = self.pack.cosines(self.runs, vector)
        if within != ALL_TIME:
            since, until = self._shown
            scores[(until < within.start) | (since > within.end)] = -np.inf
        highest = np.maximum.reduceat(scores, self.starts).astype(float)
        peaks = self._by_video(self.owners, highest)
        if not judge:
            return peaks + error
        is_judged = highest == peaks[self.owners]
        is_judged[np.argpartition(highest, -min(JUDGED, len(highest)))[-JUDGED:]] = True
        if not len(judged := np.flatnonzero(is_judged & np.isfinite(highest))):
            return peaks
        steps = np.minimum(np.arange(self.lengths[judged].max()), self.lengths[judged, None] - 1)
        best = self.pack.vectors(self.first_rows[judged] + scores[self.starts[judged, None] + steps].argmax(axis=1))
        typical, rows = np.zeros(best.shape, np.float32), self._typical_rows[judged]
        typical[rows >= 0] = self.pack.vectors(rows[rows >= 0])
        return self._by_video(self.owners[judged], judge(best, typical))

    def _by_video(self, owners: NDArray[np.intp], values: Scores) -> Scores:
        peaks = np.full(self.count, -np.inf)
        np.maximum.at(peaks, owners, values)
        return peaks

    @cached_property
    def _typical_rows(self) -> NDArray[np.intp]:
        """For each part, the row of its stretch's typical frame, or -1 if the view keeps changing."""
        samples, typical = np.array([_sampled(parts) for _, parts in self.stretches]), []
        for rows in np.array_split(samples, 1 + len(samples) // STRETCHES_AT_ONCE):
            vectors = self.pack.vectors(rows.ravel()).reshape(*rows.shape, -1)
            alike = np.median(vectors @ vectors.swapaxes(1, 2), axis=2)
            typical.append(np.where(alike.max(axis=1) >= STEADY, rows[np.arange(len(rows)), alike.argmax(axis=1)], -1))
        return np.concatenate(typical)[self.in_stretch]

    @cached_property
    def _shown(self) -> tuple[Times, Times]:
        """For each row, the times of its first and its last frame."""
        times, places = read_clock(b"".join(part.clock for part in self.parts))
        borders = np.flatnonzero(np.diff(places, prepend=-1, append=-1))
        return times[borders[:-1]], times[borders[1:] - 1]


def _sampled(parts: Sequence[Part]) -> NDArray[np.intp]:
    """The rows of frames that are spread evenly in time."""
    _, places = read_clock(b"".join(part.clock for part in parts))
    rows = np.concatenate([np.arange(part.first_row, part.rows.stop) for part in parts])
    return np.asarray(rows[places[(2 * np.arange(SAMPLES) + 1) * len(places) // (2 * SAMPLES)]])
