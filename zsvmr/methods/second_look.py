"""Spend a few more frames where they matter: between the best frames, and on closer views of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zsvmr.methods.cells import Cells, Indices
from zsvmr.moments import Scores, Timeline, Times, Vectors

Look = Callable[[Times], Timeline]

FINE_SECONDS = 1.0
"""A gap no longer than this gets no frame in between."""
TRUST = 0.65
"""How much of a frame's score comes from its closer view."""
NEIGHBOUR_SECONDS = 2.0
"""Frames are chosen for a closer view by their score smoothed over this long, so that an event's flanks get one."""


class CloserViews(NamedTuple):
    """What is added to the vectors of some `frames`."""

    frames: Indices
    corrections: Vectors


def fill_in(cells: Cells, scores: Scores, look: Look, count: int) -> Timeline:
    """The timeline with a frame more in each of the `count` gaps beside the highest scores of any row."""
    timeline, promise = cells.timeline, (scores - scores.max(axis=1, keepdims=True)).max(axis=0)
    gaps = np.flatnonzero(~cells.is_gap[1:-1] & (np.diff(timeline.times) > FINE_SECONDS))
    chosen = np.sort(gaps[np.argsort(-np.maximum(promise[gaps], promise[gaps + 1]), kind="stable")[:count]])
    return timeline.with_frames(look(cells.ends[chosen])) if len(chosen) else timeline


def worth_a_closer_view(cells: Cells, scores: Scores, spans: list[slice]) -> Indices:
    """Frames, best first, given a row of scores and its best span for each event.

    Closer views tell when something happens within a shot, but are worse than whole frames at telling shots apart.
    So they are taken only in shots that a best span divides.
    """
    promise, shots = np.full(len(cells), -np.inf), cells.shots
    for row, span in zip(scores, spans, strict=True):
        wanted = np.isin(shots, np.intersect1d(shots[span], np.delete(shots, span))) | (shots[-1] == 0)
        promise[wanted] = np.maximum(promise, cells.smoothed(row - row.max(), NEIGHBOUR_SECONDS))[wanted]
    return np.argsort(-promise, kind="stable")[: np.isfinite(promise).sum()]


def look_closer(cells: Cells, frames: Indices, zoom: Look) -> CloserViews | None:
    """Only the differences among the closer views of one shot count."""
    frames = np.sort(frames)
    if len(frames) < 2 or not len(closer := zoom(cells.times[frames])):
        return None
    seen, is_seen = on_screen(closer, cells.times[frames])
    frames = frames[is_seen]
    gains, same_shot = seen[is_seen] - cells.timeline.vectors[frames], np.equal.outer(*[cells.shots[frames]] * 2)
    return CloserViews(frames, TRUST * (gains - same_shot @ gains / same_shot.sum(axis=1, keepdims=True)))


def on_screen(frames: Timeline, times: Times) -> tuple[Vectors, NDArray[np.bool_]]:
    """The latest of `frames` at each time, and whether that time is the first to get it."""
    numbers = np.maximum(np.searchsorted(frames.times, times + 0.01) - 1, 0)
    return frames.vectors[numbers], np.diff(numbers, prepend=-1) > 0
