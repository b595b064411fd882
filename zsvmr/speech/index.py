"""Transcripts as arrays, in which one video or a whole library is searched by the same code."""

import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from zsvmr.moments import Vectors
from zsvmr.speech.terms import FORM_BITS, plain_words, term
from zsvmr.transcript import Sentence

WIDTH = 384
MOST_SENTENCES, LONGEST_PASSAGE = 6, 32.0
"""The limits of a passage that is scored as a whole, the second in seconds."""
BREAK = 10.0
"""Seconds of silence that no passage or quotation runs across."""

ROW = np.dtype(
    [
        ("start", "<f8"),
        ("end", "<f8"),
        ("terms", "<u4"),
        ("opens", "?"),
        ("vectors", "i1", (2, WIDTH)),
        ("lengths", "<f4", (MOST_SENTENCES,)),
    ]
)
"""A sentence: its times, how many terms it has, whether it follows a break, and the vectors of it alone and of it with
the next. A longer passage stands for the sum of its pairs. `lengths` holds the length of the vector of the passage of
1, 2, ... sentences that starts here, or 0 where there is none."""
TERM = np.dtype("<u8")
LEVELS = 400
"""Steps of a vector's entry for each unit. No entry of a unit vector of this width comes near 127 of them."""


@dataclass(frozen=True, eq=False)
class SpeechIndex:
    """Sentences by track, and then in order of time. Their words are unpacked only for a video that is visited."""

    rows: NDArray[np.void]
    terms: NDArray[np.uint64]
    unpack: Callable[[], list[Sentence]]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return self.unpack()

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """The sentence of each term."""
        return np.repeat(np.arange(len(self)), self.rows["terms"])

    @cached_property
    def stems(self) -> NDArray[np.uint32]:
        return (self.terms >> FORM_BITS).astype(np.uint32)

    @classmethod
    def of(cls, sentences: Sequence[Sentence], embed: Callable[[Sequence[str]], Vectors]) -> Self:
        rows, texts = np.zeros(len(sentences), ROW), [each.text for each in sentences]
        terms = [[term(word) for each in sentence.words for word in plain_words(each.text)] for sentence in sentences]
        if sentences:
            rows["start"], rows["end"] = np.transpose([(each.start, each.end) for each in sentences])
            rows["terms"] = list(map(len, terms))
            rows["opens"] = [True, *(a.track != b.track or b.start - a.end > BREAK for a, b in pairwise(sentences))]
            for column, some in enumerate((texts, list(map(" ".join, pairwise(texts))))):
                if some:
                    rows["vectors"][: len(some), column] = np.clip(np.rint(embed(some) * LEVELS), -127, 127)
            _measure_passages(rows)
        return cls(rows, np.array([each for some in terms for each in some], TERM), lambda: list(sentences))

    @classmethod
    def joined(cls, parts: Sequence[tuple["SpeechIndex", float]]) -> Self:
        """Several in a row, each moved later by its number of seconds."""
        rows = np.concatenate([np.empty(0, ROW), *(part.rows for part, _ in parts)])
        shifts = np.repeat([shift for _, shift in parts], np.array([len(part) for part, _ in parts], int))
        rows["start"] += shifts
        rows["end"] += shifts
        terms = np.concatenate([np.empty(0, TERM), *(part.terms for part, _ in parts)])
        return cls(rows, terms, lambda: [each.later(shift) for part, shift in parts for each in part.unpack()])

    def to_bytes(self) -> tuple[bytes, bytes, bytes]:
        words = json.dumps([[each.words, each.track] for each in self.sentences])
        return self.rows.tobytes(), self.terms.tobytes(), zlib.compress(words.encode())

    @classmethod
    def from_bytes(cls, rows: bytes, terms: bytes, words: bytes) -> Self:
        return cls(
            np.frombuffer(rows, ROW),
            np.frombuffer(terms, TERM),
            lambda: [Sentence.of(*each) for each in json.loads(zlib.decompress(words))],
        )


def _measure_passages(rows: NDArray[np.void]) -> None:
    vectors, runs = rows["vectors"].astype(np.float32), np.cumsum(rows["opens"])
    rows["lengths"][:, 0] = np.linalg.norm(vectors[:, 0], axis=1)
    total = np.zeros_like(vectors[:, 1])
    for more in range(1, min(MOST_SENTENCES, len(rows))):
        total = total[: len(rows) - more] + vectors[more - 1 : -1, 1]
        fits = (runs[more:] == runs[:-more]) & (rows["end"][more:] - rows["start"][:-more] <= LONGEST_PASSAGE)
        rows["lengths"][:-more, more] = fits * np.linalg.norm(total, axis=1)


NO_SPEECH = SpeechIndex(np.empty(0, ROW), np.empty(0, TERM), list)
