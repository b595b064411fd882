"""What single frames show: their cosine to the event's words, or to its example."""

from zsvmr.language.query import Event
from zsvmr.methods.base import Curve, Peaks, Question
from zsvmr.methods.sources.base import Scene
from zsvmr.moments import Scores

NATS = 75.0
"""For each unit of cosine."""


class Appearance:
    def curve(self, event: Event, scene: Scene) -> Curve | None:
        if not scene.question.looks_in("picture", event):
            return None
        timeline = scene.cells.timeline
        cosines = timeline.vectors @ scene.question.vectors([event.text])[0]
        return Curve(event.text, timeline.times, NATS * cosines.astype(float))

    def ceilings(self, event: Event, question: Question, library: Peaks) -> Scores | None:
        if not question.looks_in("picture", event):
            return None
        return NATS * library.peaks(question.vectors([event.text]), question.within)[:, 0] + 3
