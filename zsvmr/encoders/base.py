"""What the rest of zsvmr needs from a frozen vision-language model."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from zsvmr.encoders.contrast import Contrast
from zsvmr.frames import Fit, Pixels
from zsvmr.moments import Vectors


class Encoder(Protocol):
    """Turns frames and text into unit vectors of one space.

    Making one is free: each tower loads on first use. Methods may be called from several threads.
    """

    @property
    def name(self) -> str:
        """The model as the user named it."""

    @property
    def identity(self) -> str:
        """Differs whenever the weights do. Vectors are stored under it. Reading it loads no model."""

    @property
    def fit(self) -> Fit:
        """The size at which frames must arrive."""

    @property
    def precision(self) -> str:
        """The arithmetic of the image tower: fp32, bf16, fp16 or int8."""

    @property
    def batch(self) -> int:
        """How many frames a call should bring to keep the device busy."""

    def encode_frames(self, frames: Sequence[Pixels]) -> Vectors: ...

    def encode_snippets(self, snippets: Sequence[Sequence[Pixels]]) -> Vectors:
        """One vector for each run of frames. A video model reads a run together; an image model averages it."""

    def encode_texts(self, texts: Sequence[str]) -> Vectors: ...

    def token_vectors(self, text: str) -> Vectors:
        """The rows of the text tower's token table for `text`, without padding or markers."""


@runtime_checkable
class Contrasting(Protocol):
    """An encoder with a text tower of its own, which can read the bank of captions."""

    def contrast(self) -> Contrast: ...
