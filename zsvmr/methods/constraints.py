"""How well the occurrences of events meet what a sentence says about time. Each measure is a chance, never a veto."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from zsvmr.methods.base import Candidate
from zsvmr.moments import Scores, Span, Times

DOUBT = 1.0
"""An occurrence this far above the level of its event counts in full, and one this far below it not at all."""
SAME_WITHIN_SECONDS = 1.0
"""Occurrences closer than this are pieces of one, and count once."""

Numbers = NDArray[np.intp]
"""Places in `Occurrences`. Those of two events are given as a column and a row, for a table of all pairs."""


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Where one event may happen, in order of time and apart from each other.

    `margins` are their scores less the level at which one is as likely real as not. `counted[i]` is the number of
    times that the event has happened before occurrence i, in which a doubtful one is a fraction.
    """

    candidates: Sequence[Candidate]
    starts: Times
    ends: Times
    margins: Scores
    is_piece: Scores
    counted: Scores

    @classmethod
    def of(cls, candidates: Sequence[Candidate], level: float) -> Self:
        candidates = sorted(candidates, key=lambda each: each.span)
        rows = [(each.span.start, each.span.end, each.score - level) for each in candidates]
        starts, ends, margins = np.array(rows, float).reshape(-1, 3).T
        real = np.clip(0.5 + margins / (2 * DOUBT), 0, 1)
        touch = starts[1:] - ends[:-1] < SAME_WITHIN_SECONDS
        is_piece = np.zeros(len(real))
        is_piece[1:] = touch * (margins[:-1] >= margins[1:]) * real[:-1]
        is_piece[:-1] = np.maximum(is_piece[:-1], touch * (margins[:-1] < margins[1:]) * real[1:])
        return cls(candidates, starts, ends, margins, is_piece, np.append(0, np.cumsum(real * (1 - is_piece))))

    def __len__(self) -> int:
        return len(self.candidates)

    @property
    def middles(self) -> Times:
        return (self.starts + self.ends) / 2

    def nth(self, numbers: Numbers, ordinal: int, limits: Times | None = None) -> Scores:
        """The chance that each is a time of its own with just ordinal - 1 others before it.

        A negative ordinal counts from the end. The count begins at `limits`, if there are any.
        """
        first = (0 if ordinal > 0 else -1) if limits is None else np.searchsorted(self.middles, limits)
        passed = np.sign(ordinal) * (self.counted[numbers + (ordinal < 0)] - self.counted[first])
        return np.asarray(np.maximum(1 - np.abs(np.maximum(passed, 0) + 1 - abs(ordinal)), 0))

    def near(self, place: str, extent: Span) -> Scores:
        """1 for an occurrence that touches the start or the end, falling to 1 / e a third of the video away."""
        away = self.starts - extent.start if place == "start" else extent.end - self.ends
        return np.exp(-((3 * away / max(extent.length, 1e-9)) ** 2))


def gaps(a: Occurrences, i: Numbers, b: Occurrences, j: Numbers) -> Scores:
    """Seconds between them; negative where they overlap."""
    return np.asarray(np.maximum(a.starts[i], b.starts[j]) - np.minimum(a.ends[i], b.ends[j]))


def overlapping(a: Occurrences, i: Numbers, b: Occurrences, j: Numbers) -> Scores:
    """The share of the shorter that lies in the longer."""
    shorter = np.minimum((a.ends - a.starts)[i], (b.ends - b.starts)[j])
    return np.clip(-gaps(a, i, b, j) / np.maximum(shorter, 1e-9), 0, 1)


def in_order(a: Occurrences, i: Numbers, b: Occurrences, j: Numbers, coinciding: float) -> Scores:
    """1 where `a` comes before `b`, 0 where it comes after, and `coinciding` where their middles are the same."""
    apart = ((a.ends - a.starts)[i] + (b.ends - b.starts)[j]) / 2
    return np.interp((b.middles[j] - a.middles[i]) / np.maximum(apart, 1e-9), [-0.5, 0, 0.5], [0, coinciding, 1])
