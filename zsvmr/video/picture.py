"""Turn a decoded frame into the picture that a player shows, at the size asked for."""

import struct
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from zsvmr.frames import Fit, Pixels
from zsvmr.video.container import ratio

SCALING = Interpolation.BICUBIC | Interpolation.FULL_CHR_H_INT | Interpolation.ACCURATE_RND
UNTAGGED = 2
"""FFmpeg's value for a colour matrix that the file does not state."""
MAX_OVERHANG = 16
"""A picture to be cropped is scaled to no more than this many times the size wanted, however thin it is."""


@dataclass(frozen=True)
class Orientation:
    """How stored frames become upright: widen the pixels, then transpose, then flip."""

    pixel_aspect: Fraction = Fraction(1)
    transpose: bool = False
    hflip: bool = False
    vflip: bool = False

    @classmethod
    def of(cls, stream: av.VideoStream, frame: av.VideoFrame) -> Self:
        aspect = ratio(stream.sample_aspect_ratio, 1)
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
        return cls(aspect, True, c < 0, b < 0) if abs(b) > abs(a) else cls(aspect, False, a < 0, d < 0)

    def size(self, width: int, height: int) -> tuple[int, int]:
        """The upright size of a stored frame, in square pixels."""
        width = max(1, round(width * self.pixel_aspect))
        return (height, width) if self.transpose else (width, height)


def assumed_matrix(frame: av.VideoFrame) -> Colorspace | None:
    """Players take untagged high-definition video for BT.709, where FFmpeg would take BT.601. None leaves it be."""
    is_large = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
    is_yuv = not frame.format.is_rgb and not frame.format.has_palette
    is_video = frame.color_range != ColorRange.JPEG
    return Colorspace.ITU709 if frame.colorspace == UNTAGGED and is_large and is_yuv and is_video else None


class Painter:
    """Scales and converts in one step, and turns only the small result."""

    def __init__(self, orientation: Orientation) -> None:
        self._orientation = orientation
        self._scaler = VideoReformatter()

    def paint(self, frame: av.VideoFrame, fit: Fit) -> Pixels:
        orientation, width, height = self._orientation, fit.width, fit.height
        if fit.crop:
            across, down = orientation.size(frame.width, frame.height)
            scale = max(width / across, height / down)
            width = min(max(width, round(across * scale)), width * MAX_OVERHANG)
            height = min(max(height, round(down * scale)), height * MAX_OVERHANG)
        pixels = self._scaled(frame, *((height, width) if orientation.transpose else (width, height)))
        if orientation.transpose:
            pixels = pixels.swapaxes(0, 1)
        pixels = pixels[:: -1 if orientation.vflip else 1, :: -1 if orientation.hflip else 1]
        top, left = (height - fit.height) // 2, (width - fit.width) // 2
        return np.array(pixels[top : top + fit.height, left : left + fit.width], np.uint8, order="C")

    def _scaled(self, frame: av.VideoFrame, width: int, height: int) -> Pixels:
        """FFmpeg scales the two fields of an interlaced frame apart, so give each the full height and blend them."""
        fields = 2 if frame.interlaced_frame else 1
        scaled = self._scaler.reformat(
            frame, width, fields * height, "rgb24", assumed_matrix(frame), interpolation=SCALING, threads=1
        )
        pixels = np.asarray(scaled.to_ndarray(), np.uint8)
        return pixels if fields == 1 else ((pixels[::2].astype(np.uint16) + pixels[1::2] + 1) // 2).astype(np.uint8)
