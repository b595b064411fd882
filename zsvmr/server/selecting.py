"""The routes through which the page reads and changes named selections."""

import json
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, ConfigDict, Field

from zsvmr.errors import InputError
from zsvmr.moment_json import moment_from_json
from zsvmr.records import Record, Records
from zsvmr.server.entries import Linker
from zsvmr.server.library import describe
from zsvmr.server.recordings import PREFIX
from zsvmr.server.selections import Entries, checked, read_entries
from zsvmr.server.service import Json, Service, ServiceOf

PLACING = ("fingerprints", "parts", "track", "clock_start", "clock_end")
"""The fields that are worked out anew when a moment's ends move."""

router = APIRouter(include_in_schema=False)


class Change(BaseModel):
    """One step. Steps name moments by key and not by place, so that those of two pages can be taken in any order."""

    model_config = ConfigDict(extra="forbid")

    key: str
    moment: dict[str, Any] | None = Field(None, description="Its new fields. A new key goes at the end.")
    before: str | None = Field(None, description="Move it in front of this key, or to the end if that is empty.")
    remove: bool = False

    def apply(self, entries: Entries, stored: Callable[[Record], Record]) -> None:
        keys = [each["key"] for each in entries]
        place = keys.index(self.key) if self.key in keys else len(keys)
        entry = entries.pop(place) if self.key in keys else None
        if self.moment is not None:
            is_new, entry = entry is None, stored(checked(self.moment | {"key": self.key}))
            if is_new and any(each["start"] == entry["start"] and _is_same(entry, each) for each in entries):
                return
        if entry and not self.remove:
            if self.before is not None:
                place = next((n for n, each in enumerate(entries) if each["key"] == self.before), len(entries))
            entries.insert(place, entry)


@router.get("/api/selections")
def selections(service: ServiceOf) -> Json:
    """Each `name`, with a `stamp` that changes when the selection does. The latest to change comes first."""
    return Json([{"name": name, "stamp": stamp} for name, stamp in service.selections.stamps().items()])


@router.get("/api/selection")
def read(service: ServiceOf, name: str) -> Json:
    """Its `path`, `stamp` and `moments`, as the page shows them. `file` is null for one that is not in the library."""
    stamp, path = service.selections.stamps().get(name), service.selections.path(name)
    return Json({"path": str(path), "stamp": stamp, "moments": _shown(service, service.selections.read(name))})


@router.patch("/api/selection")
def change(service: ServiceOf, name: str, changes: list[Change]) -> Json:
    """Take all the steps or none, and answer as `GET` does. A selection that does not exist is made."""
    stored = partial(_stored, service, Linker(service.watcher.snapshot))

    def edit(entries: Entries) -> Entries:
        entries = list(entries)
        for step in changes:
            step.apply(entries, stored)
        return entries

    service.selections.change(name, edit)
    return read(service, name)


@router.post("/api/selection/rename")
def rename(service: ServiceOf, name: str, to: str) -> None:
    service.selections.rename(name, to)


@router.delete("/api/selection")
def delete(service: ServiceOf, name: str) -> None:
    service.selections.delete(name)


async def _body(request: Request) -> bytes:
    return await request.body()


@router.post("/api/moments")
def moments(service: ServiceOf, name: str, body: Annotated[bytes, Depends(_body)]) -> Json:
    """Read a file of moments that the user gave the page."""
    try:
        text = body.decode(json.detect_encoding(body))
    except UnicodeError:
        raise InputError(f"{name}: not UTF-8 or UTF-16 text; save it again as UTF-8") from None
    return Json(_shown(service, read_entries(Records(name, text))))


def _is_same(one: Record, other: Record) -> bool:
    return all(one.get(name) == other.get(name) for name in ("video", "track", "start", "end", "parts"))


def _shown(service: Service, entries: Entries) -> list[Record]:
    """On the clocks of their items."""
    snapshot, shown = service.watcher.snapshot, []
    linker, items = Linker(snapshot), service.items(snapshot.library)
    for entry in entries:
        if not (placed := (moment := linker.moment(entry)) and items.unplace(moment)):
            shown.append(entry | {"file": None})
            continue
        then = zip(linker.videos(entry) or (), entry.get("fingerprints", ()), strict=False)
        has_changed = any(video.fingerprint != fingerprint and not video.seal for video, fingerprint in then)
        shown.append(_unplaced(entry) | placed[1] | {"file": describe(service, placed[0]), "changed": has_changed})
    return shown


def _stored(service: Service, linker: Linker, sent: Record) -> Record:
    """The reverse. The page names the `item` on whose clock it counts, unless the moment came to it without one."""
    id, is_camera = sent.pop("item", None), sent.pop("is_camera", False)
    if not isinstance(id, str):
        return linker.linked(sent)
    item = service.items(linker.snapshot.library).by_id.get(id)
    if not item and not is_camera:
        return sent | {"fingerprints": [id.removeprefix(PREFIX)]}
    if not (moment := item and item.place(moment_from_json(sent))):
        raise InputError("the recording has no footage of that moment")
    return linker.linked(_unplaced(sent) | moment.to_json())


def _unplaced(entry: Record) -> Record:
    return {name: value for name, value in entry.items() if name not in PLACING}
