"""The route that searches, and its parameters."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from zsvmr.clock import parse_time
from zsvmr.errors import InputError
from zsvmr.examples import Example
from zsvmr.locator import Picture
from zsvmr.moments import Moment, Where
from zsvmr.request import Request, Result
from zsvmr.request_options import read_options
from zsvmr.server.library import readable
from zsvmr.server.service import Json, Service, ServiceOf
from zsvmr.server.watcher import Snapshot
from zsvmr.store.library import Library

FIRST_VIDEO_SECONDS = 30.0

router = APIRouter()


class Wanted(BaseModel):
    model_config = ConfigDict(extra="forbid")

    q: str | None = Field(None, description="What happens, as a sentence.")
    like: list[str] = Field(
        [], description="A right example: VIDEO@TIME, and #X,Y,W,H for a part. `q` may be left out."
    )
    at: str = Field("0", description="The time of an example that gives none.")
    unlike: list[str] = Field([], description="A wrong example.")
    not_: list[str] = Field([], alias="not", description="What must not be seen.")

    def picture(self, service: Service, example: Example) -> Picture:
        """A video of the library, by its name or id."""
        video = service.footage(example.file).video
        timed = example._replace(time=parse_time(self.at)) if example.time is None else example
        return timed.frame_of(video.path, readable(video.path.name), video.track)

    def options(self, service: Service) -> dict[str, Any]:
        options = read_options(self.model_dump(by_alias=True), partial(self.picture, service))
        if self.q is None and not (self.like or options.get("motion")):
            raise InputError("give either q, or like and at")
        return options

    def request(self, service: Service) -> Request:
        options = self.options(service)
        return Request((self.q or None) if self.like or options.get("motion") else self.q, **options)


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
    min_length: str | None = Field(None, description="Leave out shorter moments: seconds or h:mm:ss.")
    max_length: str | None = Field(None, description="Leave out longer moments.")
    shots: bool = Field(False, description="Widen moments to whole shots.")
    exclude: list[str] = Field([], description="A pattern of files to leave out.")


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
