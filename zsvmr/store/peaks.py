"""How well each video of a library can match a vector, from one pass over their rows."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from zsvmr.moments import ALL_TIME, Judge, Scores, Span, Times, Vectors
from zsvmr.store.packs import Pack, Part, read_clock

JUDGED = 1024
"""A judge sees this many of the best parts of the library, and the best part of every video."""


class PeakFinder:
    """`videos` has the parts of each. Scores lie along the pack's unbroken `runs` of their rows."""

    def __init__(self, pack: Pack, videos: Sequence[Sequence[Part]]) -> None:
        owned = sorted((part, owner) for owner, parts in enumerate(videos) for part in parts if part.length)
        self.pack, self.count, self.parts = pack, len(videos), [part for part, _ in owned]
        table = np.array([(part.first_row, part.length, owner) for part, owner in owned], np.intp)
        self.first_rows, self.lengths, self.owners = table.reshape(-1, 3).T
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
        lengths, first_rows = self.lengths[judged], self.first_rows[judged]
        steps = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
        best = first_rows + scores[self.starts[judged, None] + steps].argmax(axis=1)
        pairs = self.pack.vectors(np.ravel([best, first_rows + lengths // 2], "F"))
        return self._by_video(self.owners[judged], judge(pairs[::2], pairs[1::2]))

    def _by_video(self, owners: NDArray[np.intp], values: Scores) -> Scores:
        peaks = np.full(self.count, -np.inf)
        np.maximum.at(peaks, owners, values)
        return peaks

    @cached_property
    def _shown(self) -> tuple[Times, Times]:
        """For each row, the times of its first and its last frame."""
        times, places = read_clock(b"".join(part.clock for part in self.parts))
        borders = np.flatnonzero(np.diff(places, prepend=-1, append=-1))
        return times[borders[:-1]], times[borders[1:] - 1]
