"""What a search is asked, and what it gives back. Every interface makes a `Request` and reads a `Result`."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, get_args

from zsvmr.encoders.queries import Picture
from zsvmr.errors import InputError
from zsvmr.language import check_query
from zsvmr.methods.base import Curve
from zsvmr.moments import Moment, Region, Span, Where
from zsvmr.notices import Notice
from zsvmr.recordings.phrases import Phrase, take_period
from zsvmr.recordings.when import Period, read_period

USUAL_TOP, MAX_TOP = 5, 1000
SLACK = 0.001
"""A region may reach this far past the picture's edge, by rounding."""
LIKELY = 0.5
"""The confidence from which a moment counts as an occurrence."""


@dataclass(frozen=True)
class Request:
    """A sentence, example pictures and filters. Making one raises `InputError` if it could not be answered.

    `all` asks for every occurrence, in order of time. Without `top`, there is then no limit to their number.
    `start` and `end` are seconds of each file. `since` and `until` are on the wall clock, in words or digits.
    Without `clock_words`, such words in the sentence are searched for like any others.
    `motion` asks for any movement, in place of a sentence, and `region` says where.
    `in_` says where to look, and is called `in` outside Python.
    """

    sentence: str | None = None
    like: tuple[Picture, ...] = ()
    top: int | None = None
    all: bool = False
    min_confidence: float | None = None
    start: float | None = None
    end: float | None = None
    since: str | None = None
    until: str | None = None
    clock_words: bool = True
    motion: bool = False
    region: Region | None = None
    in_: Where = "all"

    def __post_init__(self) -> None:
        self._check_motion()
        if self.sentence is not None or not (self.like or self.motion):
            check_query(self.sentence or "")
        if self.in_ not in get_args(Where):
            raise InputError(f"in must be one of {', '.join(get_args(Where))}, not {self.in_!r}")
        if self.in_ == "speech" and (self.like or self.motion):
            raise InputError(f"{'movement' if self.motion else 'a picture'} cannot be looked for in speech")
        if self.top is not None and not 1 <= self.top <= MAX_TOP:
            raise InputError(f"top must be from 1 to {MAX_TOP}, not {self.top}")
        if not 0 <= self.within.start < self.within.end:
            raise InputError(f"the time range must run forwards from 0 or later, not from {self.start} to {self.end}")
        if not 0 <= (self.min_confidence or 0) <= 1:
            raise InputError(f"min-confidence must be from 0 to 1, not {self.min_confidence}")
        self.period  # noqa: B018

    def _check_motion(self) -> None:
        if self.motion and (self.sentence is not None or self.like):
            raise InputError("motion finds any movement, and takes no sentence or picture")
        if self.motion and self.min_confidence is not None:
            raise InputError("min-confidence cannot be used with motion, which has no confidence")
        if self.region is not None:
            if not self.motion:
                raise InputError("region says where to look for movement, so it needs motion")
            object.__setattr__(self, "region", read_region(self.region))

    @classmethod
    def of(cls, query: str | Picture | None, **options: Any) -> Self:
        return cls(like=(query,), **options) if isinstance(query, Picture) else cls(query, **options)

    @property
    def name(self) -> str:
        """What its moments give as their `query`."""
        return self.sentence or ", ".join(str(picture.name) for picture in self.like) or "motion"

    @cached_property
    def period(self) -> Period | None:
        return read_period(*self.clock_range)

    @cached_property
    def clock_range(self) -> tuple[str | None, str | None]:
        """`since` and `until`, from the options or else from the sentence."""
        phrase = self.phrase
        if phrase and (self.since is not None or self.until is not None):
            raise InputError("the sentence gives a clock range, and so does since or until: keep one of them")
        since, until = (phrase.since, phrase.until) if phrase else (self.since, self.until)
        return None if since is None else str(since), None if until is None else str(until)

    @property
    def happening(self) -> str | None:
        """The sentence without its clock range."""
        return self.phrase.rest if self.phrase else self.sentence

    @cached_property
    def phrase(self) -> Phrase | None:
        return take_period(self.sentence) if self.sentence and self.clock_words else None

    @property
    def listens(self) -> bool:
        """Whether speech could answer it."""
        return bool(self.sentence) and not (self.like or self.motion) and self.in_ != "picture"

    @property
    def within(self) -> Span:
        return Span(self.start or 0.0, math.inf if self.end is None else self.end)


def read_region(given: str | Sequence[float]) -> Region:
    """Four numbers, or those with commas between them."""
    with suppress(ValueError, TypeError):
        left, top, width, height = map(float, given.split(",") if isinstance(given, str) else given)
        if min(left, top) >= 0 and width > 0 < height and left + width <= 1 + SLACK and top + height <= 1 + SLACK:
            return left, top, width, height
    raise InputError(f"region must be X,Y,W,H in fractions of the picture, and lie within it, not {str(given)[:60]!r}")


@dataclass(frozen=True)
class Result:
    """`curves` are those of the first moment's recording. `videos` counts the videos that were searched.

    With `is_every`, the moments are the occurrences in order of time. `more` are those that `top` cut off though they
    pass `min_confidence`, counted up to `MAX_TOP`.
    """

    moments: list[Moment]
    videos: int
    curves: tuple[Curve, ...] = ()
    notices: tuple[Notice, ...] = ()
    is_every: bool = False
    more: int = 0
