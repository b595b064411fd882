"""The contract of a source: one kind of evidence that an event happens, as a curve over one video."""

from dataclasses import dataclass
from typing import Protocol

from zsvmr.language.query import Event
from zsvmr.methods.base import Curve, Peaks, Question
from zsvmr.methods.spans import Cells
from zsvmr.moments import Footage, Scores


@dataclass(frozen=True, eq=False)
class Scene:
    """What a source may draw on. It may have frames of `footage` decoded only if `question.second_look` is set."""

    question: Question
    cells: Cells
    footage: Footage | None


class Source(Protocol):
    """Scores are in nats: a frame that scores 1 more is e times as likely to show the event.

    A curve without proposals has a score for each of the scene's frames. Fusion adds those up and finds spans in the
    sum. A source with a clock of its own, as speech has in its sentences, brings its own proposals, whose scores are
    the log-odds that the event is there.
    """

    def curve(self, event: Event, scene: Scene) -> Curve | None:
        """None if it has nothing to say of this event in this video."""

    def ceilings(self, event: Event, question: Question, library: Peaks) -> Scores | None:
        """For each video, a score that no proposal will pass on this evidence. None if it only moves proposals."""
