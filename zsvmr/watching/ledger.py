"""What one watch has searched and reported, kept in the store so that it outlives the process."""

import json
import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from zsvmr.moments import Span
from zsvmr.store.catalogue import Catalogue
from zsvmr.store.files import path_key
from zsvmr.watching.listing import Version

REMEMBERED = 256
"""Of the deleted files that had moments, this many are remembered, in case they were only moved."""


class Entry(NamedTuple):
    """A file has been searched up to the second `reached`, and in full while it has the `version`.

    `seal` tells it from another file that is written over it. `gone` is when it was found deleted.
    """

    version: Version | None = None
    seal: str | None = None
    reached: float = 0.0
    reported: tuple[Span, ...] = ()
    gone: float | None = None

    def dumps(self) -> str:
        return json.dumps(self._replace(reported=[[span.start, span.end] for span in self.reported]))  # type: ignore[arg-type]

    @classmethod
    def loads(cls, text: str) -> "Entry":
        version, seal, reached, reported, gone = json.loads(text)
        return cls(version and tuple(version), seal, reached, tuple(Span(*pair) for pair in reported), gone)


class Ledger:
    def __init__(self, catalogue: Catalogue, key: str) -> None:
        self.catalogue, self.key = catalogue, key
        self._gone: dict[Path, Entry] = {}

    def first(self, value: list[int | None]) -> list[int | None]:
        """What this watch gave here when it first ran."""
        with self.catalogue.writing() as database:
            database.execute("INSERT OR IGNORE INTO watched VALUES (?, x'', ?)", (self.key, json.dumps(value)))
        [(kept,)] = self.catalogue.read("SELECT progress FROM watched WHERE watch = ? AND path = x''", self.key)
        return list(json.loads(kept))

    def versions(self) -> dict[bytes, Version | None]:
        """By path, those of the files that were there when the watch last ran."""
        rows = self.catalogue.read("SELECT path, progress FROM watched WHERE watch = ? AND path != x''", self.key)
        entries = [(key, Entry.loads(text)) for key, text in rows]
        gone = sorted((entry.gone, key, entry) for key, entry in entries if entry.gone)
        self._gone = {Path(os.fsdecode(key)): entry for _, key, entry in gone}
        return {key: entry.version for key, entry in entries if not entry.gone}

    def read(self, path: Path, version: Version | None = None) -> Entry:
        """A new path takes over the entry of a file of the same `version` that has vanished."""
        rows = self.catalogue.read(
            "SELECT progress FROM watched WHERE watch = ? AND path = ?", self.key, path_key(path)
        )
        moved = (entry for entry in self._gone.values() if version and entry.version == version)
        return (Entry.loads(rows[0][0]) if rows else next(moved, Entry()))._replace(gone=None)

    def write(self, entries: Mapping[Path, Entry]) -> None:
        for path in (path for path, entry in entries.items() if not entry.gone):
            self._gone.pop(path.absolute(), None)
        rows = [(self.key, path_key(path), entry.dumps()) for path, entry in entries.items()]
        with self.catalogue.writing() as database:
            database.executemany("REPLACE INTO watched VALUES (?, ?, ?)", rows)

    def forget(self, paths: Iterable[Path]) -> None:
        entries = {path.absolute(): self.read(path)._replace(gone=time.time()) for path in paths}
        self._gone |= (kept := {path: entry for path, entry in entries.items() if entry.reported})
        self.write(kept)
        dropped = [*(entries.keys() - kept.keys()), *list(self._gone)[:-REMEMBERED]]
        for path in dropped:
            self._gone.pop(path, None)
        with self.catalogue.writing() as database:
            rows = [(self.key, path_key(path)) for path in dropped]
            database.executemany("DELETE FROM watched WHERE watch = ? AND path = ?", rows)
