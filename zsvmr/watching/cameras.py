"""Keep each camera's files in order by their names alone, to find a new file's neighbours without opening any."""

from bisect import bisect_left, insort
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from zsvmr.recordings.names import read_name

CONTEXT = 300.0
"""Seconds of footage on either side of what is new, from which the usual picture is judged."""
STEP_SECONDS, STEP_FILES = 3600.0, 64
"""The most of a camera's backlog that is searched at a time."""
NEIGHBOURS = 3
"""Files that are taken on either side, whatever their names say of time."""


class _Place(NamedTuple):
    order: float
    path: Path


class Cameras:
    def __init__(self) -> None:
        self._files: dict[str, list[_Place]] = {}
        self._undated: set[str] = set()

    def add(self, path: Path) -> str:
        """Returns the file's camera."""
        camera, place = self._place(path)
        files = self._files.setdefault(camera, [])
        if files[(at := bisect_left(files, place)) : at + 1] != [place]:
            insort(files, place)
        return camera

    def remove(self, path: Path) -> str:
        camera, place = self._place(path)
        files = self._files.get(camera, [])
        if files[(at := bisect_left(files, place)) : at + 1] == [place]:
            del files[at]
        if not files:
            self._files.pop(camera, None)
            self._undated.discard(camera)
        return camera

    def next_step(self, camera: str, new: Collection[Path]) -> tuple[list[Path], list[Path]]:
        """The earliest of the camera's `new` files; and all that are needed to search those."""
        files, is_dated = self._files[camera], camera not in self._undated
        if len(new) <= STEP_FILES:
            first = bisect_left(files, min(self._place(path)[1] for path in new))
        else:
            first = next(at for at, place in enumerate(files) if place.path in new)
        reach = files[first].order + STEP_SECONDS
        taken = [p for p in files[first : first + STEP_FILES] if p.path in new and (not is_dated or p.order <= reach)]
        context = CONTEXT * is_dated
        start = bisect_left(files, taken[0].order - context, key=lambda place: place.order)
        stop = max(
            bisect_left(files, taken[-1]) + 1, bisect_left(files, taken[-1].order + context, key=lambda p: p.order)
        )
        return [p.path for p in taken], [p.path for p in files[max(0, start - NEIGHBOURS) : stop + NEIGHBOURS]]

    def _place(self, path: Path) -> tuple[str, _Place]:
        name = read_name(path)
        if not name.start:
            self._undated.add(name.camera)
        return name.camera, _Place(name.start.timestamp() if name.start else name.number or 0, path)
