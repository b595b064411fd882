"""What a search is asked, and what it gives back. Every interface makes a `Request` and reads a `Result`."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, get_args

from zsvmr.encoders.queries import Picture
from zsvmr.errors import InputError
from zsvmr.examples import Example
from zsvmr.exclusion import anchored
from zsvmr.language import check_query
from zsvmr.language.every import asks_for_movement
from zsvmr.language.lengths import take_lengths
from zsvmr.methods.base import Curve
from zsvmr.moments import ALL_TIME, Moment, Region, Span, Where
from zsvmr.notices import Notice
from zsvmr.recordings.phrases import Phrase, take_period
from zsvmr.recordings.when import Period, read_period
from zsvmr.regions import read_region

USUAL_TOP, MAX_TOP = 5, 1000
MOST_EXAMPLES = 100
LIKELY = 0.5
"""The confidence from which a moment counts as an occurrence."""


@dataclass(frozen=True)
class Request:
    """A sentence, example pictures and filters. Making one raises `InputError` if it could not be answered.

    `all` asks for every occurrence, in order of time. Without `top`, there is then no limit to their number.
    `start` and `end` are seconds of each file. `since` and `until` are on the wall clock, in words or digits.
    Without `clock_words`, such words in the sentence are searched for like any others.
    `motion` asks for any movement, in place of a sentence, and `region` says where.
    `in_` says where to look, and `not_` what must not be seen. Outside Python they are called `in` and `not`.
    `like` and `unlike` take `Picture`s, moments, paths or `FILE[@TIME][#X,Y,W,H]`. `exclude` takes patterns of paths.
    `shots` widens answers to whole shots, before their seconds are held to `min_length` and `max_length`.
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
    unlike: tuple[Picture, ...] = ()
    not_: tuple[str, ...] = ()
    min_length: float | None = None
    max_length: float | None = None
    shots: bool = False
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._read_lists()
        self._read_movement()
        self._check_motion()
        if self.sentence is not None or not (self.like or self.motion):
            check_query(self.sentence or "")
        if self.in_ not in get_args(Where):
            raise InputError(f"in must be one of {', '.join(get_args(Where))}, not {self.in_!r}")
        if self.in_ == "speech" and (self.motion or (self.like and not self.sentence)):
            raise InputError(f"{'movement' if self.motion else 'a picture'} cannot be looked for in speech")
        if self.top is not None and not 1 <= self.top <= MAX_TOP:
            raise InputError(f"top must be from 1 to {MAX_TOP}, not {self.top}")
        if not 0 <= self.within.start < self.within.end:
            raise InputError(f"the time range must run forwards from 0 or later, not from {self.start} to {self.end}")
        if not 0 <= (self.min_confidence or 0) <= 1:
            raise InputError(f"min-confidence must be from 0 to 1, not {self.min_confidence}")
        if not 0 <= (lengths := self.lengths).start <= lengths.end or not lengths.end:
            raise InputError(f"no moment can be at least {lengths.start:g} and at most {lengths.end:g} seconds long")
        self.period  # noqa: B018

    def _read_lists(self) -> None:
        """Each may be given as one value, or as several."""
        for name in "like", "unlike", "not_", "exclude":
            given = _several(getattr(self, name))
            if name in ("like", "unlike"):
                given = tuple(each if isinstance(each, Picture) else Example.read(each).picture() for each in given)
            elif not all(isinstance(each, str) and each.strip() and "\0" not in each for each in given):
                raise InputError(f"{name.rstrip('_')} takes text that is not empty")
            else:
                given = tuple(map(anchored if name == "exclude" else check_query, given))
            object.__setattr__(self, name, given)
        if len(self.like + self.unlike) + len(self.not_) > MOST_EXAMPLES:
            raise InputError(f"like, unlike and not take at most {MOST_EXAMPLES} values in all")

    def _read_movement(self) -> None:
        """A sentence such as "what happened" asks for all movement, unless an option needs words to be matched."""
        is_matched = self.like or self.unlike or self.not_ or self.shots or self.min_confidence is not None
        if self._names_nothing and not is_matched and self.in_ != "speech":
            object.__setattr__(self, "motion", True)
            object.__setattr__(self, "all", True)

    @property
    def _names_nothing(self) -> bool:
        return bool(self.sentence) and asks_for_movement(self.happening or "")

    def _check_motion(self) -> None:
        if self.motion and (self.like or not (self.sentence is None or self._names_nothing)):
            raise InputError("motion finds any movement, and takes no sentence or picture")
        if self.motion and (self.unlike or self.not_ or self.shots):
            raise InputError("motion finds any movement, and goes with none of not, unlike and shots")
        if self.motion and self.min_confidence is not None:
            raise InputError("min-confidence cannot be used with motion, which has no confidence")
        if self.region is not None:
            if not self.motion:
                advice = "; for a part of an example, write FILE@TIME#X,Y,W,H" * bool(self.like or self.unlike)
                raise InputError("region says where to look for movement, so it needs motion" + advice)
            object.__setattr__(self, "region", read_region(self.region))

    @classmethod
    def of(cls, query: str | Picture | None, **options: Any) -> Self:
        if isinstance(query, Picture):
            return cls(like=(query, *_several(options.pop("like", None))), **options)
        return cls(query, **options)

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
        return bool(self.sentence) and not self.motion and self.in_ != "picture"

    @cached_property
    def lengths(self) -> Span:
        """The least and the most seconds of a moment, by the options and the sentence together."""
        told = take_lengths(self.happening)[1] if self.happening else ALL_TIME
        most = math.inf if self.max_length is None else self.max_length
        return Span(max(self.min_length or 0.0, told.start), min(most, told.end))

    def allows(self, span: Span) -> bool:
        """Whether it is of a length that is asked for, as it will be printed."""
        return self.lengths.start <= round(round(span.end, 3) - round(span.start, 3), 3) <= self.lengths.end

    @property
    def is_sifted(self) -> bool:
        """Whether some candidates may be turned down."""
        return self.shots or bool(self.unlike or self.not_) or self.lengths != ALL_TIME

    @property
    def is_steered(self) -> bool:
        return bool(self.unlike or self.not_ or (self.like and self.sentence))

    @property
    def within(self) -> Span:
        return Span(self.start or 0.0, math.inf if self.end is None else self.end)


def _several(given: Any) -> tuple[Any, ...]:
    return tuple(given) if isinstance(given, list | tuple) else () if given is None else (given,)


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
