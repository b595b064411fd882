"""What single frames show: their cosine to the event's words, or to its example."""

from functools import partial

import numpy as np

from zsvmr.language.query import Event
from zsvmr.language.states import find_change
from zsvmr.methods.base import Curve, Peaks, Question
from zsvmr.methods.signs import estimate
from zsvmr.methods.sources.base import Scene, Source
from zsvmr.methods.sources.change import MOST_NATS
from zsvmr.moments import Scores

NATS = 75.0
"""For each unit of cosine."""
WITHIN_SHOT = 0.8
"""How much of their weight the differences within a shot keep for a change of state: its result often matches best."""
HEADROOM = 1.5
"""How far a video's best log-odds may pass the estimate from its best frames."""
HOPELESS, DISCOUNT = -1.5, 4.0
"""Where nothing can be likely, the ceiling is lowered, so that few such videos are searched only to order them."""
ROUNDING = 1e-3


class Appearance(Source):
    def curve(self, event: Event, scene: Scene) -> Curve | None:
        if not scene.question.looks_in("picture", event):
            return None
        scores = NATS * scene.cosines(scene.question.vectors([event.text])[0])
        if find_change(event.text):
            scores = WITHIN_SHOT * scores + (1 - WITHIN_SHOT) * scene.cells.shot_means(scores)
        return Curve(event.text, scene.cells.times, scores)

    def ceilings(self, event: Event, question: Question, library: Peaks) -> Scores | None:
        if not question.looks_in("picture", event):
            return None
        [wanted] = question.vectors([event.text])
        if question.calibration is None:
            return NATS * library.peaks(wanted, question.within) + MOST_NATS * bool(find_change(event.text)) + ROUNDING
        if question.like is not None:
            return np.zeros(len(library))  # Its log-odds start below this, and steering gives the rest.
        judge = partial(estimate, question, event.text, videos=len(library))
        guess = library.peaks(wanted, question.within, judge) + HEADROOM
        return np.where(guess < HOPELESS, guess - DISCOUNT, guess)
