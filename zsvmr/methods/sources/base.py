"""The contract of a source: one kind of evidence that an event happens, as a curve over one video."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from zsvmr.language.query import Event
from zsvmr.methods.base import Curve, Peaks, Question
from zsvmr.methods.cells import Cells
from zsvmr.methods.second_look import CloserViews
from zsvmr.moments import Footage, Scores, Vectors


@dataclass(frozen=True, eq=False)
class Scene:
    """What a source may draw on. It may have frames of `footage` decoded only if `question.second_look` is set."""

    question: Question
    cells: Cells
    footage: Footage | None
    closer: CloserViews | None = None

    def cosines(self, vector: Vectors) -> Scores:
        """Of each frame, corrected by its closer view if it had one."""
        cosines = np.array(self.cells.timeline.vectors @ vector, float)
        if self.closer:
            cosines[self.closer.frames] += self.closer.corrections @ vector
        return cosines


class Source(Protocol):
    """Scores are in nats: a frame that scores 1 more is e times as likely to show the event.

    A curve has a score for each of the scene's frames. Fusion adds those up and finds spans in the
    sum. A source with a clock of its own, as speech has in its sentences, `proposes` spans itself, with scores that
    are the log-odds that the event is there.
    """

    proposes: bool = False

    def curve(self, event: Event, scene: Scene) -> Curve | None:
        """None if it has nothing to say of this event in this video."""

    def ceilings(self, event: Event, question: Question, library: Peaks) -> Scores | None:
        """For each video, a score that no proposal will pass on this evidence. None if it only moves proposals."""
        return None
