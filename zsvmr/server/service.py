"""What the routes share: the models, the library, and the threads that do the work."""

import asyncio
import json
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query, Request
from fastapi.responses import JSONResponse

from zsvmr.errors import VideoError, ZsvmrError
from zsvmr.locator import Locator
from zsvmr.methods import Method
from zsvmr.moments import Progress
from zsvmr.server.discovery import ServerInfo
from zsvmr.server.previews import Previews
from zsvmr.server.served import Served
from zsvmr.server.watcher import Stopped, Watcher
from zsvmr.store.files import Video
from zsvmr.store.indexer import StoredFootage

Result = TypeVar("Result")

SEARCHERS = 4
"""More requests than this wait their turn, so that memory does not grow with the number of clients."""


class NotServed(ZsvmrError):
    """A request names a video that the library does not hold as it is now."""


class Service:
    def __init__(self, locator: Locator, served: Served, info: ServerInfo, scratch: Path, progress: Progress) -> None:
        self._given, self.served, self.info, self.scratch = locator, served, info, scratch
        self.store = locator.indexer.files.catalogue.folder
        indexing = self.new_locator(locator.method, lambda *state: self.watcher.advance(*state))
        self.watcher: Watcher = Watcher(served, indexing, progress)
        self.locator = self.new_locator(locator.method, self.unless_stopping)
        self.previews = Previews(scratch)
        self.searchers = ThreadPoolExecutor(SEARCHERS, "zsvmr-search")
        self.handoffs = ThreadPoolExecutor(SEARCHERS, "zsvmr-handoff")
        self.decoders = ThreadPoolExecutor(SEARCHERS, "zsvmr-media")

    @classmethod
    @contextmanager
    def open(cls, locator: Locator, served: Served, info: ServerInfo, progress: Progress) -> Iterator["Service"]:
        with tempfile.TemporaryDirectory(prefix="zsvmr-serve-", ignore_cleanup_errors=True) as scratch:
            service = cls(locator, served, info, Path(scratch), progress)
            with service.searchers, service.handoffs, service.decoders, service.watcher.running():
                yield service

    def new_locator(self, method: Method, progress: Progress) -> Locator:
        """One with the same models and store."""
        old = self._given
        options: dict[str, Any] = {"decoder": old.decoder, "exact": old.indexer.exact, "store": self.store}
        options["whisper"] = old.indexer.transcripts.transcriber.name
        return Locator(method=method, model=old.encoder, device=old.indexer.device, progress=progress, **options)

    async def run_in(self, pool: ThreadPoolExecutor, work: Callable[..., Result], *arguments: Any) -> Result:
        def start() -> Result:
            self.unless_stopping()
            return work(*arguments)

        return await asyncio.get_running_loop().run_in_executor(pool, start)

    def unless_stopping(self, *progress: object) -> None:
        """A `Progress` that ends the work when the server is told to stop."""
        if self.watcher.stopping.is_set():
            raise Stopped

    def key(self, video: Video) -> str:
        """What the guard accepts in place of the token, for the pictures of this video under its fingerprint."""
        return self.info.sign("video", video.fingerprint)

    def footage(self, name: str) -> StoredFootage:
        """The only way from a name in a request to a file. A name is looked up, and never opened as a path."""
        found = self.watcher.snapshot.videos.get(name)
        if found is None or self.served.outside([found.video.path]):
            raise NotServed("no such video in the library")
        try:
            found.video.check()
        except VideoError:
            raise NotServed(f"{found.video.path}: changed or moved since it was indexed") from None
        return found

    def is_current(self, name: str) -> bool:
        with suppress(NotServed):
            return bool(self.footage(name))
        return False


class Json(JSONResponse):
    """Escaped to ASCII as on the command line, because a file name need not be valid text."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


async def _service(request: Request) -> Service:
    return request.app.state.service  # type: ignore[no-any-return]


ServiceOf = Annotated[Service, Depends(_service)]


async def _footage(
    service: ServiceOf, video: Annotated[str, Query(description="A moment's `video`, or an `id`.")]
) -> Any:
    return service.footage(video)


FootageOf = Annotated[StoredFootage, Depends(_footage)]
