"""Tell cheaply that a file has not changed, and by its content whether it has."""

import ctypes
import hashlib
import os
import sys
import time
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from zsvmr.errors import VideoError

COARSE_TICK, FINE_TICK = 2.0, 0.02
"""The seconds within which a file system may give two writes one time: FAT and its like, and the others."""
DIGEST_LENGTH = 32
BLOCK_BYTES = 1 << 18

_KERNEL32: Any = None
if sys.platform == "win32":
    _KERNEL32 = ctypes.WinDLL("kernel32")
    _KERNEL32.CreateFileW.restype = ctypes.c_void_p
_READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _FILE_BASIC_INFO = 0x80, 0x7, 3, 0
_TICKS_BEFORE_1970 = 116_444_736_000_000_000
"""Windows counts steps of 100 ns from 1601."""


class Stamp(NamedTuple):
    """The change time is in it because tools that restore a file's date cannot restore that.

    It also moves when only a permission or an extended attribute is set, so by itself it proves no change.
    """

    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, path: Path | bytes) -> Self:
        status = os.stat(path)
        changed = _windows_change_time(os.fsdecode(path)) if _KERNEL32 else status.st_ctime_ns
        return cls(status.st_size, status.st_mtime_ns, changed or status.st_mtime_ns)

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*map(int, text.split()))

    def __str__(self) -> str:
        return f"{self.size} {self.modified} {self.changed}"


@lru_cache(maxsize=256)
def digest(path: Path, stamp: Stamp, may_grow: bool = False) -> str:
    """A hash of every byte of the file that has this stamp: an edit in place can keep a file's size."""
    tick = FINE_TICK if stamp.modified % 10**7 else COARSE_TICK
    if 0 <= (age := time.time() - stamp.changed / 1e9) < tick:
        time.sleep(tick - age)  # From here on, any write changes the stamp.
    found, now = hash_bytes(path, 0, stamp.size), Stamp.of(path)
    if now[:2] != stamp[:2] and not (may_grow and now.size > stamp.size):
        raise VideoError(path, "changed while it was being read")
    return found


def hash_bytes(path: Path, start: int, stop: int) -> str:
    found = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        file.seek(start)
        while block := file.read(min(BLOCK_BYTES, stop - file.tell())):
            found.update(block)
    return found.hexdigest()[:DIGEST_LENGTH]


def _windows_change_time(name: str) -> int | None:
    """There, `st_ctime` is when the file was created. FAT has no change time."""
    handle = ctypes.c_void_p(_KERNEL32.CreateFileW(name, _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, 0, None))
    info = (ctypes.c_int64 * 5)()  # FILE_BASIC_INFO: created, read, written, changed, attributes
    is_known = _KERNEL32.GetFileInformationByHandleEx(handle, _FILE_BASIC_INFO, info, ctypes.sizeof(info))
    _KERNEL32.CloseHandle(handle)
    return int(info[3] - _TICKS_BEFORE_1970) * 100 if is_known and info[3] else None
