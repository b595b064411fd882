"""Widen a span to the whole shots that it lies in."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from zsvmr.methods.cells import Cells
from zsvmr.methods.ends import FAINT_CUT, MAYBE_CUT, SURE_CUT
from zsvmr.moments import Footage, Span

BLOCK_SECONDS = 10.0
"""Cuts are looked for in stretches of this length, which the store remembers."""
NEAR_BLOCKS = 3
"""Further from the span, only stretches in which the scan changes are decoded. A day of one view is thus not."""
OVERHANG_SECONDS, OVERHANG_SHARE = 1.0, 0.25
"""A span that reaches no further than both into a shot is not of that shot."""


class Shots:
    """The shots of one video, as far as `cells` cover it."""

    def __init__(self, cells: Cells, footage: Footage) -> None:
        self.cells, self.footage, self.extent = cells, footage, cells.timeline.extent
        self._cuts = cache(self._find_cuts)

    def around(self, span: Span) -> Span:
        overhang = min(OVERHANG_SECONDS, OVERHANG_SHARE * span.length)
        start = next(self._cuts_from(span.start + overhang, -1), self.extent.start)
        return Span(start, next(self._cuts_from(span.end - overhang, 1), self.extent.end))

    def _cuts_from(self, time: float, direction: int) -> Iterator[float]:
        last = (self.extent.end if direction > 0 else self.extent.start) // BLOCK_SECONDS
        for distance, block in enumerate(range(int(time // BLOCK_SECONDS), int(last) + direction, direction)):
            span = Span(block * BLOCK_SECONDS, (block + 1) * BLOCK_SECONDS)
            first, stop = np.searchsorted(self.cells.times, [span.start, span.end])
            if distance < NEAR_BLOCKS or self.cells.changes[first : stop + 1].max() >= MAYBE_CUT:
                cuts = (cut for cut in self._cuts(span)[::direction] if self.extent.start < cut < self.extent.end)
                yield from (cut for cut in cuts if (cut - time) * direction >= 0)

    def _find_cuts(self, span: Span) -> list[float]:
        """The sure ones, and the best of the faint ones between two frames that show different things."""
        cuts = self.footage.cuts(span)
        borders = np.searchsorted(self.cells.times, [cut.time for cut in cuts]).tolist()
        best: dict[int, float] = {}
        for border, cut in zip(borders, cuts, strict=True):
            best[border] = max(best.get(border, FAINT_CUT), cut.score)
        least = [best[border] if self.cells.cuts[border] > 0.5 else math.inf for border in borders]
        return [cut.time for cut, faint in zip(cuts, least, strict=True) if cut.score >= min(faint, SURE_CUT)]
