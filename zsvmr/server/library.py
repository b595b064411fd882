"""The routes that say what there is to search."""

import os
from typing import Annotated, Any

from fastapi import APIRouter, Query

from zsvmr import __version__
from zsvmr.export import FORMATS
from zsvmr.server.service import Json, Service, ServiceOf
from zsvmr.store.files import Video

PROBLEMS_SHOWN = 100

router = APIRouter()


@router.get("/api/status")
async def status(service: ServiceOf) -> Json:
    """How many videos are `ready` and `waiting`, the `progress` of indexing from 0 to 1, and any `problems`."""
    snapshot = service.watcher.snapshot
    return Json(
        {
            "version": __version__,
            "model": service.locator.encoder.name,
            "method": service.locator.method.name,
            "formats": list(FORMATS),
            "ready": len(snapshot.library),
            "seconds": round(sum(each.duration for each in snapshot.library.footage), 3),
            "waiting": len(snapshot.waiting),
            "progress": round(service.watcher.fraction, 3),
            "problem_count": len(snapshot.problems),
            "problems": snapshot.problems[:PROBLEMS_SHOWN],
            "revision": snapshot.revision,
        }
    )


@router.get("/api/videos")
async def videos(
    service: ServiceOf, skip: Annotated[int, Query(ge=0)] = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> Json:
    """The videos that are ready. A `key` opens that video's pictures without the token, until the server stops."""
    return Json(
        [describe(service, each.video) for each in service.watcher.snapshot.library.footage[skip : skip + limit]]
    )


def describe(service: Service, video: Video) -> dict[str, Any]:
    return {
        "id": video.fingerprint,
        "video": str(video.path),
        "name": readable(video.path.name),
        "duration": video.duration,
        "key": service.key(video),
    }


def readable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
