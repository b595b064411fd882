"""Notice files that come, change and go, by polling, which also works on network drives."""

import heapq
import os
import stat
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from zsvmr.store.stamps import COARSE_TICK
from zsvmr.video.find import OnError, list_folder

NEWEST = 200
"""A file that grows leaves its folder's date alone, so this many of the newest files are looked at each time."""
SWEEP_SECONDS, SWEEP_SHARE = 30.0, 0.005
"""All the others are looked at this often, or so that it takes no more than this share of the time."""

Version = tuple[int, int]
"""A file's size and date."""


class _Folder(NamedTuple):
    version: tuple[int, ...] | None
    """None if it was changed so lately that another change might leave its date as it is."""
    files: list[Path]
    below: list[Path]


class Listing:
    def __init__(self, paths: Sequence[Path], on_error: OnError) -> None:
        self.paths, self.on_error = paths, on_error
        self.files: dict[Path, Version] = {}
        self._folders: dict[Path, _Folder] = {}
        self._newest: list[Path] = []
        self._sweep_at = 0.0

    def poll(self) -> tuple[list[Path], list[Path]]:
        """The files that are new or changed since the last call, and those that are gone."""
        began, seen = time.monotonic(), dict[Path, Version | None]()
        is_sweep = began >= self._sweep_at
        for path in self._newest:
            seen[path] = _version(path)
        folders, visited, waiting = dict[Path, _Folder](), set[tuple[int, int] | Path](), list(self.paths)
        while waiting:
            try:
                status = os.stat(path := waiting.pop())
            except (OSError, ValueError):
                continue
            if not stat.S_ISDIR(status.st_mode):
                seen[path] = status.st_size, status.st_mtime_ns
            elif (identity := (status.st_dev, status.st_ino) if status.st_ino else path.resolve()) not in visited:
                visited.add(identity)
                folders[path] = self._folder(path, status, is_sweep, seen)
                waiting += folders[path].below
        for path in self._folders.keys() - folders.keys():
            seen = dict.fromkeys(self._folders[path].files) | seen
        self._folders = folders
        if is_sweep:
            self._sweep_at = began + max(SWEEP_SECONDS, (time.monotonic() - began) / SWEEP_SHARE)
        return self._take_in(seen)

    def _folder(self, path: Path, status: os.stat_result, is_sweep: bool, seen: dict[Path, Version | None]) -> _Folder:
        version = status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
        if (known := self._folders.get(path)) and known.version == version and not is_sweep:
            return known
        is_settled = abs(time.time() - status.st_ctime) > COARSE_TICK
        found = list_folder(path, self.on_error)
        seen.update(dict.fromkeys(known.files if known else ()))
        seen.update((file, (each.st_size, each.st_mtime_ns)) for file, each in found.files)
        return _Folder(version if is_settled else None, [file for file, _ in found.files], found.links + found.below)

    def _take_in(self, seen: dict[Path, Version | None]) -> tuple[list[Path], list[Path]]:
        changed, gone = [], []
        for path, version in seen.items():
            if version is None:
                gone += [path] * (self.files.pop(path, None) is not None)
            elif self.files.get(path) != version:
                self.files[path] = version
                changed.append(path)
        if changed or gone:
            present = {path for path in (*self._newest, *changed) if path in self.files}
            self._newest = heapq.nlargest(NEWEST, present, key=lambda path: self.files[path][1])
        return changed, gone


def _version(path: Path) -> Version | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
