"""The route that searches, and its parameters."""

import asyncio
from collections.abc import Callable
from dataclasses import fields
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from zsvmr.clock import format_time, parse_time
from zsvmr.errors import InputError, VideoError
from zsvmr.locator import Picture
from zsvmr.moments import Moment, Where
from zsvmr.request import Request, Result
from zsvmr.server.library import readable
from zsvmr.server.service import Json, Service, ServiceOf
from zsvmr.server.watcher import Snapshot
from zsvmr.store.library import Library

FIRST_VIDEO_SECONDS = 30.0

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
        return Picture(f"{readable(path.name)} at {format_time(time)}", frames[0].pixels)


class Limited(Wanted):
    top: int | None = Field(None, description="The most moments to return: 5, or no limit with `all`.")
    all: bool = Field(False, description="Every likely occurrence, in order of time.")
    min_confidence: float | None = Field(None, description="Leave out less certain moments (0 to 1).")
    start: str | None = Field(None, alias="from", description="Search from here: seconds or h:mm:ss.")
    end: str | None = Field(None, alias="to", description="Search up to here.")
    in_: Where = Field("all", alias="in", description="Where to look.")
    since: str | None = Field(None, description="From this time on the wall clock, in words or digits.")
    until: str | None = Field(None, description="Up to this time on the wall clock.")
    motion: bool = Field(False, description="In place of `q`: find any movement.")
    region: str | None = Field(None, description="With `motion`: X,Y,W,H in fractions of the picture.")

    def request(self, service: Service) -> Request:
        start, end = (None if time is None else parse_time(time) for time in (self.start, self.end))
        options = self.model_dump(include={each.name for each in fields(Request)} - {"like"}) | {
            "start": start,
            "end": end,
        }
        return Request.of(None if self.motion and not (self.q or self.like) else self.query(service), **options)


@router.get("/api/locate", response_model=list[Moment])
async def locate(service: ServiceOf, asked: Annotated[Limited, Query()]) -> Json:
    """The moments that `zsvmr locate` prints, best first.

    Only the videos that are indexed so far are searched, and the header `Zsvmr-Waiting` counts the others.
    While none is ready, the answer waits up to 30 s for the first.
    """
    if not service.watcher.snapshot.videos:
        await asyncio.to_thread(service.watcher.wait_for_any, FIRST_VIDEO_SECONDS)
    result, snapshot = await service.run_in(service.searchers, lambda: find(service, asked.request(service)))
    moments = [moment.to_json() for moment in result.moments]
    return Json(moments, headers={"Zsvmr-Waiting": str(len(snapshot.waiting))})


def find(
    service: Service, request: Request, narrow: Callable[[Library], Library] = lambda library: library
) -> tuple[Result, Snapshot]:
    """Files may have changed since the folders were last listed, and no answer should come from one that has."""
    snapshot = service.watcher.snapshot
    result = service.locator.run(narrow(snapshot.library), request)
    if all(map(service.is_current, {part.video for moment in result.moments for part in moment.pieces})):
        return result, snapshot
    service.watcher.refresh()
    snapshot = service.watcher.snapshot
    return service.locator.run(narrow(snapshot.library), request), snapshot
