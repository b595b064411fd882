"""The routes that give the page a search's moments and curves."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query
from pydantic import Field

from zsvmr.methods.base import Curve
from zsvmr.server.library import describe
from zsvmr.server.search import Limited, Wanted, find
from zsvmr.server.service import Json, ServiceOf

CURVE_POINTS = 4000

router = APIRouter()


class InVideo(Wanted):
    video: str = Field(description="A moment's `video`, or an `id`.")


@router.get("/api/search", include_in_schema=False)
async def search(service: ServiceOf, asked: Annotated[Limited, Query()]) -> Json:
    """The same for the page, at once, with what it needs to show each moment. A person goes before indexing."""
    with service.watcher.paused():
        result, snapshot = await service.run_in(service.searchers, lambda: find(service, asked.request(service)))
    found = [
        moment.to_json() | {"file": describe(service, snapshot.footage_of(moment).video)} for moment in result.moments
    ]
    return Json({"moments": found, "revision": snapshot.revision})


@router.get("/api/curves")
async def curves(service: ServiceOf, asked: Annotated[InVideo, Query()]) -> Json:
    """How well each frame of one video matches: a `text`, `times` and `scores` for each event of the query."""
    footage = service.footage(asked.video)
    answer = await service.run_in(service.searchers, lambda: service.locator.answer(footage, asked.query(service)))
    return Json([_thinned(curve) for curve in answer.curves if len(curve.times)])


def _thinned(curve: Curve) -> dict[str, Any]:
    """Of each few neighbours keep the best, so that no peak is lost."""
    parts = np.array_split(np.arange(len(curve.times)), min(len(curve.times), CURVE_POINTS))
    kept = [part[curve.scores[part].argmax()] for part in parts]
    times, scores = curve.times[kept].round(3), curve.scores[kept].astype(float).round(5)
    return {"text": curve.text or "the picture", "times": times.tolist(), "scores": scores.tolist()}
