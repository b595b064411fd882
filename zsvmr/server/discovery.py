"""The private file in the store through which a running server can be found."""

import hmac
import json
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from zsvmr import __version__

HOST = "127.0.0.1"
INFO_FILES = "server-*.json"


@dataclass(frozen=True)
class ServerInfo:
    """`setup` holds whatever decides a frame's vector. `secret` is never sent, and dies with the server."""

    port: int
    token: str
    setup: dict[str, Any]
    secret: str = field(default_factory=secrets.token_hex)
    version: str = __version__

    def sign(self, purpose: str, text: str) -> str:
        return hmac.new(self.secret.encode(), f"{purpose} {text}".encode(), "sha256").hexdigest()

    @contextmanager
    def posted(self, store: Path) -> Iterator[None]:
        """Each server has a file of its own, so that none can remove another's."""
        store.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = store / INFO_FILES.replace("*", secrets.token_hex(8))
        try:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                json.dump(asdict(self), file)
            yield
        finally:
            path.unlink(missing_ok=True)


def find_servers(store: Path) -> dict[Path, ServerInfo]:
    """Those of this version that no other user could have written. Their servers may be gone."""
    found = {}
    with suppress(OSError):
        for path in sorted(store.glob(INFO_FILES)):
            with suppress(OSError, ValueError, TypeError):
                if _is_private(path) and (info := ServerInfo(**json.loads(path.read_bytes()))).version == __version__:
                    found[path] = info
    return found


def _is_private(path: Path) -> bool:
    if sys.platform == "win32":
        return True
    status = path.lstat()
    return path.is_file() and status.st_uid == os.getuid() and not status.st_mode & 0o077
