"""The routes that give curves, and that give the page a search's moments on the clocks of its items."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query
from pydantic import Field

from zsvmr.errors import InputError
from zsvmr.examples import Example
from zsvmr.exclusion import is_excluded
from zsvmr.locator import Picture
from zsvmr.methods.base import Curve
from zsvmr.moments import Scores, Times
from zsvmr.reach import scope_of
from zsvmr.request import MAX_TOP
from zsvmr.server.library import describe, is_in, readable
from zsvmr.server.search import Limited, Wanted, find
from zsvmr.server.service import Json, Service, ServiceOf
from zsvmr.store.library import Library

CURVE_POINTS, PAGE_POINTS = 4000, 50_000
"""The page zooms in on a day of footage, and so gets more."""

router = APIRouter()


class InVideo(Wanted):
    video: str = Field(description="A moment's `video`, or an `id`.")


class FromPage(Limited):
    """`size` is a `top` that gives way when every occurrence is asked for. `video` is an item's id."""

    size: int = MAX_TOP
    folder: str | None = None
    video: str | None = None

    def picture(self, service: Service, example: Example) -> Picture:
        """The page names an item, and a time on its clock."""
        if not (place := service.item(example.file).at(example.time or 0.0)):
            raise InputError("the recording has no footage of that example")
        video, at = place
        return super().picture(service, example._replace(file=video.fingerprint, time=at))

    def narrow(self, service: Service, library: Library) -> Library:
        videos = [link.file for link in service.item(self.video, library).links] if self.video else library.videos
        return library.only(each for each in videos if not self.folder or is_in(each, self.folder))


@router.get("/api/search", include_in_schema=False)
async def search(service: ServiceOf, asked: Annotated[FromPage, Query()]) -> Json:
    """Like `/api/locate`, at once, with what the page needs to show each moment. A person goes before indexing."""
    with service.watcher.paused():
        return Json(await service.run_in(service.searchers, _search, service, asked))


@router.get("/api/curves")
async def curves(service: ServiceOf, asked: Annotated[InVideo, Query()]) -> Json:
    """How well each frame of one video matches: a `text`, `source`, `times` and `scores` for each curve."""
    footage = service.footage(asked.video)
    answer = await service.run_in(
        service.searchers, lambda: service.locator.answer(footage, asked.q, **asked.options(service))
    )
    return Json([_described(curve, CURVE_POINTS) for curve in answer.curves if len(curve.times)])


@router.get("/api/item/curves", include_in_schema=False)
async def item_curves(service: ServiceOf, asked: Annotated[FromPage, Query()]) -> Json:
    return Json(await service.run_in(service.searchers, _curves, service, asked))


def _search(service: Service, asked: FromPage) -> dict[str, Any]:
    request, narrow = asked.request(service), partial(asked.narrow, service)
    result, snapshot = find(service, request if request.all else replace(request, top=asked.size), narrow)
    if result.is_every and not request.all:
        result, snapshot = find(service, request, narrow)
    items = service.items(snapshot.library)
    placed = list(filter(None, map(items.unplace, result.moments)))
    # The gaps of a recording that did not come first are shown on its timeline, and are no news here.
    aside = {
        link.file.path
        for item in items.by_id.values()
        if placed and item is not placed[0][0] and item.clocks
        for link in item.links
    }
    return {
        "moments": [fields | {"file": describe(service, item)} for item, fields in placed],
        "is_every": result.is_every,
        "notices": [readable(str(each)) for each in result.notices if each.kind != "clock" or each.path not in aside],
        "revision": snapshot.revision,
    }


def _curves(service: Service, asked: FromPage) -> list[dict[str, Any]]:
    library, request = service.watcher.snapshot.library, asked.request(service)
    if request.motion:
        return []
    searched_files = asked.narrow(service, library)
    kept = searched_files.only(each for each in searched_files.videos if not is_excluded(each.path, request.exclude))
    scope = scope_of(kept, request, service.locator.method)
    result = service.locator.run_in(scope, replace(request, top=1, all=False))
    if not result.moments:
        return []
    first = result.moments[0]
    searched = next(each for each in scope.recordings if any(str(k.file.path) == first.video for k in each.links))
    _, link = service.items(library).find(searched.links[0].file.path, first.track)
    return [_described(curve, PAGE_POINTS, link.offset) for curve in result.curves if len(curve.times)]


def _described(curve: Curve, points: int, offset: float = 0.0) -> dict[str, Any]:
    words = {"text": curve.text or "the picture", "source": curve.source, "states": curve.states}
    return words | _thinned(curve.times + offset, curve.scores, points)


def _thinned(times: Times, scores: Scores, points: int) -> dict[str, Any]:
    """Of each few neighbours keep the best, so that no peak is lost."""
    few = -(-len(times) // points)
    rows = np.pad(scores, (0, -len(scores) % few), "edge").reshape(-1, few)
    kept = np.arange(len(rows)) * few + rows.argmax(axis=1)
    return {"times": times[kept].round(3).tolist(), "scores": scores[kept].astype(float).round(5).tolist()}
