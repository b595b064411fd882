"""Query vectors: sentences, remembered so that none is encoded twice, and pictures."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from zsvmr.clock import format_time
from zsvmr.encoders.base import Encoder
from zsvmr.errors import InputError, VideoError
from zsvmr.frames import Fit, Pixels
from zsvmr.moments import Region, Vectors
from zsvmr.video import open_video

REMEMBERED, REMEMBERED_PICTURES = 2048, 64
PAST_END_SECONDS = 1.0
"""An example this little after the end of its video is the last frame."""


@dataclass(frozen=True, eq=False)
class Picture:
    """A query or an example that is a picture: `pixels`, or else a frame of `video`, or else the image file `name`.

    Without a `time`, the frame is the middle one. `region` picks a part of the picture.
    """

    name: str | Path
    pixels: Pixels | None = None
    video: Path | None = None
    time: float | None = None
    region: Region | None = None
    track: int | None = None

    def fitted(self, fit: Fit) -> Pixels:
        from PIL import Image, ImageOps, UnidentifiedImageError

        pixels = self._frame(self.video, fit) if self.pixels is None and self.video else self.pixels
        try:
            with Image.open(self.name) if pixels is None else Image.fromarray(pixels) as image:
                upright = ImageOps.exif_transpose(image).convert("RGBA")
        except UnidentifiedImageError:
            raise InputError(f"{self.name}: not a picture that can be read; use JPEG, PNG or WebP") from None
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"{self.name}: {getattr(error, 'strerror', None) or error}") from None
        if self.region:
            corner, sides = np.reshape(self.region, (2, 2)) * upright.size
            upright = upright.crop((*np.floor(corner), *np.ceil(corner + sides)))
        flat, size = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright), (fit.width, fit.height)
        return np.asarray((ImageOps.fit(flat, size) if fit.crop else flat.resize(size)).convert("RGB"))

    def _frame(self, video: Path, fit: Fit) -> Pixels:
        with open_video(video, track=self.track) as reader:
            info = reader.info
            time = info.duration / 2 if self.time is None else self.time
            if time > info.duration + PAST_END_SECONDS:
                raise InputError(f"{self.name}: the video ends at {format_time(info.duration)}")
            [frame] = reader.at([time], fit=Fit(info.width, info.height) if self.region else fit)
        if not frame:
            raise VideoError(video, f"the frame at {format_time(time)} is unreadable")
        return frame.pixels


class PictureVectors:
    """The vectors of examples. The latest are kept, so that a search with one example more encodes only that one."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._encoded = lru_cache(REMEMBERED_PICTURES)(self._encode)

    def __call__(self, pictures: Sequence[Picture]) -> Vectors | None:
        vectors = [self._encoded(each.fitted(self.encoder.fit).tobytes()) for each in pictures]
        return np.concatenate(vectors) if vectors else None

    def _encode(self, pixels: bytes) -> Vectors:
        fit = self.encoder.fit
        return self.encoder.encode_frames([np.frombuffer(pixels, np.uint8).reshape(fit.height, fit.width, 3).copy()])


class TextVectors:
    """An encoder's `encode_texts`, with the latest results kept."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._known: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            vectors = {text: self._known[text] for text in texts if text in self._known}
        if new := [text for text in dict.fromkeys(texts) if text not in vectors]:
            vectors.update(zip(new, self.encoder.encode_texts(new), strict=True))
        with self._lock:
            for text, vector in vectors.items():
                self._known[text] = vector
                self._known.move_to_end(text)
            while len(self._known) > REMEMBERED:
                self._known.popitem(last=False)
        return np.stack([vectors[text] for text in texts])
