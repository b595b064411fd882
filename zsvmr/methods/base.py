"""The contract of a method: arrays in, moments out. It opens no file and loads no model."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from zsvmr.encoders.contrast import Contrast
from zsvmr.language.cues import may_be_said_whole, read_cue
from zsvmr.language.query import Event, Query
from zsvmr.methods.confidence import Calibration
from zsvmr.moments import (
    ALL_TIME,
    Footage,
    Judge,
    Moment,
    Scores,
    SourceName,
    Span,
    Step,
    Timeline,
    Times,
    Vectors,
    Where,
    unit,
)
from zsvmr.speech.index import SpeechIndex
from zsvmr.speech.match import Phrase


@dataclass(frozen=True, eq=False)
class Question:
    """A request made ready for any number of videos.

    `like` holds the vectors of pictures that are searched for in place of words. `right` and `wrong` are those of
    examples that steer the search, as the `unwanted` texts do. `seconds` is the length of all the footage in it.
    Candidates beyond the best `top`, or with a score below `least_score`, are of no interest, but a method gives its
    best one in any case. Without `second_look`, a method may ask for no frames beyond its first sample.
    `phrase` makes a text ready to be matched with speech, and is None if nothing is said in the footage.
    """

    query: Query
    embed: Callable[[Sequence[str]], Vectors]
    top: int = 5
    like: Vectors | None = None
    contrast: Contrast | None = None
    calibration: Calibration | None = None
    within: Span = ALL_TIME
    seconds: float | None = None
    least_score: float = -math.inf
    second_look: bool = True
    every: bool = False
    """Whether each occurrence is wanted once, however long it lasts."""
    in_: Where = "all"
    phrase: Callable[[str], Phrase] | None = None
    right: Vectors | None = None
    wrong: Vectors | None = None
    unwanted: tuple[str, ...] = ()

    def looks_in(self, source: SourceName, event: Event) -> bool:
        if source == "speech":
            is_reading = any(event.text in each.readings for each in self.query.events)
            is_meant = event in self.query.events or is_reading or may_be_said_whole(self.query)
            return self.in_ != "picture" and self.phrase is not None and is_meant
        return self.in_ == "picture" or (
            self.in_ == "all" and not (self.phrase and read_cue(event.text).lean == "quote")
        )

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """What to look for in frames, for each text."""
        if self.like is not None:
            return unit(self.like.mean(axis=0, keepdims=True)).repeat(len(texts), axis=0)
        return self.phrases(texts)

    def phrases(self, texts: Sequence[str]) -> Vectors:
        """The vectors of the words alone."""
        return self.contrast(self.embed(texts)) if self.contrast else self.embed(texts)


@dataclass(frozen=True)
class Candidate:
    """A span that a method puts forward. Scores compare across videos. With a `confidence`, they are its log-odds."""

    span: Span
    score: float
    confidence: float | None = None
    steps: tuple[Step, ...] = ()
    source: SourceName = "picture"
    said: str | None = None

    def rescored(self, score: float) -> "Candidate":
        return replace(self, score=float(score), confidence=None if self.confidence is None else chance(score))

    def at_most(self, score: float) -> "Candidate":
        return self.rescored(score) if score < self.score else self

    def doubted(self, fit: float) -> "Candidate":
        """The candidate if it were right only with the chance `fit`."""
        against = math.log(max(1 - fit, 1e-300)) + self.score
        return self.rescored(self.score + math.log(fit) - (self.confidence is not None) * np.logaddexp(0, against))

    def as_moment(self, video: str, query: str, rank: int) -> Moment:
        """The answer as users get it, with its numbers rounded to three places."""
        start, end, score = map(_rounded, (self.span.start, self.span.end, self.score))
        steps = tuple(Step(step.text or query, _rounded(step.start), _rounded(step.end)) for step in self.steps)
        confidence = None if self.confidence is None else _rounded(self.confidence)
        return Moment(video, query, rank, start, end, score, confidence, steps, source=self.source, said=self.said)


@dataclass(frozen=True, eq=False)
class Curve:
    """How well each frame matches one event, and the spans that were proposed for it."""

    text: str
    times: Times
    scores: Scores
    proposals: tuple[Candidate, ...] = ()
    source: SourceName = "picture"
    states: tuple[str, str] | None = None
    """Before and after, if the event is a change of state."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Weights between candidate moments: `edges[i, j]` is how much moment i draws on moment j."""

    spans: tuple[Span, ...]
    edges: Scores


@dataclass(frozen=True)
class Answer:
    """At most `top` distinct candidates, best first, and the trace that `explain` and the page draw."""

    query: Query
    candidates: tuple[Candidate, ...]
    curves: tuple[Curve, ...] = ()
    graph: Graph | None = None


class Peaks(Protocol):
    """A library's scans, as far as a method needs them to rule videos out."""

    def __len__(self) -> int: ...

    def peaks(self, vector: Vectors, within: Span, judge: Judge | None = None) -> Scores:
        """The highest cosine of each video with `vector`; -inf where it has no frame `within`.

        With a `judge`, it is instead the highest of its verdicts on the video's stretches of a few minutes.
        """

    @property
    def speech(self) -> tuple[SpeechIndex, NDArray[np.intp]]:
        """All that is said, and the video of each sentence."""


class Method:
    """The base of every method: a frozen dataclass whose fields are its options. These are the defaults."""

    name: ClassVar[str]
    reads_pictures: ClassVar[bool] = True
    """Whether it can search by example, and so works on a sentence's vector and not on its words."""
    can_calibrate: ClassVar[bool] = False
    """Whether it takes a question's `contrast` and `calibration`, and so can give a confidence."""
    hears: ClassVar[bool] = False
    """Whether it searches what is said."""
    can_steer: ClassVar[bool] = False
    """Whether it heeds a question's `right`, `wrong` and `unwanted`."""

    @property
    def parser(self) -> str:
        """How the sentence is to be taken apart: a key of `zsvmr.language.PARSERS`."""
        return "whole"

    @property
    def gap(self) -> float | None:
        """The most seconds between the frames of its scan. None if `sample` asks for frames in another way."""
        return None

    def unparsed(self) -> "Method":
        """The same method with the parser "whole"."""
        return self

    def sample(self, footage: Footage) -> Timeline:
        """Ask for the frames that every query needs."""
        assert self.gap
        return footage.scan(self.gap)

    def ceilings(self, question: Question, library: Peaks) -> Scores:
        """For each video, a score that no answer from its first sample will pass."""
        return np.full(len(library), np.inf)

    def __call__(self, question: Question, timeline: Timeline, footage: Footage | None = None) -> Answer:
        """Answer from a `timeline` that is not empty. `footage` is where it came from, if that is at hand."""
        raise NotImplementedError

    def finish(
        self, candidates: Sequence[Candidate], timeline: Timeline, footage: Footage, first: bool
    ) -> list[Candidate]:
        """Work on the ends of the answers that will be shown. With `first`, they lead the list."""
        return list(candidates)


def chance(log_odds: float) -> float:
    return float(np.exp(-np.logaddexp(0, -log_odds)))


def log_odds(chance: float) -> float:
    with np.errstate(divide="ignore"):
        return float(np.log(chance) - np.log1p(-chance))


def _rounded(number: float) -> float:
    return round(float(number), 3)
