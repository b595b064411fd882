"""A change of state: the step from frames that show what an event's verb starts from to those that show its result."""

import numpy as np

from zsvmr.language.query import Event
from zsvmr.language.states import find_change
from zsvmr.methods.base import Curve
from zsvmr.methods.sources.base import Scene, Source
from zsvmr.moments import unit

NATS, MOST_NATS = 70.0, 10.0
"""For each unit of cosine along the direction from one state to the other, and the most that a step can give."""
MEMORY_SECONDS = 1.5
"""A frame this much further away counts 1 / e as much towards the state before or after."""
OWN_WEIGHT = 0.02
"""At the ends of a shot, a frame stands in for the side that is missing."""


class ChangeOfState(Source):
    """The step is not scaled to the video, so states that differ little in it give little evidence."""

    def curve(self, event: Event, scene: Scene) -> Curve | None:
        question = scene.question
        if not question.looks_in("picture", event) or not (change := find_change(event.text)):
            return None
        before, after = np.split(question.phrases([*change.before, *change.after]), [len(change.before)])
        states = scene.cosines(unit(after.mean(axis=0) - before.mean(axis=0)))
        near, later = scene.cells.neighbours
        weights = np.exp(-np.abs(later) / MEMORY_SECONDS) * scene.cells.seconds[near] * np.where(later, 1, OWN_WEIGHT)
        past, future = (np.average(states[near], axis=1, weights=weights * side) for side in (later <= 0, later >= 0))
        scores = MOST_NATS * np.tanh(NATS * (future - past) / MOST_NATS)
        return Curve(
            event.text, scene.cells.times, scores, states=(" or ".join(change.before), " or ".join(change.after))
        )
