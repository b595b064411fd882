"""The loop: see what has changed, search it with its neighbours, and tidy up after the recorder."""

import hashlib
import json
import math
import os
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from pathlib import Path

from zsvmr.errors import VideoError
from zsvmr.locator import Locator
from zsvmr.moments import Moment, Span
from zsvmr.notices import notify
from zsvmr.reach import recordings_for
from zsvmr.recordings.coverage import near, note_gaps
from zsvmr.request import Request
from zsvmr.store.absence import Absence, Absences
from zsvmr.store.files import path_key
from zsvmr.store.growth import QUIET_SECONDS
from zsvmr.store.scope import Scope
from zsvmr.store.upkeep import forget, tidy
from zsvmr.video.find import OnError
from zsvmr.video.reader import ReadFailure
from zsvmr.watching.cameras import CONTEXT, Cameras
from zsvmr.watching.ledger import Ledger
from zsvmr.watching.listing import Listing
from zsvmr.watching.report import Deliver, Pass

POLL_SECONDS = 1.0
RETRY_SECONDS = 15.0
"""Until a file that the system would not read is tried again."""
TIDY_STEPS = 25


@dataclass(frozen=True)
class Watched:
    """What to look for. Its moments get the `id`."""

    request: Request
    id: str | int | None = None


class Watch:
    """Searches `paths` for each request as footage arrives, starting with whatever it has not searched before.

    A request's `top` is the number of moments after which it is done.
    """

    def __init__(self, locator: Locator, paths: Sequence[Path], wanted: Sequence[Watched], on_error: OnError) -> None:
        self.catalogue = locator.indexer.files.catalogue
        self.catalogue.check_writable()
        locator.indexer.files.expects_growth = True
        self.paths, self.listing, self.cameras = paths, Listing(paths, on_error), Cameras()
        self.lookouts = [_Lookout(locator, self, each, on_error) for each in wanted]
        self._missing: set[Path] = set()
        self._away: set[Path] = set()
        self._steps = 0

    @property
    def is_done(self) -> bool:
        return not any(lookout.left for lookout in self.lookouts)

    def step(self, deliver: Deliver) -> bool:
        """Do what is due. Returns whether there is more to do at once."""
        changed, gone = self.listing.poll()
        arrived = {path: self.cameras.add(path) for path in changed}
        left = {path: self.cameras.remove(path) for path in gone}
        self._missing.update(gone)
        for lookout in self.lookouts:
            self._missing.update(lookout.take_in(arrived, left))
        if changed or gone or not self._steps:
            self._note_absences()
            self._steps += 1
            if gone or not self._steps % TIDY_STEPS:
                tidy(self.catalogue)
        for lookout in self.lookouts:
            lookout.search(deliver)
        return any(lookout.new for lookout in self.lookouts if lookout.left)

    def _note_absences(self) -> None:
        """A path with no video at all may be a drive that is unplugged, so nothing below it counts as deleted."""
        files = self.listing.files
        away = {top for top in self.paths if not any(path.is_relative_to(top) for path in files)}
        for top in away - self._away:
            notify("out_of_reach", "no video is here now; waiting for one", top)
        self._away, absences = away, Absences()
        self._missing = {path for path in self._missing if not os.path.exists(path)}
        tops = [top.absolute() for top in away]
        deleted = []
        for path in self._missing:
            if not any(map(path.absolute().is_relative_to, tops)):
                devices = self.catalogue.read("SELECT device FROM files WHERE path = ?", path_key(path))
                if not any(absences.why(path.absolute(), device) is Absence.UNPLUGGED for (device,) in devices):
                    deleted.append(path)
        if deleted:
            forget(self.catalogue, deleted)
            for lookout in self.lookouts:
                lookout.ledger.forget(deleted)
            self._missing.difference_update(deleted)


class _Lookout:
    """One request's share of a watch. `new` has, by camera, the files that it is still to search."""

    def __init__(self, locator: Locator, watch: Watch, wanted: Watched, on_error: OnError) -> None:
        self.locator, self.cameras, self.files, self.on_error = locator, watch.cameras, watch.listing.files, on_error
        request, self.id, self.name = wanted.request, wanted.id, wanted.request.name
        self.left = request.top or math.inf
        locator.check(replace(request, all=True))
        self.ledger = Ledger(watch.catalogue, _key(watch.paths, wanted, locator.method.name))
        self.since, end = self.ledger.first(_ends(request))
        since, until = _iso(self.since and self.since - CONTEXT), _iso(end)
        self.request = replace(request, sentence=request.happening, since=since, until=until, top=None, all=True)
        self.new: dict[str, set[Path]] = defaultdict(set)
        self._waiting: dict[Path, tuple[str, float]] = {}
        self._has_begun = False

    def take_in(self, arrived: dict[Path, str], left: dict[Path, str]) -> list[Path]:
        """The first time, returns the files that went while nobody watched."""
        known = {} if self._has_begun else self.ledger.versions()
        self._has_begun = True
        changed = [path for path in arrived if known.pop(path_key(path), None) != self.files[path]]
        for path in near(changed, self.request.period) if self.request.period else changed:
            self.new[arrived[path]].add(path)
        for path, camera in left.items():
            self.new[camera].discard(path)
            self._waiting.pop(path, None)
        for path, (camera, due) in list(self._waiting.items()):
            if self.new.get(camera) or due <= time.monotonic():
                self.new[camera].add(path)
                del self._waiting[path]
        self._drop_idle()
        return [Path(os.fsdecode(key)) for key in known]

    def search(self, deliver: Deliver) -> None:
        for camera, paths in self.new.items():
            if self.left:
                new, needed = self.cameras.next_step(camera, paths)
                paths.difference_update(new)
                for path, seconds in self._search(set(new), needed, deliver).items():
                    self._waiting[path] = camera, time.monotonic() + seconds
        self._drop_idle()

    def _search(self, new: set[Path], needed: list[Path], deliver: Deliver) -> dict[Path, float]:
        """Returns the files to come back to, with the seconds until then."""
        failures, waiting = list[VideoError](), dict[Path, float]()
        videos = self.locator.indexer.files.identify(needed, failures.append, on_pass_over=lambda *unfinished: None)
        readable = dict.fromkeys(video.path for video in videos if video.stamp)
        library = self.locator.library(readable, on_error=failures.append, request=self.request)
        self.locator.indexer.transcripts.release()
        unsearched = {video.path for video in library.selection.found} & new - {error.path for error in failures}
        for recording in recordings_for(library, self.request, self.locator.method):
            if new.isdisjoint(paths := [link.file.path for link in recording.links]):
                continue
            if not all(link.file.stamp for link in recording.links):
                return dict.fromkeys(new, RETRY_SECONDS)
            unsearched.difference_update(paths)
            search = Pass(recording, new, self.ledger)
            window = Span(max(recording.window.start, search.start - CONTEXT), recording.window.end)
            if recent := recording.narrowed(window):
                note_gaps(recent)
                moments = self.locator.run_in(Scope(library, [recent]), self.request).moments
                moments = [replace(moment, query=self.name, id=self.id) for moment in moments if self._is_due(moment)]
                self.left -= search.report(moments, deliver, self.left)
            waiting |= search.close()
        self.ledger.write({path: self.ledger.read(path)._replace(version=self.files[path]) for path in unsearched})
        return waiting | {error.path: wait for error in failures if error.path in new and (wait := self._failed(error))}

    def _is_due(self, moment: Moment) -> bool:
        """What lies before `since` is searched only for its usual picture."""
        return (
            not (self.since and moment.clock_end) or datetime.fromisoformat(moment.clock_end).timestamp() > self.since
        )

    def _failed(self, error: VideoError) -> float:
        """How long to wait before trying the file again. 0 is until it changes."""
        age = abs(time.time() - self.files[error.path][1] / 1e9)
        if not os.path.exists(error.path) or age < QUIET_SECONDS:
            return RETRY_SECONDS
        self.on_error(error)
        return RETRY_SECONDS * isinstance(error, ReadFailure)

    def _drop_idle(self) -> None:
        self.new = defaultdict(set, {camera: paths for camera, paths in self.new.items() if paths})


def _ends(request: Request) -> list[int | None]:
    """A clock range in words is read once, so that "now" stays the moment at which the watch first ran."""
    if not request.period:
        return [None, None]
    span = request.period.on(Span(time.time() - 86_400, time.time()))
    return [int(end) if math.isfinite(end) else None for end in (span.start, span.end)]


def _iso(instant: float | None) -> str | None:
    return None if instant is None else datetime.fromtimestamp(instant, UTC).isoformat()


def _key(paths: Sequence[Path], wanted: Watched, method: str) -> str:
    request = wanted.request
    given = {each.name: value for each in fields(request) if (value := getattr(request, each.name)) != each.default}
    given |= {"top": None, "all": None, "like": [str(each.name) for each in request.like]}
    given |= {"unlike": [str(each.name) for each in request.unlike]}
    told = [sorted(str(path.absolute()) for path in paths), given, wanted.id, method]
    return hashlib.sha256(json.dumps(told, default=str, sort_keys=True).encode()).hexdigest()[:16]
