"""Tie the moments of selections to the library: by content, so that they follow a video that is renamed."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from zsvmr.errors import ZsvmrError
from zsvmr.moment_json import moment_from_json
from zsvmr.moments import Moment
from zsvmr.records import Record
from zsvmr.server.selections import Selections
from zsvmr.server.watcher import Snapshot, Watcher
from zsvmr.store.files import Video


class Linker:
    """Looks names up in one snapshot of the library, and opens no file."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def videos(self, entry: Record) -> list[Video] | None:
        """The video of each of the entry's parts, if the library has them all."""
        known = [*entry.get("fingerprints", ()), *[""] * len(paths := _paths(entry))]
        found = [self._video(Path(path), entry.get("track"), each) for path, each in zip(paths, known, strict=False)]
        return [each for each in found if each] if all(found) else None

    def moment(self, entry: Record) -> Moment | None:
        """The entry as a search of the library would give it."""
        if not (videos := self.videos(entry)):
            return None
        moment = moment_from_json(_with_paths(entry, [str(each.path) for each in videos]))
        return replace(moment, track=videos[0].track)

    def linked(self, entry: Record) -> Record:
        """The entry with the paths at which its videos now lie, and with their fingerprints if it had none."""
        if not (videos := self.videos(entry)):
            return entry
        moved = _with_paths(entry, [str(each.path.absolute()) for each in videos])
        return moved | {"fingerprints": entry.get("fingerprints") or [each.fingerprint for each in videos]}

    def _video(self, path: Path, track: int | None, fingerprint: str) -> Video | None:
        """The video with that content, or else the only one that the path can mean. Of copies, the one at the path."""
        same = self._by_content[fingerprint]
        if len(same) == 1:
            return same[0]
        is_track = (lambda each: each.is_default) if track is None else (lambda each: (each.track or 0) == track)
        named = [each for each in same or filter(is_track, self._by_name[path.name]) if each.path.name == path.name]
        ending = tuple(part for part in path.parts if part != "..")
        exact = [each for each in named if os.path.realpath(each.path) == os.path.realpath(path)]
        fitting = exact or [each for each in named if each.path.absolute().parts[-len(ending) :] == ending]
        return fitting[0] if len(fitting) == 1 else next(iter(named or same), None) if same else None

    @cached_property
    def _by_content(self) -> dict[str, list[Video]]:
        videos = defaultdict(list)
        for each in self.snapshot.library.videos:
            videos[each.fingerprint].append(each)
        return videos

    @cached_property
    def _by_name(self) -> dict[str, list[Video]]:
        videos = defaultdict(list)
        for each in self.snapshot.library.videos:
            videos[each.path.name].append(each)
        return videos


def follow_renames(watcher: Watcher, selections: Selections) -> None:
    """Until the server stops, keep the paths in every selection true, so that `zsvmr export` can read them."""
    seen = -1
    while not watcher.stopping.is_set():
        if (snapshot := watcher.snapshot).revision != seen:
            seen = snapshot.revision
            _relink(Linker(snapshot), selections)
        with watcher.changed:
            if watcher.snapshot.revision == seen and not watcher.stopping.is_set():
                watcher.changed.wait()


def _relink(linker: Linker, selections: Selections) -> None:
    for name in reversed(selections.stamps()):
        with suppress(ZsvmrError, OSError):  # The page names the fault when that selection is opened.
            selections.change(name, lambda entries: list(map(linker.linked, entries)), create=False)


def _paths(entry: Record) -> list[str]:
    return [part["video"] for part in entry.get("parts") or [entry]]


def _with_paths(entry: Record, paths: list[str]) -> Record:
    parts = [part | {"video": path} for part, path in zip(entry.get("parts") or (), paths, strict=False)]
    return entry | {"video": paths[0]} | ({"parts": parts} if parts else {})
