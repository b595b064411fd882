"""A closer view: the part of the picture around whatever is moving."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from zsvmr.frames import Fit, Frame, Pixels
from zsvmr.video.reader import Reader

LEAST_SHARE, SPREADS = 0.5, 4.5
"""The view is as wide as this many deviations of the movement, and at least that share of the shorter side."""
DETAIL = 4 / 3
"""The picture's shorter side is read at this many times the size of the view."""
LATER_SECONDS = 0.4
"""Movement is the difference from the frame this much later."""
BLOCK = 12
"""Pixels over which the difference is averaged, so that noise and fine texture count for little."""
FLOOR = 1e-3
"""The weight of a block in which nothing moves."""


def settings() -> dict[str, float]:
    """All that decides a view's pixels. Stored vectors are kept under it."""
    return {
        "least": LEAST_SHARE,
        "spreads": SPREADS,
        "detail": DETAIL,
        "later": LATER_SECONDS,
        "block": BLOCK,
        "floor": FLOOR,
    }


def zoomed(reader: Reader, times: Sequence[float], fit: Fit) -> Iterator[Frame | None]:
    """For each of the rising `times`, a view of size `fit` that is not stretched, or None if it is unreadable."""
    width, height = reader.info.width, reader.info.height
    scale = max(fit.width / width, fit.height / height) * DETAIL
    wanted = sorted({time + delay for time in times for delay in (0, LATER_SECONDS)})
    frames = dict(zip(wanted, reader.at(wanted, fit=Fit(round(width * scale), round(height * scale))), strict=True))
    for time in times:
        frame, later = frames[time], frames[time + LATER_SECONDS]
        yield frame and Frame(frame.time, around_movement(frame.pixels, (later or frame).pixels, fit))


def around_movement(pixels: Pixels, later: Pixels, fit: Fit) -> Pixels:
    """The part of `pixels` where `later` differs, or their middle if it hardly does, scaled to `fit`."""
    rows, columns = (side // BLOCK for side in pixels.shape[:2])
    change = np.abs(pixels.astype(np.int16) - later)[: rows * BLOCK, : columns * BLOCK]
    energy = change.reshape(rows, BLOCK, columns, BLOCK * 3).mean(axis=(1, 3)) ** 2 + FLOOR
    centres, spreads = [], []
    for weights in energy.sum(1), energy.sum(0):
        places = (np.arange(len(weights)) + 0.5) * BLOCK
        centres.append(np.average(places, weights=weights))
        spreads.append(np.sqrt(np.average((places - centres[-1]) ** 2, weights=weights)))
    whole, wanted = np.array(pixels.shape[:2]), np.array([fit.height, fit.width])
    largest = (whole / wanted).min()
    sides = (wanted * np.clip((SPREADS * np.array(spreads) / wanted).max(), LEAST_SHARE * largest, largest)).astype(int)
    top, left = np.clip(centres - sides / 2, 0, whole - sides).astype(int)
    view = Image.fromarray(pixels[top : top + sides[0], left : left + sides[1]])
    return np.asarray(view.resize((fit.width, fit.height), Image.Resampling.BICUBIC))
