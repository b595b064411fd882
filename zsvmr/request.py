"""What a search is asked, and what it gives back. Every interface makes a `Request` and reads a `Result`."""

import math
from dataclasses import dataclass
from typing import Any, Self

from zsvmr.encoders.queries import Picture
from zsvmr.errors import InputError
from zsvmr.language import check_query
from zsvmr.methods.base import Curve
from zsvmr.moments import Moment, Span
from zsvmr.notices import Notice

USUAL_TOP, MAX_TOP = 5, 1000
LIKELY = 0.5
"""The confidence from which a moment counts as an occurrence."""


@dataclass(frozen=True)
class Request:
    """A sentence, example pictures and filters. Making one raises `InputError` if it could not be answered.

    `all` asks for every occurrence, in order of time. Without `top`, there is then no limit to their number.
    """

    sentence: str | None = None
    like: tuple[Picture, ...] = ()
    top: int | None = None
    all: bool = False
    min_confidence: float | None = None
    start: float | None = None
    end: float | None = None

    def __post_init__(self) -> None:
        if self.sentence is not None or not self.like:
            check_query(self.sentence or "")
        if self.top is not None and not 1 <= self.top <= MAX_TOP:
            raise InputError(f"top must be from 1 to {MAX_TOP}, not {self.top}")
        if not 0 <= self.within.start < self.within.end:
            raise InputError(f"the time range must run forwards from 0 or later, not from {self.start} to {self.end}")
        if not 0 <= (self.min_confidence or 0) <= 1:
            raise InputError(f"min-confidence must be from 0 to 1, not {self.min_confidence}")

    @classmethod
    def of(cls, query: str | Picture, **options: Any) -> Self:
        return cls(like=(query,), **options) if isinstance(query, Picture) else cls(query, **options)

    @property
    def name(self) -> str:
        """What its moments give as their `query`."""
        return self.sentence or ", ".join(str(picture.name) for picture in self.like)

    @property
    def within(self) -> Span:
        return Span(self.start or 0.0, math.inf if self.end is None else self.end)


@dataclass(frozen=True)
class Result:
    """`curves` are those of the first moment's video. `videos` counts the videos that were searched.

    With `is_every`, the moments are the occurrences in order of time. `more` are those that `top` cut off though they
    pass `min_confidence`, counted up to `MAX_TOP`.
    """

    moments: list[Moment]
    videos: int
    curves: tuple[Curve, ...] = ()
    notices: tuple[Notice, ...] = ()
    is_every: bool = False
    more: int = 0
