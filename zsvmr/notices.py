"""Things that a user should know and that stop nothing. Each is logged, and handed to whoever is collecting them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Kind = Literal["unreadable", "out_of_reach", "store", "model", "query", "results", "clock", "export", "dataset"]

_log = logging.getLogger("zsvmr")
_collectors: ContextVar[tuple[list["Notice"], ...]] = ContextVar("collectors", default=())


@dataclass(frozen=True)
class Notice:
    """`path` is the file or folder that `text` is about, if there is one."""

    kind: Kind
    text: str
    path: Path | None = None

    def __str__(self) -> str:
        return f"{self.path}: {self.text}" if self.path else self.text


def notify(kind: Kind, text: str, path: Path | None = None) -> None:
    notice = Notice(kind, text, path)
    _log.warning("%s", notice)
    for notices in _collectors.get():
        if notice not in notices:
            notices.append(notice)


@contextmanager
def collecting() -> Iterator[list[Notice]]:
    """Yield a list that gains each notice given in this thread, once."""
    notices: list[Notice] = []
    token = _collectors.set((*_collectors.get(), notices))
    try:
        yield notices
    finally:
        _collectors.reset(token)
