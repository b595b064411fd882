"""Know a video by its content, whatever it is called and wherever it lies."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from zsvmr.errors import VideoError
from zsvmr.moments import Progress, Span
from zsvmr.store.catalogue import Catalogue
from zsvmr.video import find_videos, open_video

OnError = Callable[[VideoError], None]

COARSE_TICK, FINE_TICK = 2.0, 0.02
"""The seconds within which a file system may give two writes one time: FAT and its like, and the others."""
HASHERS = 4


class Video(NamedTuple):
    """A file whose content is known. `stamp` is None if the file is out of reach."""

    path: Path
    fingerprint: str
    duration: float
    stamp: str | None

    def check(self) -> None:
        """Raise unless the file is still the one that was fingerprinted."""
        if self.stamp is None or not self.path.exists():
            raise VideoError(self.path, "out of reach")
        if _stamp(self.path.stat()) != self.stamp:
            raise VideoError(self.path, "changed while it was being read")


def first_copies(videos: Iterable[Video]) -> list[Video]:
    """One video of each content."""
    firsts: dict[str, Video] = {}
    for video in videos:
        firsts.setdefault(video.fingerprint, video)
    return list(firsts.values())


def is_deleted(path: Path, device: str) -> bool:
    """A file is gone for good if its folder is still there, on the same drive. Otherwise it may come back."""
    try:
        return str(path.parent.stat().st_dev) == device and path.name not in os.listdir(path.parent)
    except OSError:
        return False


class Files:
    """The catalogue's record of paths, their fingerprints, and what one reader found in each video."""

    def __init__(self, catalogue: Catalogue, reader: str, progress: Progress) -> None:
        self.catalogue, self.reader, self.progress = catalogue, reader, progress

    def identify(self, paths: Iterable[Path | str], on_error: OnError, *, read: bool = True) -> list[Video]:
        """The videos in files and folders. Only new or changed files are read; without `read`, they are left out."""
        away = {path: self._out_of_reach(path) if not os.path.exists(path) else [] for path in map(Path, paths)}
        files = find_videos([path for path, videos in away.items() if not videos], on_error)
        found = self._unchanged(files)
        if read and (fresh := [path for path, video in zip(files, found, strict=True) if not video]):
            learnt = iter(self._learn(fresh, on_error))
            found = [video or next(learnt) for video in found]
        return [video for video in found if video] + [video for videos in away.values() for video in videos]

    def unreadable(self, videos: Sequence[Video]) -> dict[str, tuple[Span, ...]]:
        """By fingerprint, the stretches that could not be read, for the videos that have any."""
        rows = self.catalogue.read(
            "SELECT fingerprint, unreadable FROM videos WHERE reader = ? AND unreadable != '[]' "
            "AND fingerprint IN (SELECT value FROM json_each(?))",
            self.reader,
            json.dumps([video.fingerprint for video in videos]),
        )
        return {fingerprint: tuple(Span(*pair) for pair in json.loads(spans)) for fingerprint, spans in rows}

    def note_unreadable(self, video: Video, spans: Sequence[Span]) -> None:
        if not spans:
            return
        with self.catalogue.writing() as database:
            joined: list[Span] = []
            for span in sorted([*spans, *self.unreadable([video]).get(video.fingerprint, ())]):
                joined.append(joined.pop().hull(span) if joined and span.start <= joined[-1].end else span)
            database.execute(
                "UPDATE videos SET unreadable = ? WHERE fingerprint = ? AND reader = ?",
                (json.dumps([[span.start, span.end] for span in joined]), video.fingerprint, self.reader),
            )

    def _unchanged(self, files: list[Path]) -> list[Video | None]:
        keys = [_key(path) for path in files]
        known = {}
        for first in range(0, len(keys), 500):
            some = keys[first : first + 500]
            sql = (
                "SELECT path, fingerprint, duration, stamp FROM files JOIN videos USING (fingerprint) "
                f"WHERE reader = ? AND path IN ({','.join('?' * len(some))})"
            )
            known.update({row[0]: row[1:] for row in self.catalogue.read(sql, self.reader, *some)})
        found: list[Video | None] = []
        for path, key in zip(files, keys, strict=True):
            try:
                row = known.get(key)
                found.append(Video(path, *row) if row and row[2] == _stamp(os.stat(key)) else None)
            except OSError:
                found.append(None)
        return found

    def _learn(self, files: list[Path], on_error: OnError) -> list[Video | None]:
        found: list[Video | None] = []
        pool = ThreadPoolExecutor(HASHERS)
        try:
            for future in [pool.submit(self._read, path) for path in files]:
                self.progress("Reading new files", len(found), len(files))
                try:
                    found.append(future.result())
                except VideoError as error:
                    found.append(None)
                    on_error(error)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        self.progress("Reading new files", len(files), len(files))
        return found

    def _read(self, path: Path) -> Video:
        """Hash every byte: an edit in place can keep a file's size. Opening it first refuses a non-video quickly."""
        try:
            status = path.stat()
            tick = FINE_TICK if status.st_mtime_ns % 10**7 else COARSE_TICK
            if 0 <= (age := time.time() - status.st_ctime) < tick:
                time.sleep(tick - age)  # From here on, any write changes the stamp.
            with open_video(path, self.reader) as reader, path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
                video, unreadable = Video(path, digest, reader.info.duration, _stamp(status)), reader.unreadable
        except OSError as error:
            raise VideoError(path, error.strerror) from None
        video.check()
        with self.catalogue.writing() as database:
            database.execute(
                "REPLACE INTO files VALUES (?, ?, ?, ?)", (_key(path), video.stamp, str(status.st_dev), digest)
            )
            database.execute(
                "INSERT OR IGNORE INTO videos VALUES (?, ?, ?, '[]')", (digest, self.reader, video.duration)
            )
        self.note_unreadable(video, unreadable)
        return video

    def _out_of_reach(self, missing: Path) -> list[Video]:
        """What the store remembers at or below a path that is not there now, but was not deleted."""
        key = _key(missing)
        below = key + os.sep.encode()
        rows = self.catalogue.read(
            "SELECT path, device, fingerprint, duration FROM files JOIN videos USING (fingerprint) "
            "WHERE reader = ? AND (path = ? OR path > ? AND path < ?) ORDER BY path",
            *(self.reader, key, below, below + b"\xff"),
        )
        return [
            Video(missing / os.fsdecode(path[len(below) :]), fingerprint, duration, None)
            for path, device, fingerprint, duration in rows
            if not is_deleted(Path(os.fsdecode(path)), device)
        ]


def _key(path: Path) -> bytes:
    """Bytes, because a file name need not be valid text."""
    return os.fsencode(path if path.is_absolute() else path.absolute())


def _stamp(status: os.stat_result) -> str:
    """The change time is in it because tools that restore a file's date cannot restore that."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
