"""The routes that measure movement for the page: a little for each request, and so only while somebody waits."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query

from zsvmr.errors import VideoError
from zsvmr.methods.motion import CHUNK, amount_of_movement
from zsvmr.moments import ALL_TIME, Span
from zsvmr.recordings.chains import Link
from zsvmr.server.library import Filtered
from zsvmr.server.recordings import Item
from zsvmr.server.service import ItemOf, Json, Service, ServiceOf
from zsvmr.store.files import Video

POINTS, FINEST_SECONDS = 20_000, 1.0
WORK_SECONDS = 1.0
"""A request begins no new stretch after this long."""

router = APIRouter(include_in_schema=False)
Stretch = tuple[Link[Video], Span]


@router.get("/api/item/activity")
async def activity(service: ServiceOf, item: ItemOf) -> Json:
    """How much moves at even `times`, from 0 to 1, and the share of the footage that is `measured` so far."""
    return Json(await service.run_in(service.measurer, _activity, service, item))


@router.get("/api/measure")
async def measure(service: ServiceOf, asked: Annotated[Filtered, Query()]) -> Json:
    """Prepare a search for movement. It gives the share that is measured so far."""

    def work() -> float:
        return _measure_some(service, [each for item, span in asked.items(service) for each in _stretches(item, span)])

    return Json(await service.run_in(service.measurer, work))


def _stretches(item: Item, within: Span = ALL_TIME) -> Iterator[Stretch]:
    for link in item.links:
        for start in np.arange(0, link.file.duration, CHUNK).tolist():
            if within.overlap(Span(link.offset + start, min(link.offset + start + CHUNK, link.span.end))):
                yield link, Span(start, min(start + CHUNK, link.file.duration))


def _measure_some(service: Service, stretches: list[Stretch]) -> float:
    known, activities = service.movement, service.locator.indexer.activities()
    for stale in [key for key in known if key[0] not in service.watcher.snapshot.videos]:
        del known[stale]
    lacking = [(link.file, span) for link, span in stretches if (link.file.fingerprint, span) not in known]
    deadline = time.monotonic() + WORK_SECONDS
    for done, (video, span) in enumerate(lacking):
        if done and time.monotonic() > deadline:
            return 1 - (len(lacking) - done) / len(stretches)
        known[video.fingerprint, span] = np.empty(0), np.empty(0)
        with suppress(VideoError):  # The search for movement names the file.
            known[video.fingerprint, span] = amount_of_movement(activities.of(video, span), span)
    return 1.0


def _activity(service: Service, item: Item) -> dict[str, Any]:
    measured = _measure_some(service, stretches := list(_stretches(item)))
    start, length = item.links[0].offset, item.duration - item.links[0].offset
    width = max(FINEST_SECONDS, length / POINTS)
    scores = np.zeros(int(length / width) + 1)
    for link, span in stretches:
        if found := service.movement.get((link.file.fingerprint, span)):
            places = ((found[0] + link.offset - start) / width).astype(int).clip(0, len(scores) - 1)
            np.maximum.at(scores, places, np.sqrt(found[1]))
    middles = start + (np.arange(len(scores)) + 0.5) * width
    return {"times": middles.round(3).tolist(), "scores": scores.round(3).tolist(), "measured": measured}
