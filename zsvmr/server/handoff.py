"""The server's half of the hand-off: run a batch for `zsvmr locate`, and report on it line by line."""

import asyncio
import json
import threading
import time
from base64 import b64decode
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import PlainTextResponse, StreamingResponse

from zsvmr.errors import ZsvmrError
from zsvmr.locator import Picture
from zsvmr.methods import METHODS
from zsvmr.server.notices import relaying_notices
from zsvmr.server.service import Service, ServiceOf
from zsvmr.server.watcher import Stopped

BEAT_SECONDS = 1.0
BUSY_SECONDS = 0.01
"""A beat is sent only if the process used this much processor time since the last, so that a stuck one falls silent."""

router = APIRouter(include_in_schema=False)
Send = Callable[[str, Any], None]


class Handoff:
    """The body that `client.Client` posts."""

    def __init__(self, service: Service, body: bytes) -> None:
        self.service = service
        try:
            sent = json.loads(body)
            self.method, self.limits = METHODS[sent["method"]](**sent["options"]), dict(sent["limits"])
            self.searches = [(tuple(map(Path, each["paths"])), self._query(each)) for each in sent["searches"]]
            served = all(map(service.served.covers, {paths for paths, _ in self.searches}))
        except (ValueError, TypeError, KeyError, RecursionError, OSError):
            raise HTTPException(400, "not a hand-off from zsvmr locate") from None
        if not served:
            raise HTTPException(403, "outside the served paths")

    def run(self, send: Send) -> None:
        """The steps of `cli.searcher.Searcher`. A new locator remembers no query, and so repeats every notice."""
        locator = self.service.new_locator(self.method, lambda *state: send("progress", state))
        library = cache(lambda paths: locator.library(paths, on_error=lambda error: send("error", str(error))))
        with self.service.watcher.paused(), relaying_notices(partial(send, "notice")):
            if len(self.searches) > 1:
                locator.prepare(query for _, query in self.searches if isinstance(query, str))
            for paths, query in self.searches:
                locator.check(query, **self.limits)
                moments = locator.search(library(paths), query, **self.limits)
                send("moments", [moment.to_json() for moment in moments] if len(library(paths)) else None)

    def _query(self, search: dict[str, Any]) -> str | Picture:
        if search["pixels"] is None:
            return str(search["query"])
        fit, pixels = self.service.locator.encoder.fit, np.frombuffer(b64decode(search["pixels"]), np.uint8)
        return Picture(str(search["query"]), pixels.reshape(fit.height, fit.width, 3))


@router.get("/api/hello")
async def hello(service: ServiceOf, challenge: Annotated[str, Query(max_length=64)]) -> PlainTextResponse:
    return PlainTextResponse(service.info.sign("hello", challenge))


@router.post("/api/handoff")
async def hand_off(service: ServiceOf, request: Request) -> StreamingResponse:
    handoff = await asyncio.to_thread(Handoff, service, await request.body())
    return StreamingResponse(_report(handoff), media_type="application/x-ndjson")


async def _report(handoff: Handoff) -> AsyncIterator[str]:
    """A failure just ends the lines. The client then meets it in a run of its own, and reports it as ever."""
    loop, lines, over = asyncio.get_running_loop(), asyncio.Queue[str](), threading.Event()

    def send(kind: str, value: Any) -> None:
        if over.is_set():
            raise Stopped
        loop.call_soon_threadsafe(lines.put_nowait, json.dumps([kind, value]) + "\n")

    def work() -> None:
        with suppress(ZsvmrError, OSError, Stopped):
            handoff.run(send)

    job = loop.run_in_executor(handoff.service.handoffs, work)
    job.add_done_callback(lambda _: lines.put_nowait(""))
    try:
        while True:
            used = time.process_time()
            try:
                if not (line := await asyncio.wait_for(lines.get(), BEAT_SECONDS)):
                    return
                yield line
            except TimeoutError:
                if time.process_time() - used >= BUSY_SECONDS:
                    yield '["working", null]\n'
    finally:
        over.set()
