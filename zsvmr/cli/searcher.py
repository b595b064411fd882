"""Answer the queries of one `zsvmr locate` run: through a running server if one will, and otherwise here."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zsvmr.cli.options import Settings, build_encoder, build_locator, build_method
from zsvmr.encoders import Encoder
from zsvmr.errors import ZsvmrError
from zsvmr.folders import store_folder
from zsvmr.methods import METHODS
from zsvmr.moments import Progress
from zsvmr.request import Request, Result
from zsvmr.server.discovery import find_servers
from zsvmr.speech import DEFAULT_WHISPER
from zsvmr.video.find import OnError

if TYPE_CHECKING:
    from zsvmr.locator import Locator
    from zsvmr.server.client import Client


def describe_setup(settings: Settings, encoder: Encoder) -> dict[str, Any]:
    """What a server must have in common with a run to do its work."""
    models = {"model": encoder.identity, "whisper": settings.get("whisper", DEFAULT_WHISPER)}
    return models | {name: settings[name] for name in ("device", "precision", "decoder", "exact")}


class Searcher:
    def __init__(self, settings: Settings, on_error: OnError, progress: Progress) -> None:
        self.settings, self.on_error, self.progress = settings, on_error, progress

    def run_all(self, searches: Sequence[tuple[tuple[Path, ...], Request]]) -> Iterator[Result]:
        """See `Locator.run_all`."""
        waiting = list(searches)
        with suppress(ZsvmrError):  # Any mistake in the request is left for the run here to report.
            for result in self._client.run_all(searches, self._encoder.fit) if self._client else ():
                waiting.pop(0)
                yield result
        if waiting:
            yield from self._locator.run_all(waiting, self.on_error)

    @cached_property
    def _client(self) -> "Client | None":
        if self.settings["method"] not in METHODS or not (servers := find_servers(store_folder())):
            return None
        from zsvmr.server.client import Client

        method, setup = build_method(self.settings), describe_setup(self.settings, self._encoder)
        alike = {path: info for path, info in servers.items() if info.setup == setup}
        return Client(alike, method, self.on_error, self.progress)

    @cached_property
    def _encoder(self) -> Encoder:
        return build_encoder(self.settings, self.progress)

    @cached_property
    def _locator(self) -> "Locator":
        return build_locator({**self.settings, "model": self._encoder}, self.progress)
