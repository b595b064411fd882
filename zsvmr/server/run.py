"""Start the server on loopback, and stop it cleanly."""

import re
import secrets
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import uvicorn

from zsvmr.errors import InputError
from zsvmr.locator import Locator
from zsvmr.moments import Progress, no_progress
from zsvmr.server.app import build_app
from zsvmr.server.discovery import HOST, ServerInfo
from zsvmr.server.served import Served
from zsvmr.server.service import Service

USUAL_PORT = 8765


class Server(uvicorn.Server):
    """`link` opens the page. The token is in its fragment, which a browser sends to nobody."""

    def __init__(self, service: Service, listener: socket.socket) -> None:
        config = uvicorn.Config(
            build_app(service),
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
        )
        super().__init__(config)
        self.service, self.listener = service, listener
        self.link = f"http://{HOST}:{service.info.port}/#token={quote(service.info.token, safe='')}"

    def run_until_stopped(self, on_ready: Callable[[str], None]) -> None:
        with self.service.info.posted(self.service.store):
            on_ready(self.link)
            self.run([self.listener])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Hang up first: a paused player holds its connection for ever."""
        self.service.watcher.stop()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


@contextmanager
def open_server(
    locator: Locator,
    paths: Sequence[Path],
    setup: dict[str, Any],
    *,
    port: int | None = None,
    token: str | None = None,
    progress: Progress = no_progress,
) -> Iterator[Server]:
    """Load the models and start indexing. Without `port`, the usual one is taken, or any if that is in use."""
    if token and not re.fullmatch(r"[!-~]{1,512}", token):
        raise InputError("ZSVMR_TOKEN must be at most 512 ASCII characters, with no spaces")
    served = Served(paths)
    with _listen(port) as listener:
        info = ServerInfo(listener.getsockname()[1], token or secrets.token_urlsafe(24), setup)
        _warm_up(locator, progress)
        with Service.open(locator, served, info, progress) as service:
            yield Server(service, listener)


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(InputError):
            return _listen(USUAL_PORT)
    try:
        listener = socket.create_server((HOST, port or 0))
    except OSError as error:
        raise InputError(f"port {port}: {str(error.strerror).partition(' (')[0]}; choose another with --port") from None
    # asyncio does this only for sockets of its own making. Without it, each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(locator: Locator, progress: Progress) -> None:
    progress("Loading the models", 0, 0)
    locator.prepare(["a person opens a door before she sits down and reads"])
    fit = locator.encoder.fit
    locator.encoder.encode_frames([np.zeros((fit.height, fit.width, 3), np.uint8)])
    progress("Loading the models", 1, 1)
