"""The server's half of the hand-off: run a batch for `zsvmr locate`, and report on it line by line."""

import asyncio
import json
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import PlainTextResponse, StreamingResponse

from zsvmr.errors import ZsvmrError
from zsvmr.methods import METHODS
from zsvmr.server.service import Service, ServiceOf
from zsvmr.server.watcher import Stopped
from zsvmr.server.wire import request_from_json, result_to_json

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
            self.method, fit = METHODS[sent["method"]](**sent["options"]), service.locator.encoder.fit
            self.searches = [
                (tuple(map(Path, each["paths"])), request_from_json(each["request"], fit)) for each in sent["searches"]
            ]
            served = all(map(service.served.covers, {paths for paths, _ in self.searches}))
        except (ValueError, TypeError, KeyError, RecursionError, OSError):
            raise HTTPException(400, "not a hand-off from zsvmr locate") from None
        if not served:
            raise HTTPException(403, "outside the served paths")

    def run(self, send: Send) -> None:
        """A new locator remembers no query, and so repeats every notice."""
        locator = self.service.new_locator(self.method, lambda *state: send("progress", state))
        with self.service.watcher.paused():
            for result in locator.run_all(self.searches, lambda error: send("error", [str(error.path), error.reason])):
                send("result", result_to_json(result))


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
