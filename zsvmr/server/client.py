"""Hand a batch of queries to a running server, and give back what a run by itself would have found."""

import hmac
import json
import logging
import os
import secrets
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, fields, replace
from http.client import HTTPConnection, HTTPException
from itertools import product
from pathlib import Path
from typing import Any

from zsvmr.errors import VideoError
from zsvmr.frames import Pixels
from zsvmr.methods import Method
from zsvmr.moments import Moment, Progress, Step
from zsvmr.server.discovery import HOST, ServerInfo

log = logging.getLogger(__name__)

GREETING_SECONDS = 2.0
SILENCE_SECONDS = 5.0
"""A server that is at work says so every second."""


@dataclass(frozen=True)
class Search:
    """With `pixels`, the query is that picture and `query` is its name."""

    paths: tuple[Path, ...]
    query: str
    pixels: Pixels | None = None


@dataclass
class Client:
    """One of the `servers` that fails is not tried again."""

    servers: dict[Path, ServerInfo]
    method: Method
    limits: dict[str, Any]
    on_error: Callable[[VideoError], None]
    progress: Progress

    def answers(self, searches: Sequence[Search]) -> Iterator[list[Moment] | None]:
        """For each search its moments, or None if no video could be read. What it leaves out is for the caller to do.

        Notices and errors are held back until their search is done, so that none is shown twice if it never is.
        """
        if not all(_can_retype(search.paths) for search in searches):
            return
        waiting, held = list(searches), list[tuple[str, str]]()
        for kind, value in self._events(searches):
            if kind == "progress":
                self.progress(*value)
            elif kind in ("notice", "error"):
                held.append((kind, value))
            elif kind == "moments":
                paths = waiting.pop(0).paths
                for level, message in held:
                    if level == "error":
                        self.on_error(VideoError(*_as_typed(message, paths).split(": ", 1)))
                    else:
                        log.warning("%s", _as_typed(message, paths))
                held.clear()
                yield None if value is None else [_moment(each, paths) for each in value]

    def _events(self, searches: Sequence[Search]) -> Iterator[list[Any]]:
        """What the first server that takes the batch has to say, for as long as it says it."""
        for path, info in list(self.servers.items()):
            accepted = False
            try:
                with closing(_connect(info)) as connection:
                    headers = {"Authorization": f"Bearer {info.token}"}
                    connection.request("POST", "/api/handoff", self._handoff(searches), headers)
                    with connection.getresponse() as response:
                        if accepted := response.status == 200:
                            yield from map(json.loads, response)
            except (OSError, HTTPException, ValueError) as error:
                del self.servers[path]
                if isinstance(error, ConnectionRefusedError):
                    with suppress(OSError):
                        path.unlink()
            if accepted:
                return

    def _handoff(self, searches: Sequence[Search]) -> bytes:
        options = [each.name for each in fields(self.method) if "help" in each.metadata]  # type: ignore[arg-type]
        handoff = {
            "method": self.method.name,
            "options": {name: getattr(self.method, name) for name in options},
            "limits": self.limits,
            "searches": [
                {
                    "paths": [str(path.absolute()) for path in search.paths],
                    "query": search.query,
                    "pixels": None if search.pixels is None else b64encode(search.pixels.tobytes()).decode(),
                }
                for search in searches
            ],
        }
        return json.dumps(handoff).encode()


def _connect(info: ServerInfo) -> HTTPConnection:
    """A connection whose other end has shown that it wrote the file. Any process may have taken the port since."""
    connection, challenge = HTTPConnection(HOST, info.port, timeout=GREETING_SECONDS), secrets.token_hex(16)
    proof = info.sign("hello", challenge).encode()
    try:
        connection.connect()
        connection.auto_open = False  # A second connection could reach someone else.
        connection.request("GET", f"/api/hello?challenge={challenge}")
        with connection.getresponse() as response:
            if not hmac.compare_digest(response.read(len(proof)), proof) or not connection.sock:
                raise HTTPException("another program has the port")
    except BaseException:
        connection.close()
        raise
    connection.sock.settimeout(SILENCE_SECONDS)
    return connection


def _moment(sent: dict[str, Any], paths: Sequence[Path]) -> Moment:
    steps = tuple(Step(**step) for step in sent["steps"])
    return replace(Moment(**sent), video=_as_typed(sent["video"], paths), steps=steps)


def _as_typed(text: str, paths: Sequence[Path]) -> str:
    """The server was given absolute paths. Put the one that `text` starts with back into the form that was typed."""
    for path in paths:
        whole = str(path.absolute())
        if text == whole or text.startswith(f"{whole}: "):
            return f"{path}{text[len(whole) :]}"
        if text.startswith(folder := whole.rstrip(os.sep) + os.sep):
            return str(path / "_")[:-1] + text[len(folder) :]
    return text


def _can_retype(paths: Sequence[Path]) -> bool:
    """Not if one place was named in both forms, for then a result might have come from either."""
    relative = [path.absolute() for path in paths if not path.is_absolute()]
    pairs = product(relative, filter(Path.is_absolute, paths))
    return not any(one.is_relative_to(other) or other.is_relative_to(one) for one, other in pairs)
