"""The signs that a confidence is made of. Each is worked out for every frame, and for any footage in the same way."""

from collections.abc import Iterator

import numpy as np

from zsvmr.encoders.contrast import BANKS
from zsvmr.language.states import find_change, speaks_of_writing
from zsvmr.methods.base import Question
from zsvmr.methods.cells import Cells
from zsvmr.methods.confidence import Calibration
from zsvmr.methods.spans import PLAY
from zsvmr.moments import Scores, Vectors, unit

SMOOTHING_SECONDS, OWN_SHARE = 3.0, 0.6
"""What a frame shows is judged this much by itself, and for the rest by its neighbours in the shot."""
RIVALRY, USUAL_RIVAL = 40.0, 0.19
"""How sharply the best rivals are picked from a bank, and about what they score."""
TEXT_LEAD = 0.03
"""Writing matches any sentence on its subject, so it counts against a frame even if captions do a little better."""
UNLIKE, UNLIKE_SOFTNESS, PRIOR_FRAMES = 0.6, 0.04, 3
"""Frames with less than this cosine show other things. Their mean match is drawn to 0 as if by this many more."""
USUAL_FRAMES, USUAL_SAMPLE = 1800, 63
"""The usual picture is the median of a sample of each stretch of this many frames."""
FIXED, IS_USUAL = (0.93, 0.98), 0.98
"""A view counts as fixed as the median cosine to its usual picture rises through the first range."""
TYPICAL_ERROR = 0.01
"""How much better than the usual picture a typical frame may match."""
RISE, STEP, BELOW_PEAK, BELOW_BEST = (-0.02, 0.06), (-2.0, 6.0), -4.0, -12.0
MOST_SCENES, MOST_WORDS = 100, 5
"""Beyond these limits, more of a sign says no more."""


def signs(question: Question, text: str, cells: Cells, peaks: Scores, step: Scores) -> Scores:
    """A row for each frame, in the order of `Calibration`. `peaks` is the smoothed sum of the evidence, in nats."""
    vectors, extent, change = cells.timeline.vectors, cells.timeline.extent.length, find_change(text)
    is_new = np.append(True, cells.changes[1:-1] > 1e-6)
    alone = _of_frames(question, text, vectors if is_new.all() else vectors[is_new])
    match, plain_match, rival, nothing_there = (
        OWN_SHARE * each + (1 - OWN_SHARE) * cells.smoothed(each, SMOOTHING_SECONDS)
        for each in alone[:, is_new.cumsum() - 1]
    )
    unlike = 1 / (1 + np.exp((vectors @ vectors[peaks.argmax()] - UNLIKE) / UNLIKE_SOFTNESS))
    usual_match, like_usual, fixed = _usual_picture(vectors, question.vectors([text])[0])
    near = np.clip(np.arange(len(cells))[:, None] + np.arange(-PLAY, PLAY + 1), 0, len(cells) - 1)
    highest_near = np.where(cells.shots[near] == cells.shots[:, None], peaks[near], -np.inf).max(axis=1)
    found = Calibration(
        *(1.0, match, plain_match, rival, nothing_there),
        others=unlike @ match / (unlike.sum() + PRIOR_FRAMES),
        below_best=unlike * np.maximum(peaks - peaks.max(), BELOW_BEST),
        below_peak=np.maximum(peaks - highest_near, BELOW_PEAK),
        scenes=(1 - fixed) * _scenes((1 + cells.new_scenes.sum()) * (question.seconds or extent) / extent),
        fixed=fixed,
        words=fixed * _words(text),
        usual=fixed * (like_usual > IS_USUAL),
        rise=fixed * np.clip(match - usual_match, *RISE),
        step=fixed * np.clip(step, *STEP),
        step_expected=fixed * (change.clarity if change else 0),
    )
    return np.transpose(np.broadcast_arrays(*found))


def estimate(question: Question, text: str, best: Vectors, typical: Vectors, videos: int) -> Scores:
    """About the best log-odds in some stretches of a library, from the `best` and a `typical` frame of each."""
    change, weights = find_change(text), np.array(question.calibration)
    common = Calibration(1.0, *_of_frames(question, text, best))
    edited = common._replace(scenes=_scenes(videos))
    rise = np.clip(common.match - typical @ question.vectors([text])[0] + TYPICAL_ERROR, *RISE)
    fixed = common._replace(
        fixed=1, words=_words(text), rise=rise, step=STEP[1] * bool(change), step_expected=bool(change)
    )
    as_edited, as_fixed = (weights @ np.array(np.broadcast_arrays(*each)) for each in (edited, fixed))
    may_be_fixed = np.einsum("ij,ij->i", best, typical) > UNLIKE - UNLIKE_SOFTNESS
    return np.asarray(np.maximum(as_edited, np.where(may_be_fixed, as_fixed, -np.inf)))


def _of_frames(question: Question, text: str, vectors: Vectors) -> Scores:
    """The signs that a frame gives by itself, a row each."""
    match, best = vectors @ question.vectors([text])[0], np.zeros((len(BANKS), len(vectors)))
    if contrast := question.contrast:
        odds = np.exp(RIVALRY * (vectors @ contrast.rivals.T - USUAL_RIVAL))
        best = np.log(np.add.reduceat(odds, contrast.starts, axis=1)).T / RIVALRY
    caption, empty, writing = best
    is_empty = np.maximum(empty - np.maximum(caption, match - USUAL_RIVAL), 0)
    is_writing = np.maximum(writing - caption + TEXT_LEAD, 0) * (bool(contrast) and not speaks_of_writing(text))
    return np.array([match, vectors @ question.embed([text])[0], best.max(axis=0), is_empty + is_writing], float)


def usual_pictures(vectors: Vectors) -> Iterator[tuple[Vectors, Vectors, Scores]]:
    """Each stretch of frames, its usual picture, and how far each of its frames is of a fixed view."""
    for stretch in np.array_split(vectors, max(1, round(len(vectors) / USUAL_FRAMES))):
        usual = unit(np.median(stretch[:: 1 + len(stretch) // USUAL_SAMPLE], axis=0))
        alike = stretch @ usual
        yield stretch, usual, np.interp(np.median(alike), FIXED, (0, 1)) * (alike > UNLIKE)


def _usual_picture(vectors: Vectors, wanted: Vectors) -> Scores:
    """For each frame: the usual picture's match, the frame's cosine to it, and how far it is a fixed view."""
    rows = []
    for stretch, usual, fixed in usual_pictures(vectors):
        rows.append(np.broadcast_arrays(usual @ wanted, stretch @ usual, fixed))
    return np.concatenate(rows, axis=1)


def _scenes(count: float) -> float:
    """The best of many chance matches grows as the root of the logarithm of their number."""
    return float(np.sqrt(1 + np.log(np.clip(count, 1, MOST_SCENES))))


def _words(text: str) -> float:
    """Where little else changes, a word or two need a weaker match than a caption does."""
    return float(np.log(np.clip(len(text.split()), 1, MOST_WORDS)))
