"""Any open_clip model as an `Encoder`."""

from collections.abc import Sequence, Sized
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from zsvmr.encoders.contrast import Contrast, bank_version
from zsvmr.encoders.towers import Towers
from zsvmr.frames import Fit, Pixels
from zsvmr.moments import Progress, Vectors, no_progress, unit
from zsvmr.notices import notify


class OpenClip:
    def __init__(self, name: str, *, device: str, precision: str, progress: Progress = no_progress) -> None:
        self.name = name
        self.towers = Towers(name, device, precision, progress)

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel to another process by name, with nothing loaded."""
        return partial(OpenClip, device=self.towers.device, precision=self.towers.precision), (self.name,)

    @property
    def identity(self) -> str:
        return self.towers.files().identity

    @property
    def fit(self) -> Fit:
        return self.towers.fit()

    @property
    def precision(self) -> str:
        return self.towers.image()[1]

    @property
    def batch(self) -> int:
        return self.towers.image()[0].batch

    def encode_frames(self, frames: Sequence[Pixels]) -> Vectors:
        return self.towers.image()[0](frames)

    def encode_snippets(self, snippets: Sequence[Sequence[Pixels]]) -> Vectors:
        return _averaged(self.encode_frames(list(chain.from_iterable(snippets))), snippets)

    def encode_texts(self, texts: Sequence[str]) -> Vectors:
        """A text that is too long for the tower is read in parts, whose vectors are averaged."""
        tokenizer, context = self.towers.tokenizer(), self.towers.context()
        parts = [self._parts(text, row) for text, row in zip(texts, tokenizer.split(texts), strict=True)]
        for text, rows in zip(texts, parts, strict=True):
            if len(rows) > 1:
                notify(
                    "query", f'"{text[:40]}..." is over the model\'s {context} tokens: reading it in {len(rows)} parts'
                )
        padded = [np.array(row + [tokenizer.padding] * (context - len(row))) for row in chain.from_iterable(parts)]
        return _averaged(self.towers.text()(padded), parts)

    def contrast(self) -> Contrast:
        return self._contrast

    @cached_property
    def _contrast(self) -> Contrast:
        def save(draft: Path) -> None:
            with draft.open("wb") as file:
                np.savez(file, **vars(Contrast.fit(self.encode_texts)))

        return self.towers.prepared(f"captions-{bank_version()}", lambda path: Contrast(**np.load(path)), save)

    def token_vectors(self, text: str) -> Vectors:
        row, markers = self.towers.tokenizer().split([text, ""])
        listing = self.towers.text_program().listing
        lookup = next(step for step in listing.steps if step["op"] == "aten.embedding.default")
        table = listing.weights[lookup["args"][0]["value"]]
        return table[[token for token in row if token not in markers]].float().numpy()

    def _parts(self, text: str, row: list[int]) -> list[list[int]]:
        """Halve the text, between words if it has any, until each part fits."""
        if len(row) <= self.towers.context():
            return [row]
        middle = len(text) // 2
        cut = max(text.rfind(" ", middle // 2, middle + 1), 0) or middle
        halves = [text[:cut], text[cut:]]
        rows = self.towers.tokenizer().split(halves)
        return self._parts(halves[0], rows[0]) + self._parts(halves[1], rows[1])


def _averaged(vectors: Vectors, groups: Sequence[Sized]) -> Vectors:
    return unit(np.add.reduceat(vectors, np.cumsum([0, *map(len, groups)])[:-1]))
