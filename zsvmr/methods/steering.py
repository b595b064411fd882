"""What examples and unwanted things add to a frame's score. Both are in nats, and count towards the confidence."""

import numpy as np

from zsvmr.language.query import Event
from zsvmr.methods.base import Peaks, Question
from zsvmr.methods.sources import Scene
from zsvmr.moments import Scores, Vectors

ALIKE = 0.55, 0.85
NATS = 6.0


def steering(event: Event, scene: Scene) -> Scores:
    question, vectors = scene.question, scene.cells.timeline.vectors
    scores = NATS * (_likeness(vectors, question.right) - _likeness(vectors, question.wrong))
    for text in question.unwanted:
        scores -= 75 * np.maximum(vectors @ question.phrases([text])[0], 0)
    return scores


def most_steering(question: Question, library: Peaks) -> float:
    return NATS * (question.right is not None)


def _likeness(vectors: Vectors, examples: Vectors | None) -> Scores:
    return np.zeros(len(vectors)) if examples is None else np.interp((vectors @ examples.T).max(axis=1), ALIKE, (0, 1))
