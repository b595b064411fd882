"""Know a video by its content, whatever it is called and wherever it lies."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zsvmr.errors import VideoError
from zsvmr.moments import Progress, Span
from zsvmr.notices import notify
from zsvmr.recordings.coverage import near
from zsvmr.recordings.when import Period
from zsvmr.store.absence import Absence, Absences
from zsvmr.store.catalogue import Catalogue, Unwritable
from zsvmr.store.growth import UNSURE_SECONDS, extended, has_grown, is_recent, is_unfinished, seal_if_growable
from zsvmr.store.stamps import DIGEST_LENGTH, Stamp, digest
from zsvmr.video import Reader, VideoInfo, find_videos, open_video
from zsvmr.video.find import EmptyFolder, OnPassOver
from zsvmr.video.names import has_video_extension
from zsvmr.video.reader import Details, NoPicture, ReadFailure

OnError = Callable[[VideoError], None]

HASHERS = 4
PATHS_A_QUERY = 500

# CROSS JOIN makes SQLite start from the files. Left to itself, it may pass over them once for each video.
_KNOWN = """SELECT path, stamp, tracks.fingerprint, duration, track, refusal, details, seal, growing FROM files
    CROSS JOIN tracks ON tracks.fingerprint BETWEEN files.fingerprint AND files.fingerprint || '~'
    LEFT JOIN videos ON videos.fingerprint = tracks.fingerprint AND videos.reader = tracks.reader
    LEFT JOIN details ON details.fingerprint = tracks.fingerprint
    WHERE tracks.reader = ? AND"""
_REMEMBERED = """SELECT device, videos.fingerprint, duration, track, details FROM files
    CROSS JOIN videos ON videos.fingerprint BETWEEN files.fingerprint AND files.fingerprint || '~'
    LEFT JOIN tracks ON videos.fingerprint = tracks.fingerprint AND videos.reader = tracks.reader
    LEFT JOIN details ON details.fingerprint = videos.fingerprint
    WHERE videos.reader = ? AND path = ? ORDER BY track"""
_BEFORE = "SELECT stamp, fingerprint, seal, growing FROM files LEFT JOIN details USING (fingerprint) WHERE path = ?"


class Video(NamedTuple):
    """A moving picture in a file whose content is known. `stamp` is None if the file is out of reach.

    `track` is None unless the file has several. The one that a player shows has the file's hash as its fingerprint,
    and the others have their track after that. A file of a kind that can grow has a `seal`, and `is_growing` if it has
    been seen to.
    """

    path: Path
    fingerprint: str
    duration: float
    stamp: str | None
    track: int | None = None
    details: Details = Details()
    seal: str | None = None
    is_growing: bool = False

    @property
    def modified(self) -> float | None:
        return Stamp.parse(self.stamp).modified / 1e9 if self.stamp else None

    @property
    def is_default(self) -> bool:
        """Whether it is what a player shows of the file."""
        return len(self.fingerprint) <= DIGEST_LENGTH

    def check(self) -> None:
        """Raise unless the file is still the one that was fingerprinted, or that one with more after it."""
        if self.stamp is None or not os.path.exists(self.path):
            raise VideoError(self.path, "out of reach")
        try:
            then, now = Stamp.parse(self.stamp), Stamp.of(self.path)
            if now == then or has_grown(self.path, then, now, self.seal, self.is_growing):
                return
            if now[:2] != then[:2] or not self.fingerprint.startswith(digest(self.path, now)):
                raise VideoError(self.path, "changed while it was being read")
        except OSError as error:
            raise ReadFailure(self.path, error.strerror) from None


class Unfinished(VideoError):
    """The file is still being recorded, in a format that plays only once it is closed."""


class _Found(NamedTuple):
    """One moving picture of a file. `refusal` says why it cannot be read, if it cannot."""

    video: Video
    refusal: str | None = None


def first_copies(videos: Iterable[Video]) -> list[Video]:
    """One video of each content."""
    firsts: dict[str, Video] = {}
    for video in videos:
        firsts.setdefault(video.fingerprint, video)
    return list(firsts.values())


def path_key(path: Path) -> bytes:
    """Bytes, because a file name need not be valid text."""
    return os.fsencode(path if path.is_absolute() else path.absolute())


class Files:
    """The catalogue's record of paths, their fingerprints, and what one reader found in each video."""

    def __init__(self, catalogue: Catalogue, reader: str, progress: Progress) -> None:
        self.catalogue, self.reader, self.progress = catalogue, reader, progress
        self.expects_growth = False
        """Whether any file that was just written to is taken to be growing, and its ragged end to be no damage."""

    def identify(
        self,
        paths: Iterable[Path | str],
        on_error: OnError,
        *,
        read: bool = True,
        on_pass_over: OnPassOver | None = None,
        period: Period | None = None,
    ) -> list[Video]:
        """Each moving picture in files and folders, and then those that are out of reach.

        Only new or changed files are read; without `read`, they are left out. So are most of those whose names put
        them outside `period`.
        """
        given, problems = [Path(path) for path in paths], list[VideoError]()
        listed = find_videos(given, problems.append, on_pass_over)
        files = near(listed, period) if period else listed
        known, away = self.catalogue.mending(lambda: (self._unchanged(files), self.out_of_reach(given, listed)))
        for problem in problems:
            is_absence = isinstance(problem, EmptyFolder) or not os.path.exists(problem.path)
            if not (is_absence and any(video.path.is_relative_to(problem.path) for video in away)):
                on_error(problem)
        if read and (fresh := [path for path in files if path not in known]):
            self._note_folders(given)
            known |= self._learn(fresh, _excusing(set(given), on_error, on_pass_over))
        found = [each for path in files for each in known.get(path, ())]
        for video, refusal in found:
            if refusal:
                notify("unreadable", f"track {video.track} is not searched: {refusal}", video.path)
        return [video for video, refusal in found if not refusal] + away

    def out_of_reach(self, paths: Sequence[Path], found: Iterable[Path]) -> list[Video]:
        """What the store remembers at or below `paths` that is not among the files `found`, and was not deleted.

        A folder that is gone from within one that is still there counts as deleted, unless it lay on another drive.
        """
        here, absences, away = set(map(path_key, found)), Absences(), []
        for top in (path for path in paths if path_key(path) not in here):
            key = path_key(top)
            below = key.rstrip(os.sep.encode()) + os.sep.encode()
            wanted = (Absence.UNPLUGGED,) if os.path.exists(top) else (Absence.UNPLUGGED, Absence.FOLDER_GONE)
            sql = "SELECT path FROM files WHERE path = ? OR path > ? AND path < ?"
            names = {name for (name,) in self.catalogue.read(sql, key, below, below + b"\xff")} - here
            for name in (name for name in sorted(names) if not os.path.exists(name)):
                for device, fingerprint, duration, track, details in self.catalogue.read(
                    _REMEMBERED, self.reader, name
                ):
                    if absences.why(Path(os.fsdecode(name)), device) in wanted:
                        path = top / os.fsdecode(name[len(below) :])
                        away.append(Video(path, fingerprint, duration, None, track, _details(details)))
        return away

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
        if video.is_growing:
            spans = [span for span in spans if span.end < video.duration - UNSURE_SECONDS]
        if not spans:
            return
        with self.catalogue.writing() as database:
            joined: list[Span] = []
            for span in sorted([*spans, *self.unreadable([video]).get(video.fingerprint, ())]):
                joined.append(joined.pop().hull(span) if joined and span.start <= joined[-1].end else span)
            pairs = json.dumps([[span.start, span.end] for span in joined])
            database.execute(
                "REPLACE INTO videos VALUES (?, ?, ?, ?)", (video.fingerprint, self.reader, video.duration, pairs)
            )

    def _unchanged(self, files: list[Path]) -> dict[Path, list[_Found]]:
        paths, known = {path_key(path): path for path in files}, defaultdict(list)
        keys = list(paths)
        for first in range(0, len(keys), PATHS_A_QUERY):
            some = keys[first : first + PATHS_A_QUERY]
            sql = f"{_KNOWN} path IN ({','.join('?' * len(some))}) ORDER BY track"
            rows = self.catalogue.read(sql, self.reader, *some)
            for key, stamp, fingerprint, duration, track, refusal, details, seal, growing in rows:
                with suppress(OSError):
                    if stamp == str(Stamp.of(key)):
                        video = Video(
                            paths[key], fingerprint, duration, stamp, track, _details(details), seal, bool(growing)
                        )
                        known[paths[key]].append(_Found(video, refusal))
        return dict(known)

    def _note_folders(self, given: list[Path]) -> None:
        """`cache prune` looks in them for videos that were renamed."""
        with suppress(Unwritable), self.catalogue.writing() as database:
            database.executemany(
                "INSERT OR IGNORE INTO folders VALUES (?)", [(path_key(path),) for path in given if os.path.isdir(path)]
            )

    def _learn(self, files: list[Path], on_error: OnError) -> dict[Path, list[_Found]]:
        found = {}
        pool = ThreadPoolExecutor(HASHERS)
        try:
            for done, (path, future) in enumerate([(path, pool.submit(self._read, path)) for path in files]):
                self.progress("Reading new files", done, len(files))
                try:
                    found[path] = future.result()
                except VideoError as error:
                    on_error(error)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        self.progress("Reading new files", len(files), len(files))
        return found

    def _read(self, path: Path) -> list[_Found]:
        """Opening the file before it is hashed refuses a non-video quickly."""
        try:
            stamp, device = Stamp.of(path), str(path.stat().st_dev)
            with _opened(path, self.reader) as reader:
                main, shorter = self._fingerprinted(path, stamp, reader.info)
                tracks = [self._track(main, reader, number) for number in range(reader.info.tracks)]
        except OSError as error:
            raise ReadFailure(path, error.strerror) from None
        main.check()
        with suppress(Unwritable):  # Its vectors may be there all the same. If they are not, encoding says why.
            self._recheck(main)
            with self.catalogue.writing() as database:
                database.execute(
                    "REPLACE INTO files VALUES (?, ?, ?, ?)", (path_key(path), main.stamp, device, main.fingerprint)
                )
                for (video, refusal), _ in tracks:
                    key = video.fingerprint, self.reader
                    database.execute("REPLACE INTO tracks VALUES (?, ?, ?, ?)", (*key, video.track, refusal))
                    if not refusal:
                        database.execute("INSERT OR IGNORE INTO videos VALUES (?, ?, ?, '[]')", (*key, video.duration))
                        details = json.dumps(video.details), video.seal, video.is_growing
                        database.execute("REPLACE INTO details VALUES (?, ?, ?, ?)", (video.fingerprint, *details))
                if shorter:
                    self._take_over(database, shorter, [found.video for found, _ in tracks])
            for (video, _), unreadable in tracks:
                self.note_unreadable(video, unreadable)
        return [found for found, _ in tracks]

    def _fingerprinted(self, path: Path, stamp: Stamp, info: VideoInfo) -> tuple[Video, str | None]:
        """What a player shows of the file; and if the file has grown, the fingerprint that it had before."""
        seal, shorter = seal_if_growable(path, info.container, stamp.size), None
        [(then, content, old_seal, is_growing)] = self.catalogue.read(_BEFORE, path_key(path)) or [(None,) * 4]
        if then != str(stamp):
            if old_seal and has_grown(path, Stamp.parse(then), stamp, old_seal, is_growing):
                shorter, content, is_growing = (
                    content,
                    extended(content, path, Stamp.parse(then).size, stamp.size),
                    True,
                )
            else:
                content = digest(path, stamp, seal is not None)
                is_live = (self.expects_growth and is_recent(stamp)) or Stamp.of(path).size > stamp.size
                is_growing = seal and (is_live or is_unfinished(path))
        track = info.track if info.tracks > 1 else None
        video = Video(
            path, content, info.duration, str(stamp), track, info.details, seal and str(seal), bool(is_growing)
        )
        return video, shorter

    def _take_over(self, database: sqlite3.Connection, shorter: str, videos: list[Video]) -> None:
        from zsvmr.store.handover import forget_unheld, hand_over

        for video in videos:
            old, sql = shorter + video.fingerprint[DIGEST_LENGTH:], "FROM videos WHERE fingerprint = ? AND reader = ?"
            for duration, spans in database.execute(
                f"SELECT duration, unreadable {sql}", (old, self.reader)
            ).fetchall():
                hand_over(self.catalogue, database, old, video.fingerprint, duration - UNSURE_SECONDS)
                kept = json.dumps([span for span in json.loads(spans) if span[1] < duration - UNSURE_SECONDS])
                database.execute("UPDATE videos SET unreadable = ? WHERE fingerprint = ?", (kept, video.fingerprint))
        forget_unheld(database, [shorter])

    def _track(self, main: Video, reader: Reader, number: int) -> tuple[_Found, tuple[Span, ...]]:
        """One moving picture of the file that `reader` has open, and what is already known to be unreadable in it."""
        if number == reader.info.track:
            return _Found(main), reader.unreadable
        video = main._replace(fingerprint=f"{main.fingerprint}-{number}", track=number)
        try:
            with open_video(main.path, self.reader, number) as other:
                return _Found(
                    video._replace(duration=other.info.duration, details=other.info.details)
                ), other.unreadable
        except ReadFailure:
            raise
        except VideoError as error:
            return _Found(video, error.reason), ()

    def _recheck(self, video: Video) -> None:
        """A video with no row in `tracks` was recorded in format 1."""
        from zsvmr.store.recheck import find_mistakes

        sql = (
            "SELECT duration FROM videos LEFT JOIN tracks USING (fingerprint, reader) "
            "WHERE fingerprint = ? AND reader = ? AND tracks.reader IS NULL"
        )
        for (duration,) in self.catalogue.read(sql, video.fingerprint, self.reader):
            mistakes = find_mistakes(video.path, duration, self.unreadable([video]).get(video.fingerprint, ()))
            with self.catalogue.writing() as database:
                mistakes.mend(database, video.fingerprint, self.reader)


def _details(stored: str | None) -> Details:
    return Details(*json.loads(stored or "[]"))


def _opened(path: Path, reader: str) -> Reader:
    try:
        return open_video(path, reader)
    except VideoError as error:
        if isinstance(error, ReadFailure) or not is_unfinished(path):
            raise
        raise Unfinished(path, "not finished yet") from None


def _excusing(named: set[Path], on_error: OnError, on_pass_over: OnPassOver | None) -> OnError:
    """A file that was met in a folder and proves to be something else, such as sound alone, is no failure."""

    def handle(error: VideoError) -> None:
        is_guess = not has_video_extension(error.path.name) and not isinstance(error, ReadFailure)
        is_failure = error.path in named or not (is_guess or isinstance(error, NoPicture))
        if is_failure and not isinstance(error, Unfinished):
            on_error(error)
        elif on_pass_over:
            on_pass_over(error.path, error.reason)
        else:
            notify("unreadable", f"passed over: {error.reason}", error.path)

    return handle
