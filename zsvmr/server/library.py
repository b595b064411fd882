"""The routes that say what there is to search."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from zsvmr import __version__
from zsvmr.export import FORMATS
from zsvmr.moments import ALL_TIME, Span
from zsvmr.recordings.coverage import window_of
from zsvmr.recordings.when import read_period
from zsvmr.server.recordings import Item
from zsvmr.server.service import ItemOf, Json, Service, ServiceOf
from zsvmr.store.files import Video

PROBLEMS_SHOWN = 100

router = APIRouter()


class Paged(BaseModel):
    skip: int = Field(0, ge=0)
    limit: int = Field(100, ge=1, le=1000)


class Filtered(Paged):
    id: list[str] | None = None
    folder: str | None = None
    since: str | None = None
    until: str | None = None

    def items(self, service: Service) -> list[tuple[Item, Span]]:
        """Those that pass, each with the stretch of it that lies between the dates."""
        known, period = service.items(), read_period(self.since, self.until)
        found = [known.by_id[each] for each in self.id or known.by_id if each in known.by_id]
        if self.folder:
            found = [item for item in found if any(is_in(link.file, self.folder) for link in item.links)]
        if not period:
            return [(item, ALL_TIME) for item in found]
        covered = known.library.selection.covered
        return [(item, span) for item in found if covered and (span := window_of(item.links, period.on(covered)))]


@router.get("/api/status")
def status(service: ServiceOf) -> Json:
    """How many videos are `ready` and `waiting`, the `progress` of indexing from 0 to 1, and any `problems`."""
    snapshot, locator = service.watcher.snapshot, service.locator
    footage = snapshot.library.footage
    offers = {
        "confidence": locator.questions.calibration,
        "examples": locator.method.reads_pictures,
        "speech": any(each.spoken for each in footage),
        "clock": snapshot.library.selection.covered,
    }
    return Json(
        {
            "version": __version__,
            "model": locator.encoder.name,
            "method": locator.method.name,
            "formats": list(FORMATS),
            "offers": [name for name, is_offered in offers.items() if is_offered],
            "ready": len(snapshot.library),
            "seconds": round(sum(each.duration for each in footage), 3),
            "waiting": len(snapshot.waiting),
            "unheard": len(snapshot.unheard),
            "progress": round(service.watcher.fraction, 3),
            "problem_count": len(snapshot.problems),
            "problems": snapshot.problems[:PROBLEMS_SHOWN],
            "revision": snapshot.revision,
        }
    )


@router.get("/api/videos")
async def videos(service: ServiceOf, asked: Annotated[Paged, Query()]) -> Json:
    """The videos that are ready. A `key` opens that video's pictures without the token, until the server stops."""
    footage = service.watcher.snapshot.library.footage[asked.skip : asked.skip + asked.limit]
    return Json([_describe_file(service, each.video) for each in footage])


@router.get("/api/items", include_in_schema=False)
def items(service: ServiceOf, asked: Annotated[Filtered, Query()]) -> Json:
    """The same for the page, to which a recording is one item."""
    found = asked.items(service)[asked.skip : asked.skip + asked.limit]
    return Json([describe(service, item) for item, _ in found])


@router.get("/api/item/parts", include_in_schema=False)
def parts(service: ServiceOf, item: ItemOf) -> Json:
    """An item's files, each with its place on the item's clock."""
    return Json(
        [
            {"id": file.fingerprint, "key": service.key(file.fingerprint), "start": start, "end": start + file.duration}
            for file, start, _ in item.links
        ]
    )


@router.get("/api/folders", include_in_schema=False)
def folders(service: ServiceOf) -> Json:
    """Those that hold some of the items but not all, with their names from the folder that does hold all."""
    homes = Counter(item.path if len(item.links) > 1 else item.path.parent for item in service.items().by_id.values())
    held = Counter[Path]()
    for home, count in homes.items():
        held.update(dict.fromkeys([home, *home.parents], count))
    tops = [folder for folder, count in held.items() if count == homes.total()]
    depth = max((len(top.parts) for top in tops), default=0)
    return Json(
        [
            {"path": readable(str(folder)), "name": f"{readable('/'.join(folder.parts[depth:]))} ({count:,})"}
            for folder, count in sorted(held.items())
            if folder not in tops
        ]
    )


def is_in(video: Video, folder: str) -> bool:
    return readable(str(video.path.absolute())).startswith(folder.rstrip(os.sep) + os.sep)


def describe(service: Service, item: Item) -> dict[str, Any]:
    """`start` is where its footage begins. `files` is given for a camera's recording, and `clocks` if it has any."""
    return {
        "id": item.id,
        "video": str(item.path),
        "name": readable(item.name),
        "start": item.links[0].offset,
        "duration": item.duration,
        "key": service.key(item.id),
        "files": len(item.links) if item.is_camera else None,
        "clocks": item.clocks or None,
    }


def readable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _describe_file(service: Service, video: Video) -> dict[str, Any]:
    return {
        "id": video.fingerprint,
        "video": str(video.path),
        "name": readable(video.path.name),
        "duration": video.duration,
        "key": service.key(video.fingerprint),
    }
