"""Know a file that has only grown, without reading its start again."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from zsvmr.recordings.names import read_name
from zsvmr.store.stamps import DIGEST_LENGTH, Stamp, hash_bytes

SAMPLES, SAMPLE_BYTES, HEAD_BYTES = 16, 2048, 1 << 16
MP4_HEAD_BYTES = 256
UNSURE_SECONDS = 1.0
"""The end of a file that is being written may hold half a picture."""
QUIET_SECONDS = 120.0
"""A file that has not been written to for this long is taken to be finished."""

_STREAMS = ("dhav", "h264", "hevc", "mpeg", "mpegts")
_BODIES = {"matroska": b"\x1f\x43\xb6\x75", "mov": b"moof"}
"""How the first cluster or fragment begins. What lies before it is written again when the file is closed."""


class Seal(NamedTuple):
    """A hash of samples from a file's bytes between `start` and `size`."""

    start: int
    size: int
    hash: str

    @classmethod
    def of(cls, path: Path, start: int, size: int) -> Self:
        found, last = hashlib.sha256(), max(start, size - SAMPLE_BYTES)
        with path.open("rb", buffering=0) as file:
            for place in sorted({start + (last - start) * step // SAMPLES for step in range(SAMPLES + 1)}):
                file.seek(place)
                found.update(file.read(min(SAMPLE_BYTES, size - place)))
        return cls(start, size, found.hexdigest()[:DIGEST_LENGTH])

    @classmethod
    def parse(cls, text: str) -> Self:
        start, size, found = text.split()
        return cls(int(start), int(size), found)

    def __str__(self) -> str:
        return f"{self.start} {self.size} {self.hash}"

    def holds(self, path: Path) -> bool:
        """Whether the file still begins with those bytes."""
        return self == self.of(path, self.start, self.size)


def seal_if_growable(path: Path, container: str, size: int) -> Seal | None:
    """Only a format that is written from start to end can grow."""
    if container in _STREAMS:
        return Seal.of(path, 0, size)
    if container not in _BODIES:
        return None
    with path.open("rb") as file:
        head = file.read(min(HEAD_BYTES, size))
    if container == "mov" and b"mvex" not in head:
        return None
    body = head.find(_BODIES[container])
    return Seal.of(path, len(head) if body < 0 else body, size) if body >= 0 or size > len(head) else None


def extended(fingerprint: str, path: Path, start: int, stop: int) -> str:
    """The fingerprint of a file that has gained the bytes from `start` to `stop`."""
    return hashlib.sha256((fingerprint + hash_bytes(path, start, stop)).encode()).hexdigest()[:DIGEST_LENGTH]


def is_recent(stamp: Stamp) -> bool:
    return abs(time.time() - stamp.modified / 1e9) < QUIET_SECONDS


def is_unfinished(path: Path) -> bool:
    """Whether a file that does not play yet is probably still being recorded.

    It is, if it is new and either named by a recorder, or an MP4 whose data have not been given their length.
    """
    with suppress(OSError):
        if path.is_file() and is_recent(Stamp.of(path)):
            with path.open("rb") as file:
                head = file.read(MP4_HEAD_BYTES)
            return bool(read_name(path).start) or (head[4:8] == b"ftyp" and b"\0\0\0\0mdat" in head)
    return False


def has_grown(path: Path, then: Stamp, now: Stamp, seal: str | None, was_growing: bool) -> bool:
    """Whether all that happened to a file is that more was recorded, or that the recorder closed it."""
    is_closed = was_growing and now.size == then.size and abs(now.modified - then.modified) < QUIET_SECONDS * 1e9
    return seal is not None and (now.size > then.size or is_closed) and Seal.parse(seal).holds(path)
