"""Any movement, with no sentence: from a grid of changes to the stretches in which something moves."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from zsvmr.methods.base import Candidate
from zsvmr.moments import Activity, Region, Scores, Span, Times

Grids = NDArray[np.bool_]

PAUSE = 6.0
"""Movement that stops for no longer than this is one moment."""
CHUNK = 120.0
"""A clock is looked for in stretches of about this many seconds."""
TEXT_ROWS = 4
"""A line of text is no higher than this many cells."""
BEAT, LEAST_BEATS, STEADY = 2.0, 3, 0.8
"""A clock's seconds change in at least this share of all stretches of `BEAT` seconds, and in this many."""
NEXT = 1.25
"""A change no higher than a line of text counts only with another in the same rows within this many seconds."""


def find_movement(activity: Activity, covered: list[Span], region: Region | None) -> list[Candidate]:
    """In order of time. `covered` is where there is footage. A score is seconds of movement, weighed by area."""
    found = []
    for stretch in covered:
        times, amounts = amount_of_movement(activity, stretch, region)
        for moment in np.split(np.arange(len(times)), np.flatnonzero(np.diff(times) > PAUSE + Activity.GAP) + 1):
            if len(moment):
                start = max(stretch.start, float(times[moment[0]]) - Activity.GAP)
                span = Span(start, min(stretch.end, max(float(times[moment[-1]]), start + Activity.GAP)))
                found.append(Candidate(span, float(np.sqrt(amounts[moment]).sum() * Activity.GAP), source="motion"))
    return found


def amount_of_movement(activity: Activity, stretch: Span, region: Region | None = None) -> tuple[Times, Scores]:
    """The times in `stretch` at which something moves, and the share of the region that does."""
    wanted = _cells_of(region or (0, 0, 1, 1))
    times, amounts = [np.empty(0)], [np.empty(0)]
    for chunk in _chunks(stretch):
        wider = Span(max(stretch.start, chunk.start - NEXT), min(stretch.end, chunk.end + NEXT))
        if len((some := activity.within(wider)).times):
            grids = _without_blips(some.times, _without_clocks(some.times, some.grids(), wider))
            amount = (grids & wanted).sum(axis=(1, 2)) / wanted.sum()
            kept = (amount > 0) & (chunk.start <= some.times) & (some.times < chunk.end)
            times.append(some.times[kept])
            amounts.append(amount[kept])
    return np.concatenate(times), np.concatenate(amounts)


def _chunks(stretch: Span) -> Iterator[Span]:
    edges = np.linspace(stretch.start, stretch.end, max(1, round(stretch.length / CHUNK)) + 1).tolist()
    return map(Span, edges[:-1], edges[1:])


def _cells_of(region: Region) -> Grids:
    """Those whose middle lies in it, or else the one that holds its middle."""
    left, top, width, height = region
    rows = np.abs((np.arange(Activity.ROWS) + 0.5) / Activity.ROWS - (top + height / 2))
    columns = np.abs((np.arange(Activity.COLUMNS) + 0.5) / Activity.COLUMNS - (left + width / 2))
    return np.outer(rows <= max(height / 2, rows.min()), columns <= max(width / 2, columns.min()))


def _without_clocks(times: Times, grids: Grids, stretch: Span) -> Grids:
    """A burnt-in clock is a few cells in a line that change all the time. Its other digits lie in the same rows.

    So those rows are left out, as far as a date and a time may reach.
    """
    beats = ((times - stretch.start) // BEAT).astype(int)
    in_beats = np.logical_or.reduceat(grids, np.flatnonzero(np.diff(beats, prepend=-1))).sum(axis=0)
    ticking = in_beats >= max(LEAST_BEATS, STEADY * (stretch.length // BEAT))
    rows = np.flatnonzero(ticking.any(axis=1))
    for line in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
        if 0 < len(line) <= TEXT_ROWS:
            columns = np.flatnonzero(ticking[line].any(axis=0))
            band = slice(max(0, line[0] - 1), line[-1] + 2)
            grids[:, band, max(0, columns[0] - Activity.COLUMNS // 2) : columns[-1] + Activity.COLUMNS // 8] = False
    return grids


def _without_blips(times: Times, grids: Grids) -> Grids:
    """A minute's digit, a speck or a fault in the coding changes a few cells once. What moves changes others soon.

    They may be far along the same rows, unless both changes are single cells. A change higher than text needs no other.
    """
    in_patch = grids & (_near(grids, 1, 1) > 1)
    patch_rows = np.asarray(in_patch.any(axis=2))
    beside, along = _near(grids, 2, 2) > 0, _near(patch_rows[..., None], 1, 0) > 0
    lasting = grids & (_near(patch_rows[..., None], TEXT_ROWS // 2, 0) > TEXT_ROWS).any(axis=1, keepdims=True)
    for step in (1, 2):
        is_soon = (times[step:] - times[:-step] <= NEXT)[:, None, None]
        for one, other in permutations([slice(step, None), slice(None, -step)]):
            lasting[one] |= is_soon & ((grids[one] & beside[other]) | (in_patch[one] & along[other]))
    return np.asarray(lasting)


def _near(grids: Grids, rows: int, columns: int) -> NDArray[np.uint8]:
    """For each cell, how many are active within so many rows and columns of it."""
    padded = np.pad(grids, [(0, 0), (rows, rows), (columns, columns)]).view(np.uint8)
    height, width = grids.shape[1:]
    across = sum(padded[:, :, shift : shift + width] for shift in range(2 * columns + 1))
    return np.asarray(sum(np.asarray(across)[:, shift : shift + height] for shift in range(2 * rows + 1)), np.uint8)
