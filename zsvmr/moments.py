"""The values that every part of zsvmr shares. All times are seconds on the clock that a player shows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from zsvmr.speech.index import SpeechIndex

Times = NDArray[np.float64]
Vectors = NDArray[np.float32]
Scores = NDArray[np.float64]

Judge = Callable[[Vectors, Vectors], Scores]
"""Scores stretches of video, given the frame that matches best and a typical frame of each, or zeros if none is."""
SourceName = Literal["picture", "speech", "both", "motion"]
Where = Literal["all", "picture", "speech"]

Region = tuple[float, float, float, float]
"""Left, top, width and height, in fractions of the picture."""

Progress = Callable[[str, float, float], None]
"""Called with a task's name, the work done and the work in all (0 if unknown). Done >= total > 0 ends the task."""


def no_progress(task: str, done: float, total: float) -> None:
    """The `Progress` of a caller who is not watching."""


@dataclass(frozen=True, order=True)
class Span:
    """A stretch of time."""

    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Span") -> float:
        """Seconds that the two share."""
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))

    def hull(self, other: "Span") -> "Span":
        """The shortest span that holds both."""
        return Span(min(self.start, other.start), max(self.end, other.end))

    def iou(self, other: "Span") -> float:
        shared = self.overlap(other)
        return shared / self.hull(other).length if shared else 0.0


ALL_TIME = Span(0.0, math.inf)


@dataclass(frozen=True)
class Step:
    """Where one event of a sentence happens."""

    text: str
    start: float
    end: float


@dataclass(frozen=True)
class Part:
    """What one file holds of a moment."""

    video: str
    start: float
    end: float


@dataclass(frozen=True)
class Moment:
    """One answer to a query.

    `score` orders the answers to one query. `confidence` estimates the chance that the event is really
    there, and is None where the model or method has no calibration. `track` is set where the file has several
    moving pictures, and counts them from 0. `said` holds the words, where the match is in speech.

    A moment that runs on into other files has `parts`, of which its own `video`, `start` and `end` are the first. Its
    `steps` count on from there. `clock_start` and `clock_end` are those of the whole, in ISO 8601, if they are known.
    """

    video: str
    query: str
    rank: int
    start: float
    end: float
    score: float
    confidence: float | None = None
    steps: tuple[Step, ...] = ()
    id: str | int | None = None
    track: int | None = None
    source: SourceName = "picture"
    said: str | None = None
    clock_start: str | None = None
    clock_end: str | None = None
    parts: tuple[Part, ...] = ()

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def pieces(self) -> tuple[Part, ...]:
        """Its `parts`, or else itself as the only one."""
        return self.parts or (Part(self.video, self.start, self.end),)

    def to_json(self) -> dict[str, Any]:
        """The object that the command line and the HTTP API print."""
        fields = asdict(self) | {"steps": [asdict(step) for step in self.steps]}
        fields["parts"] = [asdict(part) for part in self.parts] or None
        label = fields.pop("id")
        fields = {name: value for name, value in fields.items() if value is not None or name == "confidence"}
        return fields if label is None else {"id": label} | fields


@dataclass(frozen=True, eq=False)
class Timeline:
    """Unit vectors for some frames of a video, at rising `times`, standing for the stretch `extent`."""

    times: Times
    vectors: Vectors
    extent: Span
    unreadable: tuple[Span, ...] = ()

    def __post_init__(self) -> None:
        if self.vectors.ndim != 2 or self.times.shape != self.vectors.shape[:1]:
            raise ValueError(f"need one vector a time, got {self.vectors.shape} for {self.times.shape}")

    def __len__(self) -> int:
        return len(self.times)

    def edges(self) -> Times:
        """The len + 1 borders of the cells that the frames stand for, each halfway between two frames."""
        return np.concatenate([[self.extent.start], (self.times[:-1] + self.times[1:]) / 2, [self.extent.end]])

    def with_frames(self, more: "Timeline") -> "Timeline":
        """This timeline with those frames of `more` that are new to it and lie in its extent."""
        is_new = ~np.isin(more.times, self.times) & (self.extent.start <= more.times) & (more.times < self.extent.end)
        if not is_new.any():
            return self
        times, places = more.times[is_new], np.searchsorted(self.times, more.times[is_new])
        vectors = np.insert(self.vectors, places, more.vectors[is_new], axis=0)
        return replace(self, times=np.insert(self.times, places, times), vectors=vectors)

    def within(self, span: Span) -> "Timeline":
        """The part whose cells reach into `span`. It is empty if the span lies outside the extent."""
        if span == ALL_TIME or not len(self):
            return self
        extent = Span(max(span.start, self.extent.start), min(span.end, self.extent.end))
        edges = self.edges()
        first = int(np.searchsorted(edges[1:], extent.start, side="right"))
        stop = int(np.searchsorted(edges[:-1], extent.end)) if extent.length > 0 else first
        times = np.clip(self.times[first:stop], extent.start, extent.end)
        return replace(self, times=times, vectors=self.vectors[first:stop], extent=extent)


class ShotCut(NamedTuple):
    """A frame that may open a shot, and the detector's score for it, from 0 to 100."""

    time: float
    score: float


@dataclass(frozen=True, eq=False)
class Activity:
    """The rising `times` at which the picture changes, of those `GAP` apart, with a bit for each cell of a grid."""

    ROWS: ClassVar[int] = 24
    COLUMNS: ClassVar[int] = 32
    BYTES: ClassVar[int] = ROWS * COLUMNS // 8
    GAP: ClassVar[float] = 0.5

    times: Times
    packed: NDArray[np.uint8]

    @classmethod
    def joined(cls, pieces: Sequence[tuple["Activity", float]]) -> "Activity":
        """Each piece comes with the second at which it starts."""
        times = np.concatenate([np.empty(0), *(piece.times + offset for piece, offset in pieces)])
        return cls(times, np.concatenate([np.empty((0, cls.BYTES), np.uint8), *(piece.packed for piece, _ in pieces)]))

    def within(self, span: Span) -> "Activity":
        first, stop = np.searchsorted(self.times, [span.start, span.end])
        return Activity(self.times[first:stop], self.packed[first:stop])

    def grids(self) -> NDArray[np.bool_]:
        return np.unpackbits(self.packed, axis=1).reshape(-1, self.ROWS, self.COLUMNS).view(np.bool_)


class Footage(Protocol):
    """Anything that yields timelines: a video behind the store, or ready-made features.

    What only real pictures can give has a default that gives nothing.
    """

    if TYPE_CHECKING:  # Footage may have this as a field.

        @property
        def duration(self) -> float: ...

    def scan(self, gap: float) -> Timeline:
        """Frames over the whole length, at most `gap` seconds apart wherever the video has frames."""

    def look(self, times: Times) -> Timeline:
        """The frames on screen at rising `times`, whatever was looked at before.

        Shape (n,) asks for frames, which come back at their true times, each once. Shape (n, f) asks for
        snippets of f frames, one vector each, at each row's mean time. What cannot be read is left out.
        Raises `VideoError` if frames are needed from a file that is out of reach.
        """

    def cuts(self, span: Span) -> list[ShotCut]:
        """The likely cuts after the start of `span`, up to its end. Raises like `look`."""
        return []

    def zoom(self, times: Times) -> Timeline:
        """Like `look` at frames, with closer views around what moves."""
        return Timeline(np.empty(0), np.empty((0, 1), np.float32), Span(0.0, self.duration))

    def activity(self) -> Activity:
        """Where and when the picture changes. The first call decodes the video, and no later one does."""
        return Activity.joined([])

    def speech(self) -> "SpeechIndex | None":
        """What is said."""
        return None


def unit(vectors: NDArray[Any]) -> Vectors:
    """Scale each row to length one. A row of zeros stays so."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)
