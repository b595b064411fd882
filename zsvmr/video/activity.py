"""Where in the picture something changes, on a coarse grid. Noise and changes of light are left out."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from zsvmr.frames import Fit, Pixels
from zsvmr.moments import Activity, Span
from zsvmr.video.reader import Reader

SPOTS = 2
"""A cell is this many spots wide and high, and is active if any of them changes."""
SPOT_PIXELS = 2
FLOOR, DEVIATIONS = 5.0, 7.0
"""A spot must change by this many levels out of 255, and by this many times the picture's noise."""
TAIL, TAIL_LIMIT = 3.5, 12.0
"""Coding makes noise patchy. So also by this many times what the busiest tenth does, up to this limit."""
MEMORY_SECONDS = 3.0
"""A change is measured from the picture of about this long ago, so that slow movement adds up and daylight does not."""
MAX_LIGHT = 4.0
"""The most that a change of light or exposure is taken to scale the picture by."""

Spots = NDArray[np.float32]


def settings() -> dict[str, float]:
    """All that decides the grid's values. They are stored under it."""
    sizes = {"rows": Activity.ROWS, "columns": Activity.COLUMNS, "spots": SPOTS, "pixels": SPOT_PIXELS}
    limits = {"floor": FLOOR, "deviations": DEVIATIONS, "tail": TAIL, "tail_limit": TAIL_LIMIT}
    return sizes | limits | {"gap": Activity.GAP, "memory": MEMORY_SECONDS}


def measure(reader: Reader, span: Span) -> Activity:
    changes = [(time, cells) for time, cells in _changes(reader, span) if time >= span.start and cells.any()]
    packed = np.array([np.packbits(cells) for _, cells in changes], np.uint8).reshape(-1, Activity.BYTES)
    return Activity(np.array([time for time, _ in changes]), packed)


def _changes(reader: Reader, span: Span) -> Iterator[tuple[float, NDArray[np.bool_]]]:
    side = SPOTS * SPOT_PIXELS
    fit, lead_in = Fit(Activity.COLUMNS * side, Activity.ROWS * side), Span(max(0, span.start - 1), span.end)
    usual: Spots | None = None
    for frame in reader.scan(lead_in, gap=Activity.GAP, fit=fit, exact=True):
        spots = _spots(frame.pixels)
        if usual is None:
            usual = spots
            continue
        usual = _relit(usual, spots)
        change = np.abs(spots - usual).max(axis=2)
        quiet, loud = np.percentile(change, [30, 90])
        changed = change > max(FLOOR, DEVIATIONS * quiet, min(TAIL * loud, TAIL_LIMIT))
        cells = changed.reshape(Activity.ROWS, SPOTS, Activity.COLUMNS, SPOTS).any(axis=(1, 3))
        yield frame.time, cells
        usual += (spots - usual) * np.where(_around(changed), 1, Activity.GAP / MEMORY_SECONDS)[..., None]


def _spots(pixels: Pixels) -> Spots:
    """Brightness, and two differences of colour at half weight, since their noise is coarser."""
    mixing = np.array([[0.3, 0.25, -0.08], [0.59, -0.21, -0.17], [0.11, -0.04, 0.25]], np.float32)
    rows, columns = (side // SPOT_PIXELS for side in pixels.shape[:2])
    means = pixels.reshape(rows, SPOT_PIXELS, columns, SPOT_PIXELS, 3).mean(axis=(1, 3), dtype=np.float32)
    return np.asarray(means @ mixing, np.float32)


def _relit(usual: Spots, spots: Spots) -> Spots:
    """The usual picture in the new one's light. Medians keep whatever moves out of the estimate."""
    old, new = usual[..., 0], spots[..., 0]
    is_dark = old <= np.median(old)
    gain = 1.0
    if not is_dark.all() and (contrast := np.median(old[~is_dark]) - np.median(old[is_dark])) > 4 * FLOOR:
        change = np.median((new - old)[~is_dark]) - np.median((new - old)[is_dark])
        gain = float(np.clip(1 + change / contrast, 1 / MAX_LIGHT, MAX_LIGHT))
    relit = usual * gain + np.median(spots - usual * gain, axis=(0, 1))
    relit[..., 0] = relit[..., 0].clip(0, 255)
    return np.asarray(relit, np.float32)


def _around(changed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    padded = np.pad(changed, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    return rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]
