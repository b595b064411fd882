"""The library as the page shows it: a recording of many files is one item, on one clock that stays put."""

import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from functools import cached_property
from pathlib import Path
from typing import Any

from zsvmr.moments import Moment, Span
from zsvmr.recordings.chains import Link
from zsvmr.recordings.names import read_name
from zsvmr.recordings.recording import Recording
from zsvmr.store.files import Video
from zsvmr.store.library import Library

PREFIX = "r"
"""It begins the id of whatever may grow, and no fingerprint."""
CLOCK_STEP = 1.0
"""The page is told of a file's clock only if that is this far from where the last one's would be."""
_WORD = re.compile(r"[^\W\d_]{2,}\d{0,3}(?!\d)")


@dataclass(frozen=True, eq=False)
class Item:
    """A video, or a camera's recording. The offsets of its `links` need not start at 0."""

    id: str
    links: Sequence[Link[Video]]
    is_camera: bool

    @property
    def duration(self) -> float:
        return self.links[-1].span.end

    @cached_property
    def path(self) -> Path:
        """The file, or the folder that holds all the files."""
        return Path(os.path.commonpath([link.file.path.absolute() for link in self.links]))

    @cached_property
    def name(self) -> str:
        """A recording has the name of its folder, and the words that its files share."""
        track = "" if (number := self.links[0].file.track) is None else f" (track {number})"
        if len(self.links) == 1:
            return self.path.name + track
        first, last = (self.links[at].file.path.absolute().relative_to(self.path).with_suffix("") for at in (0, -1))
        shared = [word for word in _WORD.findall(str(first)) if word in _WORD.findall(str(last))]
        return " ".join(dict.fromkeys([self.path.name, *shared])) + track

    @cached_property
    def clocks(self) -> list[tuple[float, float]]:
        """Times on its clock, each with what the camera's read then, in seconds from 1970 in no time zone."""
        clocks: list[tuple[float, float]] = []
        for link in self.links if self.is_camera else ():
            if link.clock:
                reading = link.clock.replace(tzinfo=UTC).timestamp()
                if not clocks or abs(reading - clocks[-1][1] - link.offset + clocks[-1][0]) >= CLOCK_STEP:
                    clocks.append((round(link.offset, 3), reading))
        return clocks

    def at(self, time: float) -> tuple[Video, float] | None:
        """The file that holds a time, and the time in that file. None in a gap."""
        link = self.links[max(0, bisect_right(self.links, time, key=lambda link: link.offset) - 1)]
        is_held = link.offset <= time and (time <= link.span.end or link is self.links[-1])
        return (link.file, time - link.offset) if is_held else None

    def place(self, moment: Moment) -> Moment | None:
        """Move a moment from this clock onto its files. None if they hold nothing of it."""
        links = [link for link in self.links if link.span.overlap(moment.span)] if self.is_camera else self.links
        if not links:
            return None
        held = Span(max(moment.start, links[0].offset), moment.end)
        return Recording.of(links, {}).place(_moved(moment, held, -links[0].offset))


class Items:
    """While a recorder adds files and deletes old ones, its item keeps the id and the clock that it had `before`."""

    def __init__(self, library: Library, before: "Items | None" = None) -> None:
        self.library, self.by_id = library, dict[str, Item]()
        self._by_file: dict[tuple[Path, int | None], tuple[Item, Link[Video]]] = {}
        for recording in library.recordings:
            item = (before and before._continued(recording.links)) or _new(recording.links)
            if item.id in self.by_id:
                item = _new(recording.links)
            while item.id in self.by_id:  # Recordings may begin with files that are alike.
                item = replace(item, id=f"{item.id}_")
            self.by_id[item.id] = item
            self._by_file |= {(link.file.path, link.file.track): (item, link) for link in item.links}
        earlier = before._seen.items() if before else ()
        # A file that has grown is out of the library until its new end is indexed.
        self._seen: dict[tuple[Path, int | None], tuple[Item, Link[Video]]] = {
            file: place for file, place in earlier if file not in self._by_file and os.path.exists(file[0])
        } | self._by_file

    def find(self, path: Path | str, track: int | None) -> tuple[Item, Link[Video]]:
        """Where a file of the library lies."""
        return self._by_file[Path(path), track]

    def unplace(self, moment: Moment) -> tuple[Item, dict[str, Any]] | None:
        """The reverse of `Item.place`, as JSON. None if the moment's files are not of one item, in order."""
        (item, first), (other, last) = (self.find(moment.pieces[at].video, moment.track) for at in (0, -1))
        span = Span(moment.start, last.offset - first.offset + moment.pieces[-1].end)
        if item is not other or span.length <= 0:
            return None
        return item, _moved(moment, span, first.offset).to_json()

    def _continued(self, links: Sequence[Link[Video]]) -> Item | None:
        for link in links:
            item, old = self._seen.get((link.file.path, link.file.track), (None, link))
            if not (item and item.id.startswith(PREFIX) and (item.is_camera or _is_camera(links))):
                continue
            if (shift := old.offset - link.offset) > -CLOCK_STEP:
                return Item(item.id, [each._replace(offset=each.offset + max(0.0, shift)) for each in links], True)
        return None


def _moved(moment: Moment, span: Span, seconds: float) -> Moment:
    """With the ends of `span`, and all its times later by `seconds`."""
    steps = tuple(replace(step, start=step.start + seconds, end=step.end + seconds) for step in moment.steps)
    start, end = round(span.start + seconds, 3), round(span.end + seconds, 3)
    return replace(moment, start=start, end=end, steps=steps, parts=())


def _is_camera(links: Sequence[Link[Video]]) -> bool:
    return len(links) > 1 or links[0].file.is_growing or read_name(links[0].file.path).is_recorder


def _new(links: Sequence[Link[Video]]) -> Item:
    video, is_camera = links[0].file, _is_camera(links)
    return Item(PREFIX * bool(is_camera or video.seal) + video.fingerprint, links, is_camera)
