"""What a request must show before any route sees it."""

import hmac
import re

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zsvmr.server.discovery import ServerInfo

MAX_ADDRESS, MAX_BODY = 32 * 1024, 2 * 1024 * 1024

OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
"""Any port, since a tunnel may change it. It is the name that DNS rebinding cannot fake."""
OPEN_TO_ALL = re.compile(r"/|/page/[\w.]+|/api/hello")
"""The page holds no data, and a greeting tells nothing."""
OPEN_WITH_KEY = {"/api/video": "video", "/api/frame": "video", "/api/preview": "video", "/api/download": "download"}
"""Each with the parameter that its key signs. <video>, <img> and links send no headers of ours.

A cookie would not do: browsers send it to every port of a host.
"""

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, info: ServerInfo) -> None:
        self.app, self.info = app, info

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await (self._refusal(scope) or self.app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        if not OWN_HOST.fullmatch(headers.get("host", "")):
            return _refuse(403, "the Host must be 127.0.0.1 or localhost")
        if len(scope["path"]) + len(scope["query_string"]) > MAX_ADDRESS:
            return _refuse(414, f"the address is over the limit of {MAX_ADDRESS:,} bytes")
        if not OPEN_TO_ALL.fullmatch(scope["path"]) and not self._has_token(headers) and not self._has_key(scope):
            advice = "open the link that `zsvmr serve` printed, or send `Authorization: Bearer TOKEN`"
            return _refuse(401, f"the token is missing or wrong: {advice}", {"WWW-Authenticate": "Bearer"})
        if "transfer-encoding" in headers:
            return _refuse(411, "a body needs a Content-Length")
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return _refuse(413, f"the body is over the limit of {MAX_BODY:,} bytes")
        return None

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode(), self.info.token.encode())

    def _has_key(self, scope: Scope) -> bool:
        """A key opens the pictures of one video until the server stops, or one export."""
        asked, signed = QueryParams(scope["query_string"]), OPEN_WITH_KEY.get(scope["path"])
        if not signed or len(names := asked.getlist(signed)) != 1:
            return False
        return hmac.compare_digest(asked.get("key", "").encode(), self.info.sign(signed, names[0]).encode())


def _refuse(status: int, reason: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": reason}, status, headers)
