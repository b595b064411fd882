"""The route that gives the page a recording's activity, measured a little at a time while somebody looks at it."""

import time
from contextlib import suppress
from typing import Any

import numpy as np
from fastapi import APIRouter

from zsvmr.errors import VideoError
from zsvmr.methods.motion import CHUNK, amount_of_movement
from zsvmr.moments import Span
from zsvmr.server.recordings import Item
from zsvmr.server.service import ItemOf, Json, Service, ServiceOf

POINTS, FINEST_SECONDS = 4000, 1.0
WORK_SECONDS = 1.0
"""A request begins no new stretch after this long, so that the work ends soon after the page stops asking."""

router = APIRouter(include_in_schema=False)


@router.get("/api/item/activity")
async def activity(service: ServiceOf, item: ItemOf) -> Json:
    """How much moves at even `times`, from 0 to 1, and the share of the footage that is `measured` so far."""
    return Json(await service.run_in(service.measurer, _measure_some, service, item))


def _measure_some(service: Service, item: Item) -> dict[str, Any]:
    start, length = item.links[0].offset, item.duration - item.links[0].offset
    width = max(FINEST_SECONDS, length / POINTS)
    scores, activities = np.zeros(int(length / width) + 1), service.locator.indexer.activities()
    stretches = [
        (video, offset, Span(begin, min(begin + CHUNK, video.duration)))
        for video, offset, _ in item.links
        for begin in np.arange(0, video.duration, CHUNK).tolist()
    ]
    known, deadline, done = service.movement, time.monotonic() + WORK_SECONDS, 0
    for video, offset, span in stretches:
        if (key := (video.fingerprint, span)) not in known:
            if time.monotonic() > deadline:
                continue
            known[key] = np.empty(0), np.empty(0)
            with suppress(VideoError):  # A search for movement names the file.
                known[key] = amount_of_movement(activities.of(video, span), span)
        times, amounts = known[key]
        np.maximum.at(scores, ((times + offset - start) / width).astype(int).clip(0, len(scores) - 1), np.sqrt(amounts))
        done += 1
    for stale in [key for key in known if key[0] not in service.watcher.snapshot.videos]:
        del known[stale]
    middles = start + (np.arange(len(scores)) + 0.5) * width
    return {"times": middles.round(3).tolist(), "scores": scores.round(3).tolist(), "measured": done / len(stretches)}
