"""Examples as people name them: `FILE[@TIME][#X,Y,W,H]`, a JSON object, or a moment that was found."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from zsvmr.clock import format_time
from zsvmr.encoders.queries import Picture
from zsvmr.errors import InputError
from zsvmr.moments import Moment, Region
from zsvmr.records import seconds
from zsvmr.regions import read_region
from zsvmr.video.names import has_video_extension

_NAMED = re.compile(r"(?P<file>.+?)(?:@(?P<time>-?[\d:.]+))?(?:#(?P<region>[-\d. ]*,[-\d., ]*))?", re.DOTALL)


class Example(NamedTuple):
    """Reading one opens no file. Without a `time`, a video stands for its middle frame."""

    file: str
    time: float | None = None
    region: Region | None = None
    track: int | None = None

    @classmethod
    def read(cls, given: Any) -> Self:
        """An object has `video` or `file`, and may have `time` (or `start` and `end`), `region` and `track`."""
        if isinstance(given, os.PathLike):
            return cls(os.fspath(given))
        if isinstance(given, Moment):
            given = given.to_json()
        elif isinstance(given, str) and (named := _NAMED.fullmatch(given)):
            given = named.groupdict()
        fields = given if isinstance(given, Mapping) else {}
        file, region, track = fields.get("video") or fields.get("file"), fields.get("region"), fields.get("track")
        if not isinstance(file, str) or "\0" in file or not isinstance(track, int | None):
            raise InputError(f"an example is FILE, FILE@TIME or either with #X,Y,W,H, not {str(given)[:60]!r}")
        names = ("start", "end") if fields.get("time") is None else ("time",)
        times = [seconds(fields[name]) for name in names if fields.get(name) is not None]
        return cls(file, sum(times) / len(times) if times else None, region and read_region(region), track)

    def picture(self, folder: Path = Path()) -> Picture:
        """A relative file lies in `folder`."""
        path = folder / self.file
        if self.time is None and (not has_video_extension(path.name) or path.suffix.lower() == ".gif"):
            return Picture(path, region=self.region)
        return self.frame_of(path, self.file, self.track)

    def frame_of(self, video: Path, name: str, track: int | None) -> Picture:
        """For a caller who has looked up which video `file` means."""
        name += "" if self.time is None else f" at {format_time(self.time)}"
        return Picture(name, video=video, time=self.time, region=self.region, track=track)
