"""Named selections: files of moments in the data folder, which any number of pages and servers may change at once."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from filelock import FileLock

from zsvmr.atomic import replacing
from zsvmr.errors import InputError
from zsvmr.moment_json import moment_from_json
from zsvmr.records import Record, Records, brief, field
from zsvmr.store.stamps import Stamp

FORMAT = 1
SUFFIX = ".jsonl"
MAX_NAME_BYTES = 200
_UNSAFE = re.compile(r'[\0-\x1f%<>:"/\\|?*]|^\.|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.IGNORECASE)
"""What some system refuses in a file name, and the sign that stands in for it."""

Entries = list[Record]
"""Moments as JSON objects, in the user's order. Each has a `key` that no other in the selection has."""


class Selections:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, name: str) -> Path:
        stem = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)
        if not name.strip() or re.search("[\ud800-\udfff]", name) or len(stem.encode()) > MAX_NAME_BYTES:
            raise InputError(f"{brief(name)} cannot name a selection: use a short line of text")
        return self.folder / f"{stem}{SUFFIX}"

    def stamps(self) -> dict[str, str]:
        """For each name, text that changes whenever the selection does. The latest to change comes first."""
        found = []
        for path in self.folder.glob(f"*{SUFFIX}"):
            with suppress(OSError, InputError):
                if self.path(name := unquote(path.stem)) == path:
                    found.append((path.stat().st_mtime_ns, name, str(Stamp.of(path))))
        return {name: stamp for _, name, stamp in sorted(found, reverse=True)}

    def read(self, name: str) -> Entries:
        """One that does not exist is empty."""
        return read_entries(Records(path)) if (path := self.path(name)).exists() else []

    def change(self, name: str, edit: Callable[[Entries], Entries], *, create: bool = True) -> None:
        """Apply `edit` to the selection as it is now. The file is whole at every instant, and on disk on return."""
        with self._locked():
            path, before = self.path(name), self.read(name)
            if (after := edit(before)) != before or (create and not path.exists()):
                with replacing(path) as draft:
                    draft.write_text("".join(json.dumps(each | {"format": FORMAT}) + "\n" for each in after))

    def rename(self, name: str, new: str) -> None:
        with self._locked():
            path, target = self.path(name), self.path(new)
            if target.exists() and not (path.exists() and target.samefile(path)):
                raise InputError(f"there is a selection called {new} already")
            path.touch()
            path.rename(target)

    def delete(self, name: str) -> None:
        with self._locked():
            self.path(name).unlink(missing_ok=True)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            yield


def read_entries(records: Records) -> Entries:
    """Any file of moments will do. Fields that zsvmr does not know are kept."""
    entries: dict[str, Record] = {}
    with records.blamed():
        for number, record in enumerate(records, 1):
            entry = checked({"key": f"line {number}", "rank": number} | record)
            while entry["key"] in entries:
                entry["key"] += "+"
            entries[entry["key"]] = entry
    return list(entries.values())


def checked(record: Record) -> Record:
    """The entry with each of a moment's fields in its usual form."""
    if record.get("format", FORMAT) != FORMAT:
        raise InputError(f'"format" is {brief(record["format"])} and not {FORMAT}: this selection needs a newer zsvmr')
    field(record, "key", str)
    if not all(isinstance(each, str) for each in field({"fingerprints": []} | record, "fingerprints", list)):
        raise InputError("'fingerprints' must be a list of text")
    return record | moment_from_json(record).to_json()
