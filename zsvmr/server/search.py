"""The routes that search, and that say what there is to search."""

import asyncio
import os
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from zsvmr import __version__
from zsvmr.clock import format_time, parse_time
from zsvmr.errors import InputError, VideoError
from zsvmr.export import FORMATS
from zsvmr.locator import Picture
from zsvmr.methods.base import Curve
from zsvmr.moments import Moment
from zsvmr.request import Request
from zsvmr.server.service import Json, Service, ServiceOf
from zsvmr.server.watcher import Snapshot
from zsvmr.store.files import Video

FIRST_VIDEO_SECONDS = 30.0
CURVE_POINTS = 4000
PROBLEMS_SHOWN = 100

router = APIRouter()


class Wanted(BaseModel):
    model_config = ConfigDict(extra="forbid")

    q: str | None = Field(None, description="What happens, as a sentence.")
    like: str | None = Field(None, description="In place of `q`: search with a frame of this video.")
    at: str = Field("0", description="The time of that frame.")

    def query(self, service: Service) -> str | Picture:
        if self.q is not None and self.like is None:
            return self.q
        if self.q is not None or self.like is None:
            raise InputError("give either q, or like and at")
        video, time = service.footage(self.like).video, parse_time(self.at)
        path = video.path
        if not (frames := service.locator.frames(path, [time], service.locator.encoder.fit, video.track)):
            raise VideoError(path, f"the frame at {format_time(time)} is unreadable")
        return Picture(f"{_readable(path.name)} at {format_time(time)}", frames[0].pixels)


class Limited(Wanted):
    top: int | None = Field(None, description="The most moments to return: 5, or no limit with `all`.")
    all: bool = Field(False, description="Every likely occurrence, in order of time.")
    min_confidence: float | None = Field(None, description="Leave out less certain moments (0 to 1).")
    start: str | None = Field(None, alias="from", description="Search from here: seconds or h:mm:ss.")
    end: str | None = Field(None, alias="to", description="Search up to here.")


class InVideo(Wanted):
    video: str = Field(description="A moment's `video`, or an `id`.")


@router.get("/api/locate", response_model=list[Moment])
async def locate(service: ServiceOf, asked: Annotated[Limited, Query()]) -> Json:
    """The moments that `zsvmr locate` prints, best first.

    Only the videos that are indexed so far are searched, and the header `Zsvmr-Waiting` counts the others.
    While none is ready, the answer waits up to 30 s for the first.
    """
    if not service.watcher.snapshot.videos:
        await asyncio.to_thread(service.watcher.wait_for_any, FIRST_VIDEO_SECONDS)
    moments, snapshot = await service.run_in(service.searchers, _search, service, asked)
    return Json([moment.to_json() for moment in moments], headers={"Zsvmr-Waiting": str(len(snapshot.waiting))})


@router.get("/api/search", include_in_schema=False)
async def search(service: ServiceOf, asked: Annotated[Limited, Query()]) -> Json:
    """The same for the page, at once, with what it needs to show each moment. A person goes before indexing."""
    with service.watcher.paused():
        moments, snapshot = await service.run_in(service.searchers, _search, service, asked)
    found = [moment.to_json() | {"file": _describe(service, snapshot.footage_of(moment).video)} for moment in moments]
    return Json({"moments": found, "revision": snapshot.revision})


@router.get("/api/curves")
async def curves(service: ServiceOf, asked: Annotated[InVideo, Query()]) -> Json:
    """How well each frame of one video matches: a `text`, `times` and `scores` for each event of the query."""
    footage = service.footage(asked.video)
    answer = await service.run_in(service.searchers, lambda: service.locator.answer(footage, asked.query(service)))
    return Json([_thinned(curve) for curve in answer.curves if len(curve.times)])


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
        [_describe(service, each.video) for each in service.watcher.snapshot.library.footage[skip : skip + limit]]
    )


def _search(service: Service, asked: Limited) -> tuple[list[Moment], Snapshot]:
    """Files may have changed since the folders were last listed, and no answer should come from one that has."""
    start, end = (None if time is None else parse_time(time) for time in (asked.start, asked.end))
    request = Request.of(
        asked.query(service), top=asked.top, all=asked.all, min_confidence=asked.min_confidence, start=start, end=end
    )
    snapshot = service.watcher.snapshot
    moments = service.locator.run(snapshot.library, request).moments
    if all(map(service.is_current, {moment.video for moment in moments})):
        return moments, snapshot
    service.watcher.refresh()
    snapshot = service.watcher.snapshot
    return service.locator.run(snapshot.library, request).moments, snapshot


def _describe(service: Service, video: Video) -> dict[str, Any]:
    return {
        "id": video.fingerprint,
        "video": str(video.path),
        "name": _readable(video.path.name),
        "duration": video.duration,
        "key": service.key(video),
    }


def _readable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _thinned(curve: Curve) -> dict[str, Any]:
    """Of each few neighbours keep the best, so that no peak is lost."""
    parts = np.array_split(np.arange(len(curve.times)), min(len(curve.times), CURVE_POINTS))
    kept = [part[curve.scores[part].argmax()] for part in parts]
    times, scores = curve.times[kept].round(3), curve.scores[kept].astype(float).round(5)
    return {"text": curve.text or "the picture", "times": times.tolist(), "scores": scores.tolist()}
