"""Move an answer's ends from between two frames of the scan to where the picture really changes."""

from dataclasses import replace

import numpy as np

from zsvmr.language.states import find_change
from zsvmr.methods.base import Candidate
from zsvmr.methods.cells import Cells
from zsvmr.methods.second_look import on_screen
from zsvmr.moments import Footage, Span

MAYBE_CUT = 0.1
"""Where frames differ by this much, in 1 - cosine, the pictures between them are searched for a cut."""
SURE_CUT, FAINT_CUT = 9.0, 2.5
"""The detector's score for a cut: by itself, and where the frames on either side show different things."""
CLEAR_CHANGE = 4.0
"""An end without a cut is bisected if the picture changes there this many times as much as is usual."""


def settle_ends(cells: Cells, candidate: Candidate, footage: Footage, rounds: int) -> Candidate:
    """Rest each end on the nearest cut on its way out, or else bisect it `rounds` times.

    In a change of state, the picture changes most in the middle of the event, so only a sure cut moves an end.
    """
    moved, is_change = {}, any(find_change(step.text) for step in candidate.steps)
    for end, inward in (candidate.span.start, -1), (candidate.span.end, 0):
        border = int(np.searchsorted(cells.times, end)) % len(cells)
        if border and not cells.is_gap[border]:
            moved[end] = (
                _cut(cells, border, footage, inward, SURE_CUT if is_change else FAINT_CUT)
                or _bisected(cells, border, footage, rounds * (not is_change))
                or end
            )
    span = Span(*(moved.get(end, end) for end in (candidate.span.start, candidate.span.end)))
    steps = (replace(s, start=moved.get(s.start, s.start), end=moved.get(s.end, s.end)) for s in candidate.steps)
    return replace(candidate, span=span, steps=tuple(steps)) if span.length > 0 else candidate


def _cut(cells: Cells, border: int, footage: Footage, which: int, least: float) -> float | None:
    if cells.changes[border] < MAYBE_CUT:
        return None
    cuts = footage.cuts(Span(float(cells.times[border - 1]), float(cells.times[border])))
    if sure := [cut.time for cut in cuts if cut.score >= SURE_CUT]:
        return sure[which]
    best = max(cuts, key=lambda cut: cut.score, default=None)
    return best.time if best and best.score >= least and cells.cuts[border] > 0.5 else None


def _bisected(cells: Cells, border: int, footage: Footage, rounds: int) -> float | None:
    """Each new frame goes with the side that it resembles more."""
    if not rounds or (
        cells.cuts[border] < 0.5 and cells.changes[border] < CLEAR_CHANGE * np.median(cells.changes) + 1e-3
    ):
        return None
    early, late = cells.times[border - 1 : border + 1].tolist()
    towards = cells.timeline.vectors[border] - cells.timeline.vectors[border - 1]
    for _ in range(rounds):
        if len(frames := footage.look(middle := np.array([(early + late) / 2]))):
            early, late = (early, middle[0]) if on_screen(frames, middle)[0][0] @ towards > 0 else (middle[0], late)
    return float(early + late) / 2
