"""A closer view: the part of the picture around whatever is moving."""

from collections.abc import Iterator, Sequence

import numpy as np

from zsvmr.frames import Fit, Frame, Pixels
from zsvmr.video.reader import Reader

SHARE = 0.75
"""How much of the picture's shorter side the view takes in."""
LATER_SECONDS = 0.4
"""Movement is the difference from the frame this much later."""
BLOCK = 12
"""Pixels over which the difference is averaged, so that noise and fine texture count for little."""
FLOOR = 1e-3
"""The weight of a block in which nothing moves."""


def settings() -> dict[str, float]:
    """All that decides a view's pixels. Stored vectors are kept under it."""
    return {"share": SHARE, "later": LATER_SECONDS, "block": BLOCK, "floor": FLOOR}


def zoomed(reader: Reader, times: Sequence[float], fit: Fit) -> Iterator[Frame | None]:
    """For each of the rising `times`, a view of size `fit` that is not stretched, or None if it is unreadable."""
    width, height = reader.info.width, reader.info.height
    scale = max(fit.width / width, fit.height / height) / SHARE
    wanted = sorted({time + delay for time in times for delay in (0, LATER_SECONDS)})
    frames = dict(zip(wanted, reader.at(wanted, fit=Fit(round(width * scale), round(height * scale))), strict=True))
    for time in times:
        frame, later = frames[time], frames[time + LATER_SECONDS]
        yield frame and Frame(frame.time, around_movement(frame.pixels, (later or frame).pixels, fit))


def around_movement(pixels: Pixels, later: Pixels, fit: Fit) -> Pixels:
    """Cut `fit` out of `pixels`, centred on where `later` differs, or on the middle if it hardly does."""
    rows, columns = (side // BLOCK for side in pixels.shape[:2])
    change = np.abs(pixels.astype(np.int16) - later)[: rows * BLOCK, : columns * BLOCK]
    energy = change.reshape(rows, BLOCK, columns, BLOCK * 3).mean(axis=(1, 3)) ** 2 + FLOOR
    corner = []
    for weights, whole, side in zip(
        (energy.sum(1), energy.sum(0)), pixels.shape, (fit.height, fit.width), strict=False
    ):
        centre = np.average((np.arange(len(weights)) + 0.5) * BLOCK, weights=weights)
        corner.append(int(np.clip(centre - side / 2, 0, whole - side)))
    top, left = corner
    return pixels[top : top + fit.height, left : left + fit.width]
