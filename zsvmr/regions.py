"""A part of the picture, as people give it."""

from collections.abc import Sequence
from contextlib import suppress

from zsvmr.errors import InputError
from zsvmr.moments import Region

SLACK = 0.001
"""A region may reach this far past the picture's edge, by rounding."""


def read_region(given: str | Sequence[float]) -> Region:
    """Four numbers, or those with commas between them."""
    with suppress(ValueError, TypeError):
        left, top, width, height = map(float, given.split(",") if isinstance(given, str) else given)
        if min(left, top) >= 0 and width > 0 < height and left + width <= 1 + SLACK and top + height <= 1 + SLACK:
            return left, top, width, height
    raise InputError(f"region must be X,Y,W,H in fractions of the picture, and lie within it, not {str(given)[:60]!r}")
