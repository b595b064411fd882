"""Compare the files that a store remembers with those that are there."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zsvmr.errors import VideoError
from zsvmr.store.absence import Absence, Absences
from zsvmr.store.catalogue import Catalogue
from zsvmr.store.files import path_key
from zsvmr.store.growth import has_grown
from zsvmr.store.stamps import Stamp, digest
from zsvmr.video import find_videos


class FileRow(NamedTuple):
    key: bytes
    stamp: str
    device: str
    fingerprint: str

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(self.key))


class Changes(NamedTuple):
    gone: list[tuple[bytes, str]]
    """The path and stamp of each file that was deleted, renamed or changed."""
    found: list[FileRow]
    """Where those of them lie now whose content is still there."""
    gone_folders: list[tuple[bytes]]


def take_stock(catalogue: Catalogue, *, out_of_reach: bool) -> Changes:
    """With `out_of_reach`, a file whose drive or folder is missing counts as gone too."""
    absences, stale, fresh = Absences(), list[FileRow](), list[FileRow]()
    for row in map(FileRow._make, catalogue.read("SELECT path, stamp, device, fingerprint FROM files")):
        try:
            is_stale = str(now := Stamp.of(row.key)) != row.stamp and not _has_grown(catalogue, row, now)
        except (FileNotFoundError, NotADirectoryError):
            is_stale = out_of_reach or absences.why(row.path, row.device) is Absence.DELETED
        except OSError:
            is_stale = out_of_reach
        (stale if is_stale else fresh).append(row)
    folders = [key for (key,) in catalogue.read("SELECT path FROM folders")]
    held = {row.fingerprint for row in fresh}
    lost = [row for row in stale if row.fingerprint not in held]
    places = {Path(os.fsdecode(key)) for key in folders} | {row.path.parent for row in lost}
    found = list(_look_for(lost, places, {row.key for row in fresh})) if lost else []
    gone_folders = [(key,) for key in folders if out_of_reach and not os.path.exists(key)]
    return Changes([(row.key, row.stamp) for row in stale], found, gone_folders)


def _has_grown(catalogue: Catalogue, row: FileRow, now: Stamp) -> bool:
    sealed = catalogue.read("SELECT seal, growing FROM details WHERE fingerprint = ?", row.fingerprint)
    return any(has_grown(row.path, Stamp.parse(row.stamp), now, *each) for each in sealed)


def _look_for(lost: list[FileRow], places: set[Path], known: set[bytes]) -> Iterator[FileRow]:
    """The files in `places` that have a lost one's content. Only those with its size, and date or name, are hashed."""
    likely: dict[tuple[int, int | str], list[FileRow]] = defaultdict(list)
    for row in lost:
        stamp = Stamp.parse(row.stamp)
        for clue in (stamp.modified, row.path.name):
            likely[stamp.size, clue].append(row)
    tops = [place for place in places if places.isdisjoint(place.parents)]
    below = find_videos(sorted(tops), lambda error: None)
    for path in {*below, *(row.path for row in lost)}:
        if (key := path_key(path)) in known:
            continue
        try:
            stamp = Stamp.of(path)
            rows = [*likely.get((stamp.size, stamp.modified), ()), *likely.get((stamp.size, path.name), ())]
            if rows and (content := digest(path, stamp)) in {row.fingerprint for row in rows}:
                yield FileRow(key, str(stamp), str(path.stat().st_dev), content)
        except (OSError, VideoError):
            if os.path.exists(path):  # It cannot be read just now, so it keeps its place.
                yield from (row for row in lost if row.key == key)
