"""What the routes share: the models, the library, and the threads that do the work."""

import asyncio
import json
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query, Request
from fastapi.responses import JSONResponse

from zsvmr.errors import VideoError, ZsvmrError
from zsvmr.folders import data_folder
from zsvmr.locator import Locator
from zsvmr.methods import Method
from zsvmr.moments import Progress, Scores, Span, Times
from zsvmr.server.discovery import ServerInfo
from zsvmr.server.entries import follow_renames
from zsvmr.server.previews import Previews
from zsvmr.server.recordings import Item, Items
from zsvmr.server.selections import Selections
from zsvmr.server.served import Served
from zsvmr.server.watcher import Stopped, Watcher
from zsvmr.store.indexer import StoredFootage
from zsvmr.store.library import Library

Result = TypeVar("Result")

SEARCHERS = 4
"""More requests than this wait their turn, so that memory does not grow with the number of clients."""
EXPORTERS = 2
"""Exports have threads of their own, so that they never hold up a thumbnail or a preview."""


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
        self.exporters = ThreadPoolExecutor(EXPORTERS, "zsvmr-export")
        self.measurer = ThreadPoolExecutor(1, "zsvmr-activity")
        self.movement: dict[tuple[str, Span], tuple[Times, Scores]] = {}
        """By fingerprint and stretch, when something moves and how much. Only the measurer touches it."""
        self._items, self._items_lock = Items(self.watcher.snapshot.library), threading.Lock()
        self.downloads: dict[str, Path] = {}
        self.selections = Selections(data_folder() / "selections")

    @classmethod
    @contextmanager
    def open(cls, locator: Locator, served: Served, info: ServerInfo, progress: Progress) -> Iterator["Service"]:
        with tempfile.TemporaryDirectory(prefix="zsvmr-serve-", ignore_cleanup_errors=True) as scratch:
            service = cls(locator, served, info, Path(scratch), progress)
            with (
                service.searchers,
                service.handoffs,
                service.decoders,
                service.exporters,
                service.measurer,
                service.watcher.running(),
            ):
                follower = threading.Thread(target=follow_renames, args=(service.watcher, service.selections))
                follower.start()
                try:
                    yield service
                finally:
                    service.watcher.stop()
                    follower.join()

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

    def key(self, id: str) -> str:
        """What the guard accepts in place of the token, for the pictures of one video or recording."""
        return self.info.sign("video", id)

    def items(self, library: Library | None = None) -> Items:
        """Those of the library as it is now, or as a search saw it."""
        with self._items_lock:
            if self._items.library is not (latest := self.watcher.snapshot.library):
                self._items = Items(latest, self._items)
            items = self._items
        return items if library is None or library is items.library else Items(library, items)

    def item(self, id: str, library: Library | None = None) -> Item:
        if not (item := self.items(library).by_id.get(id)):
            raise NotServed("no such video in the library")
        return item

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


def _item(service: ServiceOf, video: str) -> Any:
    return service.item(video)


ItemOf = Annotated[Item, Depends(_item)]
FootageOf = Annotated[StoredFootage, Depends(_footage)]
