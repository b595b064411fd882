"""Spend a few more frames where they matter: between the best frames, on closer views of them, and at the ends."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from zsvmr.methods.base import Candidate
from zsvmr.methods.spans import Cells, Indices
from zsvmr.moments import Scores, Span, Timeline, Times, Vectors

Look = Callable[[Times], Timeline]

FINE_SECONDS = 1.0
"""A gap no longer than this gets no frame in between."""
ZOOM_TRUST = 0.5
"""How much of a zoomed frame's score comes from the closer view."""
NEIGHBOUR_SECONDS = 2.0
"""Frames are chosen for a closer view by their score smoothed over this long, so that an event's flanks get one."""
CLEAR_CHANGE = 4.0
"""An end is sharpened if it is a cut, or if the picture changes there this many times as much as is usual."""


def fill_in(cells: Cells, scores: Scores, look: Look, count: int) -> Timeline:
    """The timeline with a frame more in each of the `count` gaps beside the highest scores of any row."""
    timeline, promise = cells.timeline, (scores - scores.max(axis=1, keepdims=True)).max(axis=0)
    gaps = np.flatnonzero((cells.ends[:-1] == cells.starts[1:]) & (np.diff(timeline.times) > FINE_SECONDS))
    chosen = np.sort(gaps[np.argsort(-np.maximum(promise[gaps], promise[gaps + 1]), kind="stable")[:count]])
    return timeline.with_frames(look(cells.ends[chosen])) if len(chosen) else timeline


def zoom_order(cells: Cells, scores: Scores) -> Indices:
    """The frames that are worth a closer view, best first.

    Closer views tell when something happens within a shot, but are worse than whole frames at telling shots apart.
    So they are taken only in shots that a row's best span divides.
    """
    timeline, shots = cells.timeline, cells.shots
    promise = np.full(len(timeline), -np.inf)
    for row in scores:
        [best] = cells.propose(row, 1)
        divided = np.intersect1d(shots[best.first : best.stop], np.delete(shots, slice(best.first, best.stop)))
        wanted = np.isin(shots, divided) | (shots[-1] == 0)
        promise[wanted] = np.maximum(promise, _smoothed(timeline.times, row - row.max()))[wanted]
    return np.argsort(-promise, kind="stable")[: np.isfinite(promise).sum()]


def zoom_in(cells: Cells, scores: Scores, queries: Vectors, zoom: Look, count: int) -> Scores:
    """Correct each row of `scores` by closer views of `count` frames. Only their differences within a shot count."""
    timeline, shots, chosen = cells.timeline, cells.shots, np.sort(zoom_order(cells, scores)[:count])
    if len(chosen) < 2 or not len(closer := zoom(timeline.times[chosen])):
        return scores
    seen, is_seen = _on_screen(closer, timeline.times[chosen])
    chosen, corrected = chosen[is_seen], scores.copy()
    gains, same_shot = queries @ seen[is_seen].T - scores[:, chosen], np.equal.outer(shots[chosen], shots[chosen])
    corrected[:, chosen] += ZOOM_TRUST * (gains - gains @ same_shot / same_shot.sum(axis=0))
    return corrected


def sharpen(cells: Cells, candidate: Candidate, look: Look, rounds: int) -> Candidate:
    """Bisect the gaps that hold the two ends: each new frame goes with the side that it resembles more."""
    timeline, usual = cells.timeline, np.median(cells.changes)
    ends = np.array([candidate.span.start, candidate.span.end])
    borders = np.searchsorted(timeline.times, ends) % len(timeline)
    is_clear = (cells.cuts[borders] > 0.5) | (cells.changes[borders] > CLEAR_CHANGE * usual + 1e-3)
    is_clear &= cells.ends[borders - 1] == cells.starts[borders]
    if not len(borders := borders[is_clear]):
        return candidate
    early, late = timeline.times[borders - 1], timeline.times[borders]
    towards = timeline.vectors[borders] - timeline.vectors[borders - 1]
    for _ in range(rounds):
        middles = (early + late) / 2
        if not len(frames := look(middles)):
            break
        has_changed = np.einsum("ij,ij->i", _on_screen(frames, middles)[0], towards) > 0
        early, late = np.where(has_changed, early, middles), np.where(has_changed, middles, late)
    moved = dict(zip(ends[is_clear].tolist(), ((early + late) / 2).tolist(), strict=True))
    steps = (replace(s, start=moved.get(s.start, s.start), end=moved.get(s.end, s.end)) for s in candidate.steps)
    return replace(candidate, span=Span(*(moved.get(end, end) for end in ends.tolist())), steps=tuple(steps))


def _on_screen(frames: Timeline, times: Times) -> tuple[Vectors, NDArray[np.bool_]]:
    """The latest of `frames` at each time, and whether that time is the first to get it."""
    numbers = np.maximum(np.searchsorted(frames.times, times + 0.01) - 1, 0)
    return frames.vectors[numbers], np.diff(numbers, prepend=-1) > 0


def _smoothed(times: Times, scores: Scores) -> Scores:
    near = np.clip(np.arange(len(times))[:, None] + np.arange(-4, 5), 0, len(times) - 1)
    weights = np.exp(-0.5 * ((times[near] - times[:, None]) / NEIGHBOUR_SECONDS) ** 2)
    return np.asarray(np.average(scores[near], axis=1, weights=weights))
