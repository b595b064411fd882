"""Pack files: vectors at one byte a component, in rows that are only ever appended.

A model's vectors have a few large components, which would leave the others few of the 255 levels. So each block of
components is first turned by a Hadamard matrix, which spreads them evenly and changes no cosine. A row is those levels,
and then the float32 that scales them to length one.
"""

import math
import mmap
import os
import uuid
import zlib
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from zsvmr.moments import Times, Vectors

Rows = NDArray[Any]

ROW_TYPES: dict[str, np.dtype[Any]] = {".i8": np.dtype("i1"), ".f32": np.dtype("<f4")}
"""By a pack's suffix. Format 1 wrote the second."""
TIME_TYPE, SCALE_TYPE = np.dtype("<f8"), np.dtype("<f4")
PART_COLUMNS = "CAST(coalesce(first_row, 0) AS INTEGER), CAST(coalesce(times, '') AS BLOB)"
"""What `Part.of` takes from the table of scans, whatever damage has left there."""
LEVELS, BLOCK = 127, 64
DEVIATIONS = 6
"""No cosine is taken to be off by more than this many times the usual error."""
CHUNK_BYTES, HELD_BYTES = 4 << 20, 64 << 20
"""What one thread scores at a time, and how much is read before its pages are let go."""
_MAPPED_AT_ONCE = 1 << 19
"""About what Linux maps around a page that is touched."""
_NEGATIVE = bytes(range(128, 256))
THREADS = min(8, os.cpu_count() or 1)
PASSES_TO_STAY = 6
"""A pack that is scored more often than one sentence needs stays in the process's memory, which is faster."""


class Part(NamedTuple):
    """Some frames, whose vectors are `length` rows of a pack.

    `clock` holds their times. One is negated if its frame is still, and has the row of the frame before.
    """

    first_row: int
    length: int
    clock: bytes

    @classmethod
    def of(cls, first_row: int, clock: bytes) -> Self:
        signs = clock[TIME_TYPE.itemsize - 1 :: TIME_TYPE.itemsize]
        return cls(first_row, len(signs.translate(None, _NEGATIVE)), clock)

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + self.length)

    def between(self, start: float, end: float) -> "Part":
        times, places = read_clock(self.clock)
        first, stop = np.searchsorted(times, [start, end])
        row = self.first_row + int(places[first]) if first < stop else 0
        return Part.of(row, _clock(times[first:stop], np.diff(places[first:stop], prepend=-1) > 0))


def read_clock(clock: bytes) -> tuple[Times, NDArray[np.intp]]:
    """Each frame's time, and its row, counted from the first."""
    signed = np.frombuffer(clock, TIME_TYPE, len(clock) // TIME_TYPE.itemsize)
    return np.abs(signed), np.cumsum(~np.signbit(signed)) - 1


def _clock(times: Times, is_new: NDArray[np.bool_]) -> bytes:
    return np.copysign(times, np.where(is_new, 1, -1)).astype(TIME_TYPE).tobytes()


def compact_row_bytes(width: int) -> int:
    return width + SCALE_TYPE.itemsize


def new_pack_name() -> str:
    return f"zsvmr-{uuid.uuid4().hex}.i8"


def as_rows(times: Times, vectors: Vectors, pack: Path) -> tuple[bytes, Rows]:
    """A clock and the rows that go with it, for the file `pack`."""
    is_new = np.append(True, (vectors[1:] != vectors[:-1]).any(axis=1))
    kind, fresh = ROW_TYPES[pack.suffix], vectors if is_new.all() else vectors[is_new]
    return _clock(times, is_new), _packed(fresh) if kind == np.int8 else fresh.astype(kind)


def append_rows(path: Path, rows: Rows) -> int:
    """Write rows after the last whole one, and return the number of the first. Hold the catalogue's write lock."""
    row_bytes = rows.shape[1] * rows.itemsize
    with open(os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "r+b") as file:
        first_row = file.seek(0, os.SEEK_END) // row_bytes
        file.seek(first_row * row_bytes)
        file.write(rows.tobytes())
    return int(first_row)


def checksum(clock: bytes, rows: Rows) -> int:
    return zlib.crc32(np.ascontiguousarray(rows).data if len(rows) else b"", zlib.crc32(clock))


class Pack:
    """A pack as it is now, memory-mapped. Threads may share one."""

    def __init__(self, path: Path, width: int) -> None:
        kind = ROW_TYPES[path.suffix]
        self.path, self.is_compact = path, kind == np.int8
        self.row_bytes = compact_row_bytes(width) if self.is_compact else width * kind.itemsize
        self._map: mmap.mmap | None = None
        self._passes = self._bytes_read = 0
        if count := path.stat().st_size // self.row_bytes if path.exists() else 0:
            with path.open("rb") as file:
                self._map = mmap.mmap(file.fileno(), count * self.row_bytes, access=mmap.ACCESS_READ)
        self.rows: Rows = np.frombuffer(self._map or b"", kind).reshape(count, self.row_bytes // kind.itemsize)

    def checksum(self, part: Part) -> int:
        self._count(part.length)
        return checksum(part.clock, self.rows[part.rows])

    def frames(self, parts: Sequence[Part]) -> tuple[Times, Vectors]:
        """A still frame has the vector of the frame before, to the last bit."""
        times, places = read_clock(b"".join(part.clock for part in parts))
        vectors = self._unpacked(np.concatenate([self.rows[:0], *(self.rows[part.rows] for part in parts)]))
        self._count(len(vectors))
        return times, vectors if len(vectors) == len(times) else vectors[places]

    def vectors(self, numbers: NDArray[np.intp]) -> Vectors:
        step, rows = HELD_BYTES // _MAPPED_AT_ONCE, [self.rows[:0]]
        for first in range(0, len(numbers), step):
            rows.append(self.rows[numbers[first : first + step]])
            self._let_go()
        return self._unpacked(np.concatenate(rows))

    def cosines(self, runs: Iterable[slice], vector: Vectors) -> tuple[NDArray[np.float32], float]:
        """Of the rows in `runs`, to `vector`; and how far they may be from those of the rows' vectors."""
        import numkong

        query, length = _packed(vector[None]), float(np.linalg.norm(vector))
        wanted, factor = _split(query)
        step = CHUNK_BYTES // self.row_bytes
        chunks = [slice(at, min(at + step, run.stop)) for run in runs for at in range(run.start, run.stop, step)]
        ends = np.cumsum([chunk.stop - chunk.start for chunk in chunks])
        scores = np.empty(ends[-1], np.float32)

        def score(first: int) -> None:
            for chunk, end in zip(chunks[first::THREADS], ends[first::THREADS], strict=True):
                rows = self.rows[chunk]
                if self.is_compact:
                    levels, scales = _split(rows)
                    sums = np.asarray(numkong.cdist(levels, wanted, metric="dot", out_dtype="float32")).ravel()
                    scores[end - len(rows) : end] = sums * scales * (length * factor)
                else:
                    scores[end - len(rows) : end] = rows @ vector
                self._count(len(rows))

        self._passes += 1
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(score, range(min(THREADS, len(chunks)))))
        missed = float(np.linalg.norm(length * _directions(query) - vector))
        return scores, self.is_compact * missed * min(1, DEVIATIONS / math.sqrt(len(vector)))

    def _unpacked(self, rows: Rows) -> Vectors:
        return _directions(rows) if self.is_compact else rows

    def _count(self, rows: int) -> None:
        self._bytes_read += rows * self.row_bytes
        if self._bytes_read >= HELD_BYTES:
            self._let_go()

    def _let_go(self) -> None:
        """The pages stay in the system's cache, and no longer count as the process's."""
        self._bytes_read = 0
        if self._map and self._passes <= PASSES_TO_STAY and hasattr(mmap, "MADV_DONTNEED"):
            self._map.madvise(mmap.MADV_DONTNEED)


def _packed(vectors: Vectors) -> Rows:
    turned = _turned(vectors)
    turned *= LEVELS / np.maximum(np.abs(turned).max(axis=1, keepdims=True), 1e-12)
    np.rint(turned, out=turned)
    scales = (np.maximum(np.einsum("ij,ij->i", turned, turned), 1) ** -0.5).astype(SCALE_TYPE)
    return np.hstack([turned.astype(np.int8), scales[:, None].view(np.int8)])


def _split(rows: Rows) -> tuple[Rows, Vectors]:
    """Their levels, and their scales."""
    return rows[:, : -SCALE_TYPE.itemsize], rows[:, -SCALE_TYPE.itemsize :].view(SCALE_TYPE)[:, 0]


def _directions(rows: Rows) -> Vectors:
    """The turn adds whole numbers, so a row gives the same vector whatever is read beside it."""
    levels, scales = _split(rows)
    turned = _turned(levels)
    turned *= scales[:, None] / math.sqrt(math.gcd(levels.shape[1], BLOCK))
    return turned


def _turned(rows: Rows) -> Vectors:
    """Turning twice gives the rows again, scaled."""
    size = math.gcd(rows.shape[1], BLOCK)
    return np.asarray(rows.astype(np.float32, copy=False).reshape(-1, size) @ _hadamard(size)).reshape(rows.shape)


@cache
def _hadamard(size: int) -> Vectors:
    """Sylvester's, for a power of two."""
    return np.kron(np.array([[1, 1], [1, -1]], np.float32), _hadamard(size // 2)) if size > 1 else np.ones((1, 1), "f4")
