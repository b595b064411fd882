"""Put the routes, the page and the guard together."""

from pathlib import Path

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException as Refusal
from starlette.types import ASGIApp

from zsvmr import __version__
from zsvmr.errors import InputError, VideoError, ZsvmrError
from zsvmr.server import activity, download, handoff, library, media, results, search, selecting, speech
from zsvmr.server.guard import Guard
from zsvmr.server.service import Json, NotServed, Service
from zsvmr.server.watcher import Stopped

PAGE = {file.name: file for file in Path(__file__).with_name("page").iterdir()}
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
"""Not guessed, because the Windows registry often has JavaScript wrong."""


def build_app(service: Service) -> ASGIApp:
    # FastAPI's own documentation pages load scripts from the internet, so only the schema is served.
    app = FastAPI(title="zsvmr", version=__version__, docs_url=None, redoc_url=None, default_response_class=Json)
    app.state.service = service
    for routes in (search, results, library, media, speech, activity, selecting, download, handoff):
        app.include_router(routes.router, dependencies=[Depends(HTTPBearer(auto_error=False))])
    app.get("/", include_in_schema=False)(_index)
    app.get("/page/{name}", include_in_schema=False)(_page)
    for kind in (Refusal, RequestValidationError, ZsvmrError, OSError, Stopped):
        app.add_exception_handler(kind, _failure)
    return Guard(app, service.info)


async def _index() -> FileResponse:
    return await _page("index.html")


async def _page(name: str) -> FileResponse:
    if name not in PAGE:
        raise HTTPException(404)
    return FileResponse(PAGE[name], media_type=MEDIA_TYPES.get(PAGE[name].suffix))


async def _failure(request: Request, error: Exception) -> Json:
    """Every failure is one line under `detail`."""
    match error:
        case Refusal():
            return Json({"detail": error.detail}, error.status_code, error.headers)
        case RequestValidationError():
            first = error.errors()[0]
            return Json({"detail": f"{'.'.join(map(str, first['loc'][1:])) or 'body'}: {first['msg']}"}, 422)
        case NotServed():
            return Json({"detail": str(error)}, 404)
        case Stopped():
            return Json({"detail": "the server is stopping"}, 503)
    return Json({"detail": str(error)}, 422 if isinstance(error, InputError | VideoError) else 500)
