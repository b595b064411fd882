"""Keep the served videos indexed in the background, and always have a library of those that are ready.

Pictures come first. Speech is transcribed while no picture waits, and gives way when one does.
"""

import math
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from zsvmr.errors import VideoError, ZsvmrError
from zsvmr.locator import Locator
from zsvmr.moments import Progress
from zsvmr.notices import collecting, notify
from zsvmr.server.served import Served
from zsvmr.speech.captions import find_caption_files
from zsvmr.store.files import Video
from zsvmr.store.hearing import TASK as LISTENING
from zsvmr.store.indexer import StoredFootage
from zsvmr.store.library import Library
from zsvmr.store.stamps import Stamp
from zsvmr.store.transcripts import caption_stamps

THREAD = "zsvmr-watch"
POLL_SECONDS = 1.0
UPKEEP_SHARE = 0.05
"""Listing the folders and reopening the library take at most this share of the time, however large it is."""
GROUP = 16
"""Files indexed in one go: enough to fill a batch, and few enough that the first is soon ready."""
FIRST_RETRY, LAST_RETRY = 2.0, 600.0
"""Seconds until a file that failed is tried again. The wait doubles each time, from the first to the last."""


class Stopped(Exception):
    """Raised from a progress callback, to end work that nobody is waiting for."""


class _PicturesWait(Exception):
    """Raised from a progress callback, to break off transcribing. What is done of it is kept."""


@dataclass(frozen=True)
class Snapshot:
    """`videos` finds footage by its fingerprint, and by its path what a player shows of a file.

    `waiting` files are still to be indexed. The `unheard` videos can be searched by their pictures, but not yet by what
    is said.
    """

    library: Library = field(default_factory=lambda: Library((), None))
    videos: dict[str, StoredFootage] = field(default_factory=dict)
    waiting: tuple[Path, ...] = ()
    problems: tuple[str, ...] = ()
    revision: int = 0
    """Rises when the videos that are ready change, or their speech does."""
    unheard: tuple[Video, ...] = ()


class _Attempt(NamedTuple):
    stamp: Stamp | None
    problem: str | None
    wait: float
    retry_at: float


class Watcher:
    def __init__(self, served: Served, locator: Locator, progress: Progress) -> None:
        """`locator` must report its progress to `advance`, which passes it on to `progress`."""
        self.served, self.locator, self.progress = served, locator, progress
        self.snapshot, self.fraction = Snapshot(), 0.0
        self.changed, self.stopping = threading.Condition(), threading.Event()
        self._refreshing = threading.Lock()
        self._listing: tuple[dict[Path, Stamp], list[str]] = {}, []
        self._captions: dict[Path, dict[str, Stamp]] = {}
        self._listen_again: dict[Video, float] = {}
        """When to try once more those that were listened to in vain."""
        self._settled: set[Path] = set()
        self._tried: dict[Path, _Attempt] = {}
        self._share = 0.0, 0.0
        """The part of all the indexing that the group in hand stands for: where it starts, and its size."""
        self._finished = self._pauses = 0
        self._due = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        self.refresh()
        self._settled = set(self._listing[0])
        thread = threading.Thread(target=self._watch, name=THREAD)
        thread.start()
        try:
            yield
        finally:
            self.stop()
            thread.join()

    def stop(self) -> None:
        with self.changed:
            self.stopping.set()
            self.changed.notify_all()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave the processor to someone who is waiting, and who may be indexing the same files."""
        with self.changed:
            self._pauses += 1
        try:
            yield
        finally:
            with self.changed:
                self._pauses -= 1
                self.changed.notify_all()

    def wait_for_any(self, seconds: float) -> None:
        """Return once there is a video to search, or none to wait for."""
        with self.changed:
            self.changed.wait_for(
                lambda: self.snapshot.videos or not self.snapshot.waiting or self.stopping.is_set(), seconds
            )

    def refresh(self, *, force: bool = True) -> None:
        """List the folders, and open what is ready. Without `force`, only if the listing has changed."""
        with self._refreshing:
            began, (before, _) = time.monotonic(), self._listing
            stamps, troubles = listing = self._list()
            self._settled = {path for path, stamp in stamps.items() if before.get(path) == stamp}
            captions = {path: caption_stamps(files) for path, files in find_caption_files(stamps).items()}
            if captions != self._captions:
                self._listen_again, force = {}, True
            if force or listing != self._listing:
                self._open(stamps, troubles)
                self._listing, self._captions = listing, captions
            self._due = time.monotonic() + max(POLL_SECONDS, (time.monotonic() - began) / UPKEEP_SHARE)

    def advance(self, task: str, done: float, total: float) -> None:
        if task in ("Indexing", LISTENING):
            with self.changed:
                self.changed.wait_for(lambda: not self._pauses or self.stopping.is_set())
        if self.stopping.is_set():
            raise Stopped
        if task == "Indexing" and total:
            self.fraction = min(0.999, self._share[0] + self._share[1] * done / total)
            self.progress(task, self.fraction * 1000, 1000)
            if time.monotonic() >= self._due:
                self.refresh()
        elif task == LISTENING and threading.current_thread().name == THREAD:
            self.progress(task, done, total)
            if done < total and time.monotonic() >= self._due:
                self.refresh()
                if self._todo():
                    raise _PicturesWait

    def _watch(self) -> None:
        while not self.stopping.is_set():
            try:
                if todo := self._todo():
                    self._index(todo[:GROUP], len(todo))
                elif retry := self._retry():
                    self._index([retry], 1)
                elif unheard := self._unheard():
                    self._listen(unheard[:GROUP])
                elif not self.stopping.wait(self._due - time.monotonic()):
                    self.refresh(force=False)
            except Stopped:
                return
            except (ZsvmrError, OSError) as error:
                notify("store", str(error))
                self.stopping.wait(POLL_SECONDS / UPKEEP_SHARE)

    def _todo(self) -> list[Path]:
        """A file that changed between the last two listings is still being copied or recorded, and can wait."""
        return [path for path in self.snapshot.waiting if path in self._settled and path not in self._tried]

    def _retry(self) -> Path | None:
        """A file whose failure may have passed. It goes alone, so that one bad file holds up no others."""
        now = time.monotonic()
        return next((path for path, attempt in self._tried.items() if attempt.retry_at <= now), None)

    def _unheard(self) -> list[Video]:
        now = time.monotonic()
        return [video for video in self.snapshot.unheard if self._listen_again.get(video, now) <= now]

    def _listen(self, group: list[Video]) -> None:
        waits = self._listen_again  # A change of captions meanwhile puts a new one in its place.
        try:
            self.locator.indexer.transcripts.prepare(group)
        except _PicturesWait:
            self.progress(LISTENING, 1, 1)
            return
        except Stopped:
            raise
        except Exception as error:  # The pictures must stay served and indexed, whatever went wrong.
            notify("model", f"some speech is not searched: {error}")
        waits |= dict.fromkeys(group, time.monotonic() + LAST_RETRY)
        if not self._unheard() or time.monotonic() >= self._due:
            self.refresh()

    def _index(self, group: list[Path], remaining: int) -> None:
        stamps, files = self._listing[0], self._finished + remaining
        self._share = self._finished / files, len(group) / files
        try:
            problems = {error.path: str(error) for error in self.locator.index(group, speech=False).skipped}
        except Stopped:
            raise
        except Exception as error:  # Whatever went wrong with these files, the others must still get their turn.
            problems = {path: f"{path}: {error}" for path in group}
        with self._refreshing:
            failed_again = all(path in self._tried and path in problems for path in group)
            for path in group:
                wait = min(2 * self._tried[path].wait, LAST_RETRY) if path in self._tried else FIRST_RETRY
                retry_at = time.monotonic() + wait if path in problems else math.inf
                self._tried[path] = _Attempt(stamps.get(path), problems.get(path), wait, retry_at)
        self._finished += len(group)
        if (not self._todo() and not failed_again) or time.monotonic() >= self._due:
            self.refresh()
        if not self._todo():
            self._finished, self.fraction = 0, 0.0
            self.progress("Indexing", 1, 1)

    def _list(self) -> tuple[dict[Path, Stamp], list[str]]:
        errors, stamps = list[VideoError](), {}
        for path in self.served.videos(errors.append):
            with suppress(OSError):
                stamps[path] = Stamp.of(path)
        return stamps, [str(error) for error in errors]

    def _open(self, stamps: dict[Path, Stamp], troubles: list[str]) -> None:
        old, files = self.snapshot, self.locator.indexer.files
        with collecting() as given:
            library = self.locator.library(stamps, on_error=lambda error: None, index=False)
            several = {video.path for video in library.videos if video.track is not None}
            tracks = files.identify(several, lambda error: None, read=False)
        notices = list(map(str, given))
        videos = {each.video.fingerprint: each for each in library.footage}
        videos |= {str(each.video.path): each for each in library.footage if each.video.is_default}
        partly = {video.path for video in tracks if video.fingerprint not in videos}
        unready = [path for path in stamps if str(path) not in videos or path in partly]
        away = Counter(video.path.parent for video in files.out_of_reach(self.served.paths, stamps) if video.is_default)
        troubles = [*troubles, *(f"{folder}: out of reach, with {count} videos" for folder, count in away.items())]
        self._tried = {path: each for path in unready if (each := self._tried.get(path)) and each.stamp == stamps[path]}
        problems = (*troubles, *(tried.problem for tried in self._tried.values() if tried.problem), *notices)
        for problem in sorted({*problems} - {*old.problems, *notices}):
            notify("unreadable", problem)
        waiting = tuple(path for path in unready if path not in self._tried)
        unheard = tuple(self.locator.indexer.transcripts.lacking(library.videos if self.locator.method.hears else ()))
        spoken, before = ([each.spoken or None for each in some.footage] for some in (library, old.library))
        with self.changed:
            revision = old.revision + (library.videos != old.library.videos or spoken != before)
            self.snapshot = Snapshot(library, videos, waiting, problems, revision, unheard)
            self.changed.notify_all()
