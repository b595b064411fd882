"""Hand a batch of queries to a running server, and give back what a run by itself would have found."""

import hmac
import json
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, fields, replace
from http.client import HTTPConnection, HTTPException
from itertools import product
from pathlib import Path
from typing import Any

from zsvmr.errors import VideoError
from zsvmr.frames import Fit
from zsvmr.methods import Method
from zsvmr.moments import Moment, Progress
from zsvmr.notices import notify
from zsvmr.request import Request, Result
from zsvmr.server.discovery import HOST, ServerInfo
from zsvmr.server.wire import request_to_json, result_from_json

GREETING_SECONDS = 2.0
SILENCE_SECONDS = 5.0
"""A server that is at work says so every second."""


@dataclass
class Client:
    """One of the `servers` that fails is not tried again."""

    servers: dict[Path, ServerInfo]
    method: Method
    on_error: Callable[[VideoError], None]
    progress: Progress

    def run_all(self, searches: Sequence[tuple[tuple[Path, ...], Request]], fit: Fit) -> Iterator[Result]:
        """Like `Locator.run_all`. What it leaves out is for the caller to do.

        Notices and errors are held back until their search is done, so that none is shown twice if it never is.
        """
        if not all(_can_retype(paths) for paths, _ in searches):
            return
        options = [each.name for each in fields(self.method) if "help" in each.metadata]  # type: ignore[arg-type]
        body = {
            "method": self.method.name,
            "options": {name: getattr(self.method, name) for name in options},
            "searches": [
                {"paths": [str(path.absolute()) for path in paths], "request": request_to_json(request, fit)}
                for paths, request in searches
            ],
        }
        waiting, errors = [paths for paths, _ in searches], []
        for kind, value in self._events(json.dumps(body).encode()):
            if kind == "progress":
                self.progress(*value)
            elif kind == "error":
                errors.append(value)
            elif kind == "result":
                paths, result = waiting.pop(0), result_from_json(value)
                for path, reason in errors:
                    self.on_error(VideoError(_as_typed(Path(path), paths), reason))
                for notice in result.notices:
                    notify(notice.kind, notice.text, notice.path and _as_typed(notice.path, paths))
                errors.clear()
                moments = [_retyped(each, paths) for each in result.moments]
                yield replace(result, moments=moments)

    def _events(self, body: bytes) -> Iterator[list[Any]]:
        """What the first server that takes the batch has to say, for as long as it says it."""
        for path, info in list(self.servers.items()):
            accepted = False
            try:
                with closing(_connect(info)) as connection:
                    headers = {"Authorization": f"Bearer {info.token}"}
                    connection.request("POST", "/api/handoff", body, headers)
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


def _retyped(moment: Moment, paths: Sequence[Path]) -> Moment:
    parts = [replace(part, video=str(_as_typed(Path(part.video), paths))) for part in moment.pieces]
    return replace(moment, video=parts[0].video, parts=tuple(parts) if moment.parts else ())


def _as_typed(found: Path, paths: Sequence[Path]) -> Path:
    """The server was given absolute paths. Put the one that holds `found` back into the form that was typed."""
    holders = (path for path in paths if found.is_relative_to(path.absolute()))
    return next((path / found.relative_to(path.absolute()) for path in holders), found)


def _can_retype(paths: Sequence[Path]) -> bool:
    """Not if one place was named in both forms, for then a result might have come from either."""
    relative = [path.absolute() for path in paths if not path.is_absolute()]
    pairs = product(relative, filter(Path.is_absolute, paths))
    return not any(one.is_relative_to(other) or other.is_relative_to(one) for one, other in pairs)
