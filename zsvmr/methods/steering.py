"""What examples and unwanted things add to a frame's score. Both are in nats, and count towards the confidence.

benchmarks/negation.py and benchmarks/examples.py measure them.
"""

import re

import numpy as np

from zsvmr.language.query import Event
from zsvmr.methods.base import Peaks, Question
from zsvmr.methods.signs import usual_pictures
from zsvmr.methods.sources.base import Scene
from zsvmr.methods.sources.picture import DISCOUNT
from zsvmr.moments import Scores, Vectors, unit

RIGHT_NATS, WRONG_NATS, EVEN = 6.0, 4.0, 0.3
"""For a frame just like an example of either kind, and the likeness to a right one that counts neither way."""
COSINES, LIKENESSES = (0.45, 0.62, 0.8, 1.0), (0.0, 0.15, 0.85, 1.0)
"""How alike two pictures are, by their cosine."""
DEPARTURES, NOISE = (0.15, 0.7), (0.12, 0.25)
"""In a fixed view: the same by the cosine of their departures from the usual picture, and the sizes that are real."""
COPY, COPY_NATS = (0.9, 1.0), 6.0
"""What a near copy of a wrong example loses besides."""
NO_WORDS = -1.5
"""The log-odds that examples start from where there is no sentence."""
TRACE, TRACE_NATS, PRESENT, PRESENT_NATS = -0.02, 25.0, 0.025, 130.0
"""The cosines to an unwanted thing above which a frame loses a little and a lot, and the nats for each unit."""
WRITING = "a photo with text overlaid on it", "a caption with big letters", "a meme with bold text", "text overlay"
"""The bare word "text" says little to a model, so these stand in for it. They match any frame by `USUAL_WRITING`."""
USUAL_WRITING = 0.005
RELATED, SHARED = (0.3, 0.8, 0.95), (0.0, 0.7, 0.0)
"""How much of the wanted text an unwanted one holds, by their cosine. If they are the same, it is ruled out."""

_MEANS_WRITING = re.compile(
    r"(?:(?:an?|any|the|large|big|on-?screen|burn(?:t|ed)-in) )*"
    r"(?:texts?|captions?|titles?|subtitles?|writing|words|letter(?:s|ing)|lower[ -]thirds?)"
    r"(?: overlays?| on (?:the )?screen)?",
    re.IGNORECASE,
)


def steering(event: Event, scene: Scene) -> Scores:
    """For each frame."""
    question, vectors = scene.question, scene.cells.timeline.vectors
    scores = np.zeros(len(vectors))
    for text in dict.fromkeys((*event.without, *question.unwanted)):
        match = _match(text, event, question, vectors)
        scores -= TRACE_NATS * np.maximum(match - TRACE, 0) + PRESENT_NATS * np.maximum(match - PRESENT, 0)
    if not event.asked:
        return scores
    if (right := _right(question)) is not None:
        scores += RIGHT_NATS * (_likeness(vectors, right)[0] - EVEN)
    if question.wrong is not None:
        likeness, copy = _likeness(vectors, question.wrong)
        scores -= WRONG_NATS * likeness + COPY_NATS * copy
    return scores


def most_steering(question: Question, library: Peaks) -> Scores:
    """For each video, the most that steering adds. Where it may add anything, no answer counts as hopeless."""
    if (right := _right(question)) is None:
        return np.zeros(len(library))
    nearest = np.max([library.peaks(each, question.within) for each in right], axis=0)
    return np.where(nearest > COSINES[0], RIGHT_NATS * (1 - EVEN) + DISCOUNT, 0.0)


def _right(question: Question) -> Vectors | None:
    """Pictures that stand in place of words also give the confidence, if one is wanted."""
    return question.like if question.like is not None and question.calibration else question.right


def _match(text: str, event: Event, question: Question, vectors: Vectors) -> Scores:
    """What the unwanted thing shares with the wanted one, as "a red car" does with "a car", is not held against it."""
    is_writing = bool(question.contrast and _MEANS_WRITING.fullmatch(text))
    [wanted], unwanted = (
        question.vectors([event.text]),
        question.phrases(WRITING if is_writing else [text]).mean(axis=0),
    )
    own = unwanted - np.interp(unwanted @ wanted, RELATED, SHARED) * wanted
    return np.asarray(vectors @ own - USUAL_WRITING * is_writing, float)


def _likeness(vectors: Vectors, examples: Vectors) -> Scores:
    """Two rows from 0 to 1: how like the nearest example each frame is, and how nearly a copy of it.

    All frames of a fixed view are alike, so there it is judged by what is new in them, and not by the room.
    """
    rows = []
    for stretch, usual, fixed in usual_pictures(vectors):
        cosines, new, shown = stretch @ examples.T, stretch - usual, examples - usual
        is_new, shows_new = (np.interp(np.linalg.norm(each, axis=1), NOISE, (0, 1)) for each in (new, shown))
        departures = unit(new) @ unit(shown).T * np.outer(is_new, shows_new) + np.outer(1 - is_new, 1 - shows_new)
        departures *= cosines > COSINES[0]
        plain = np.array([np.interp(cosines, COSINES, LIKENESSES), np.interp(cosines, COPY, (0, 1))])
        in_view = np.array([np.interp(departures, DEPARTURES, (0, 1)), np.interp(departures, COPY, (0, 1))])
        rows.append((plain + fixed[:, None] * (in_view - plain)).max(axis=2))
    return np.concatenate(rows, axis=1)
