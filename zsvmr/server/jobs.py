"""Long work in a scratch folder, which reports its progress and ends when nobody listens to that."""

import asyncio
import shutil
import tempfile
import threading
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from zsvmr.moments import Progress
from zsvmr.server.service import Service
from zsvmr.server.watcher import Stopped

Result = TypeVar("Result")

REPORT_SECONDS = 0.2


class Job(Generic[Result]):
    """The folder is removed if the work fails or is abandoned. Otherwise that is left to the caller."""

    def __init__(self, service: Service, work: Callable[[Path, Progress], Result]) -> None:
        self._service, self._folder = service, Path(tempfile.mkdtemp(dir=service.scratch))
        self._share, self._abandoned = 0.0, threading.Event()
        self._future = service.exporters.submit(self._run, work)

    async def progress(self) -> AsyncGenerator[float, None]:
        """The share that is done, until the work ends. Closing this sooner ends the work."""
        done, loop = asyncio.Event(), asyncio.get_running_loop()
        self._future.add_done_callback(lambda _: self._abandoned.is_set() or loop.call_soon_threadsafe(done.set))
        try:
            while not done.is_set():
                yield round(self._share, 3)
                with suppress(TimeoutError):
                    await asyncio.wait_for(done.wait(), REPORT_SECONDS)
        finally:
            if not done.is_set() or self._future.exception():
                self._abandoned.set()
                self._future.add_done_callback(lambda _: self.tidy())

    def result(self) -> Result:
        return self._future.result()

    def tidy(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _run(self, work: Callable[[Path, Progress], Result]) -> Result:
        self._advance("Waiting", 0, 0)
        return work(self._folder, self._advance)

    def _advance(self, task: str, done: float, total: float) -> None:
        self._service.unless_stopping()
        if self._abandoned.is_set():
            raise Stopped
        self._share = done / total if total else 0.0
