"""Word vectors from a text file in GloVe's format: on each line, a word and its numbers."""

import codecs
import re
import threading
import unicodedata
from pathlib import Path

import numpy as np

from zsvmr.errors import InputError
from zsvmr.moments import Vectors
from zsvmr.notices import notify
from zsvmr.textfile import read_lines

_COUNTS = re.compile(r"\s*\d+\s+\d+\s*")
"""word2vec and fastText put the number of words and their width on the first line."""
_WORD_BYTES = 256


def split_words(text: str) -> list[str]:
    """The words that are looked up for a text."""
    return re.findall(r"\w+", unicodedata.normalize("NFC", text))


class Glove:
    """Call it with a text to get one row a word. A word that the file lacks gets zeros.

    The usual file takes 1 GB and has the common words first. So it is read only as far as the rarest word asked for,
    only the place of each line is kept, and a line's numbers are parsed when its word is used.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        lines = (line for line in read_lines(path) if line.strip() and not _COUNTS.fullmatch(line))
        first = next(lines, "").encode()
        self.width = max(len(first.split()) - 1, 1)
        if self._numbers(first) is None:
            raise InputError(f"{path}: not a GloVe text file; it must begin with a word and its numbers")
        self._places: dict[bytes, int] = {}
        self._vectors: dict[bytes, Vectors] = {}
        self._read_to = 0
        self._lock = threading.Lock()
        if not self._has(first.split()[0]):  # Words are looked up by their bytes.
            raise InputError(f"{path}: not UTF-8 text; save it again as UTF-8")

    def __call__(self, text: str) -> Vectors:
        words = split_words(text)
        rows = np.zeros((len(words), self.width), np.float32)
        with self._lock:
            for row, word in zip(rows, words, strict=True):
                if key := next(filter(self._has, (word.lower().encode(), word.encode())), None):
                    row[:] = self._vector(key)
        if words and not rows.any():
            notify("query", f"has none of the words of {text[:60]!r}", self.path)
        return rows

    def _has(self, word: bytes) -> bool:
        if word not in self._places:
            with self.path.open("rb") as file:
                file.seek(self._read_to)
                for line in file:
                    for head in line[:_WORD_BYTES].removeprefix(codecs.BOM_UTF8).split(None, 1)[:1]:
                        self._places.setdefault(head, self._read_to)
                    self._read_to += len(line)
                    if word in self._places:
                        break
        return word in self._places

    def _vector(self, word: bytes) -> Vectors:
        if word not in self._vectors:
            with self.path.open("rb") as file:
                file.seek(self._places[word])
                vector = self._numbers(file.readline())
            if vector is None:
                raise InputError(f"{self.path}: the line of {word.decode()!r} does not hold {self.width} numbers")
            self._vectors[word] = vector
        return self._vectors[word]

    def _numbers(self, line: bytes) -> Vectors | None:
        try:
            vector = np.array(line.split()[1:], np.float32)
        except ValueError:
            return None
        return vector if len(vector) == self.width and np.isfinite(vector).all() else None
