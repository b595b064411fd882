"""Tell frames in which only noise, daylight or a burnt-in clock has changed from those in which something happened."""

import numpy as np
from numpy.typing import NDArray

from zsvmr.frames import Pixels

Planes = NDArray[np.float32]
Mask = NDArray[np.bool_]

PATCH = 3
"""The side, in pixels, of the smallest change that counts in full. A faint one is looked for in patches of patches."""
NOISE_PERCENTILE, DEVIATIONS = 75, 7.5
"""A patch has changed if it moved this many times as far as most patches did."""
FINE_LIMITS, COARSE_LIMITS = (6.0, 16.0), (3.0, 8.0)
"""The least and the most that this comes to, in levels out of 255. So a busy picture does not pass for a noisy one."""
LIGHT_LIMIT = 5.0
"""How far the light may drift, in levels."""
CLOCK_MARGIN, CLOCK_HEIGHT, CLOCK_WIDTH = 0.16, 0.1, 0.1
"""Shares of the picture: a clock lies this near the top or bottom, and its running digits are no larger than this."""
TICKS = 3
"""Digits are those that change at this many samples in a row. Whoever passes changes a place twice."""
DIGIT = 0.03
"""The share of the picture's width within which the next digit lies."""
_TO_PLANES = np.array([[0.3, 0.59, 0.11], [0.5, -0.42, -0.08], [-0.17, -0.33, 0.5]], np.float32)


class Stillness:
    """Follows one run of frames at the encoder's size.

    A frame is compared with the last one that was not still, so that a slow change adds up.
    """

    def __init__(self) -> None:
        self._reference = self._previous = np.empty((3, 0, 0), np.float32)
        self._ticks: NDArray[np.int8] = np.empty((0, 0), np.int8)

    def is_still(self, pixels: Pixels) -> bool:
        frame = (_TO_PLANES @ pixels.reshape(-1, 3).T.astype(np.float32)).reshape(3, *pixels.shape[:2])
        if frame.shape != self._reference.shape:
            self._reference = self._previous = frame
            self._ticks = np.zeros(frame.shape[1:], np.int8)
            return False
        changed = _changes(self._reference, frame)
        if self._ticks.any() or changed.any():
            self._note_ticks(changed if self._previous is self._reference else _changes(self._previous, frame))
        self._previous = frame
        if changed.any() and (changed & ~self._clock()).any():
            self._reference = frame
            return False
        return True

    def _note_ticks(self, changed: Mask) -> None:
        """A place gains a tick when it changes and loses one when it does not, so a clock that stops is soon none."""
        margin = round(CLOCK_MARGIN * len(changed))
        for band in slice(margin), slice(len(changed) - margin, None):
            ticking = _widened(changed[band], PATCH // 2, PATCH)
            self._ticks[band] = np.clip(self._ticks[band] + np.where(ticking, 1, -1), 0, TICKS + 1)

    def _clock(self) -> Mask:
        clock = self._ticks >= TICKS
        height, width = clock.shape
        for half in np.array_split(clock, 2):
            if half.any(axis=1).sum() > CLOCK_HEIGHT * height or half.any(axis=0).sum() > CLOCK_WIDTH * width:
                half[:] = False
        return _widened(clock, PATCH, round(DIGIT * width)) if clock.any() else clock


def _changes(before: Planes, after: Planes) -> Mask:
    """Noise has either sign and cancels within a patch, while an object moves its pixels one way."""
    fine = _patch_means(after - before, 1)
    drift = np.median(_sample(fine), axis=1)
    if np.abs(drift).max() > LIGHT_LIMIT:
        return np.ones(after.shape[1:], bool)
    changed = np.zeros(after.shape[1:], bool)
    for means, limits in (fine, FINE_LIMITS), (_patch_means(fine, PATCH), COARSE_LIMITS):
        noise = np.percentile(np.abs(_sample(means) - drift[:, None]), NOISE_PERCENTILE, axis=1)
        limit = np.clip(DEVIATIONS * noise, *limits)
        # Black and white do not drift with the rest, so any change between none and the drift is light.
        low, high = np.array([np.minimum(drift, 0) - limit, np.maximum(drift, 0) + limit], np.float32)[..., None, None]
        found = ((means < low) | (means > high)).any(axis=0)
        top, left = np.subtract(changed.shape, found.shape) // 2
        changed[top : top + len(found), left : left + found.shape[1]] |= found
    return changed


def _patch_means(planes: Planes, step: int) -> Planes:
    """Of `PATCH` values each way, `step` apart."""
    for _ in range(2):
        if (count := planes.shape[1] - step * (PATCH - 1)) > 0:
            total = planes[:, :count].copy("K")
            for shift in range(step, step * PATCH, step):
                total += planes[:, shift : shift + count]
            planes = np.divide(total, PATCH, out=total)
        planes = planes.swapaxes(1, 2)
    return planes


def _sample(planes: Planes) -> Planes:
    return planes[:, :: 2 * PATCH + 1, :: 2 * PATCH + 1].reshape(len(planes), -1)


def _widened(mask: Mask, down: int, across: int) -> Mask:
    for reach in down, across:
        mask = mask.copy("K")
        for _ in range(reach):
            mask[1:] |= mask[:-1]
            mask[:-1] |= mask[1:]
        mask = mask.T
    return mask
