"""A bank of captions, against which a sentence is read.

Captions share a direction, and vary most along a few more: indoors or out, person or thing. A frame scores on those
whatever is asked, so they are damped in a sentence's vector. This is whitening with shrinkage. The captions are also
the rivals that a sentence has to describe a frame better than.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from zsvmr.moments import Vectors, unit
from zsvmr.textfile import packaged_lines

CENTRING = 0.7
"""The share of the captions' mean that is taken away."""
SHRINKAGE = 0.025
"""A direction that holds this share of the captions' variance is halved."""
KEPT = 0.35
"""The share of the result that is the vector as it was."""


BANKS = "encoders/captions.txt", "encoders/empty_scenes.txt", "encoders/text_screens.txt"


def bank_version() -> str:
    """Changes whenever a fitted `Contrast` would."""
    return f"{zlib.crc32(repr((*map(packaged_lines, BANKS), CENTRING, SHRINKAGE)).encode()):08x}"


@dataclass(frozen=True, eq=False)
class Contrast:
    """`directions` are each scaled by the root of their damping. `bank` holds `BANKS`, which begin at `starts`."""

    centre: Vectors
    directions: Vectors
    bank: Vectors
    starts: NDArray[np.intp]

    @classmethod
    def fit(cls, encode: Callable[[Sequence[str]], Vectors]) -> Self:
        banks = [encode(packaged_lines(name)) for name in BANKS]
        vectors = banks[0]
        mean = vectors.mean(axis=0)
        _, spreads, directions = np.linalg.svd(vectors - mean, full_matrices=False)
        shares = spreads**2 / (spreads**2).sum()
        damped = np.sqrt(shares / (shares + SHRINKAGE))[:, None] * directions
        return cls(CENTRING * mean, damped, np.vstack(banks), np.cumsum([0, *map(len, banks[:-1])]))

    @cached_property
    def rivals(self) -> Vectors:
        """The bank, read as any sentence is."""
        centred = self.bank - self.centre
        return self._turned(self.bank, centred - centred @ self.directions.T @ self.directions)

    def __call__(self, vectors: Vectors) -> Vectors:
        """Row by row, so that a sentence's vector does not depend on what was asked beside it."""
        rows = [row - self.directions @ row @ self.directions for row in vectors - self.centre]
        return self._turned(vectors, np.stack(rows))

    @staticmethod
    def _turned(vectors: Vectors, whitened: Vectors) -> Vectors:
        return unit((1 - KEPT) * unit(whitened) + KEPT * vectors)
