"""Answers noted video by video, so that an interrupted run can go on where it stopped."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import zsvmr
from zsvmr.folders import store_folder
from zsvmr.moment_json import moment_from_json
from zsvmr.moments import Moment
from zsvmr.notices import notify

LIBRARIES = ("av", "numpy", "scikit-learn", "spacy", "torch")

Answers = dict[str, list[Moment]]
"""By label id. Each moment's `video` is a label's name for it."""


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()[:32]


def stamp(paths: Iterable[Path]) -> str:
    """Changes when any of the files does. The change time catches a rewrite that keeps the size and the date."""
    statuses = [(path.absolute(), path.stat()) for path in paths]
    return digest([(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for path, status in statuses])


class Journal:
    """A file in the store, named for the code and for `settings`, with a line for each video that is done."""

    def __init__(self, settings: Any) -> None:
        self._path = store_folder() / "bench" / f"{digest(_code(), settings)}.jsonl"
        self._done: dict[str, Answers] = {}
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError, KeyError, AttributeError):  # A kill can leave half a line.
                    key, answers = json.loads(line)
                    self._done[key] = {name: list(map(moment_from_json, moments)) for name, moments in answers.items()}

    def get(self, key: str) -> Answers | None:
        return self._done.get(key)

    def note(self, key: str, answers: Answers) -> None:
        line = json.dumps([key, {name: [each.to_json() for each in moments] for name, moments in answers.items()}])
        try:
            for folder in (store_folder(), self._path.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write(f"\n{line}")
        except OSError as error:
            notify("store", f"{error.strerror}, so this run cannot be resumed", self._path.parent)

    def discard(self) -> None:
        """Call this once the results are delivered."""
        with suppress(OSError):
            self._path.unlink()
            self._path.parent.rmdir()


@cache
def _code() -> str:
    files = sorted(path for path in Path(zsvmr.__file__).parent.rglob("*") if path.suffix in (".py", ".txt", ".json"))
    return digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in files], list(map(version, LIBRARIES)))
