"""Answer the queries of one `zsvmr locate` run: through a running server if one will, and otherwise here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zsvmr.cli.options import Settings, build_encoder, build_locator, build_method
from zsvmr.cli.queries import Asked
from zsvmr.encoders import Encoder
from zsvmr.encoders.queries import Picture
from zsvmr.errors import ZsvmrError
from zsvmr.folders import store_folder
from zsvmr.methods import METHODS
from zsvmr.moments import Moment, Progress
from zsvmr.server.discovery import find_servers

if TYPE_CHECKING:
    from zsvmr.locator import Locator
    from zsvmr.server.client import Client
    from zsvmr.store.library import Library


def describe_setup(settings: Settings, encoder: Encoder) -> dict[str, Any]:
    """What a server must have in common with a run to do its work."""
    return {"model": encoder.identity} | {name: settings[name] for name in ("device", "precision", "decoder", "exact")}


class Searcher:
    """`limits` are the keyword arguments of `Locator.search`."""

    def __init__(
        self,
        paths: Sequence[Path],
        settings: Settings,
        limits: dict[str, Any],
        on_error: Callable[[Exception], None],
        progress: Progress,
    ) -> None:
        self.paths, self.settings, self.limits = tuple(paths), settings, limits
        self.on_error, self.progress = on_error, progress
        self._library = lru_cache(maxsize=64)(self._open)
        self._handed: Iterator[list[Moment] | None] = iter(())
        self._unprepared: list[Asked] = []

    def prepare(self, batch: Sequence[Asked]) -> None:
        """Get ready for queries that have arrived together. Each must then be searched for, in this order."""
        self._library.cache_clear()  # Files may have changed while we waited for input.
        self._handed, self._unprepared = self._from_server(batch), list(batch)

    def search(self, asked: Asked) -> list[Moment] | None:
        """The moments, or None if no video could be read."""
        for moments in self._handed:
            self._unprepared.pop(0)
            return moments
        if len(self._unprepared) > 1:
            self._locator.prepare(each.query for each in self._unprepared)
        self._unprepared.clear()
        query = Picture(asked.query) if asked.is_picture else asked.query
        self._locator.check(query, **self.limits)
        library = self._library(self._paths(asked))
        return self._locator.search(library, query, **self.limits) if len(library) else None

    def _from_server(self, batch: Sequence[Asked]) -> Iterator[list[Moment] | None]:
        """Any mistake in the request is left for the run here to report."""
        with suppress(ZsvmrError):
            if self._client:
                from zsvmr.server.client import Search

                pixels = [Picture(each.query).fitted(self._encoder.fit) if each.is_picture else None for each in batch]
                searches = map(Search, map(self._paths, batch), (each.query for each in batch), pixels)
                yield from self._client.answers(list(searches))

    @cached_property
    def _client(self) -> "Client | None":
        if self.settings["method"] not in METHODS or not (servers := find_servers(store_folder())):
            return None
        from zsvmr.server.client import Client

        method, setup = build_method(self.settings), describe_setup(self.settings, self._encoder)
        alike = {path: info for path, info in servers.items() if info.setup == setup}
        return Client(alike, method, self.limits, self.on_error, self.progress)

    @cached_property
    def _encoder(self) -> Encoder:
        return build_encoder(self.settings, self.progress)

    @cached_property
    def _locator(self) -> "Locator":
        return build_locator({**self.settings, "model": self._encoder}, self.progress)

    def _paths(self, asked: Asked) -> tuple[Path, ...]:
        return (asked.video,) if asked.video else self.paths

    def _open(self, paths: tuple[Path, ...]) -> "Library":
        return self._locator.library(paths, on_error=self.on_error)
