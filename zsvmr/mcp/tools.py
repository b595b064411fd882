"""The four tools, as plain functions of a served library. They block, and know nothing of the protocol."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from zsvmr.encoders.queries import Picture
from zsvmr.errors import InputError, VideoError
from zsvmr.examples import Example
from zsvmr.export import export
from zsvmr.locator import Locator
from zsvmr.mcp import arguments
from zsvmr.mcp.sheet import contact_sheet
from zsvmr.moment_json import moment_from_json
from zsvmr.moments import Moment, Progress, no_progress
from zsvmr.notices import collecting
from zsvmr.request import Request
from zsvmr.request_options import read_options
from zsvmr.server.served import Served
from zsvmr.server.watcher import Snapshot, Watcher
from zsvmr.video import open_video

MAX_MOMENTS, MAX_SAID, MAX_TRANSCRIPT, MAX_LISTED = 50, 400, 8000, 5
"""What a reply may hold: moments, characters of their speech and of a transcript, and entries of other lists."""
POLL_SECONDS = 0.2

_caller: ContextVar[Progress | None] = ContextVar("caller", default=None)


class Reply(NamedTuple):
    fields: dict[str, Any]
    jpeg: bytes | None = None


class Tools:
    """`build` makes the locator, given the callback that it must report to. `out` is the only folder written to."""

    def __init__(self, build: Callable[[Progress], Locator], served: Served, out: Path | None) -> None:
        self.locator, self.served, self.out = build(self._progress), served, out
        self.watcher = Watcher(served, self.locator, no_progress)

    def call(self, tool: Callable[[Any], Reply], given: arguments.Arguments, progress: Progress) -> Reply:
        """Work is reported to `progress`, which raises to cancel it."""
        token = _caller.set(progress)
        try:
            with collecting() as notices:
                reply = tool(given)
        finally:
            _caller.reset(token)
        return reply._replace(fields=reply.fields | _listed("notices", notices))

    def locate(self, given: arguments.Locate) -> Reply:
        options = given.model_dump(by_alias=True, exclude_defaults=True)
        request = Request.of(given.query, **read_options(options, self._example))
        locator = self.locator.using(given.method or self.locator.method, given.effort)
        locator.check(request)
        paths = [os.path.realpath(self._inside(path)) for path in given.paths]
        snapshot = self._when_indexed(given.wait)
        library = snapshot.library
        if paths:
            library = library.only(v for v in library.videos if any(map(v.path.resolve().is_relative_to, paths)))
        with self.watcher.paused():
            if locator.method.name != self.locator.method.name:
                library = locator.library(dict.fromkeys(video.path for video in library.videos))
            result = locator.run(library, request)
        fields = {"moments": list(map(_shortened, result.moments[:MAX_MOMENTS])), "searched": len(library)}
        if more := result.more + len(result.moments[MAX_MOMENTS:]):
            fields["more"] = more
        fields |= _listed("unindexed", snapshot.waiting) | _listed("untranscribed", [v.path for v in snapshot.unheard])
        return Reply(fields | _listed("problems", snapshot.problems))

    def frames(self, given: arguments.Frames) -> Reply:
        with open_video(self._inside(given.video), self.locator.decoder, given.track) as reader:
            duration = reader.info.duration
            end = duration if given.end is None else min(given.end, duration)
            if given.start > end:
                raise InputError(f"start must lie before end and within the {duration:g} s of {given.video}")
            times = list(dict.fromkeys(np.linspace(given.start, end, given.count).round(2).tolist()))
            return Reply({"times": times, "duration": duration}, contact_sheet(reader, times))

    def transcript(self, given: arguments.Transcript) -> Reply:
        with self.watcher.paused():
            sentences = self.locator.transcript(self._inside(given.video))
        found, room = list[dict[str, Any]](), MAX_TRANSCRIPT
        for each in sentences:
            if each.end > given.start and (given.end is None or each.start < given.end):
                if (room := room - len(each.text)) < 0 and found:
                    return Reply({"sentences": found, "next": each.start})
                found.append({"start": each.start, "end": each.end, "text": each.text})
        return Reply({"sentences": found})

    def export(self, given: arguments.Export) -> Reply:
        if self.out is None:
            raise InputError("exporting is off: have the user add --out FOLDER to the command that starts zsvmr mcp")
        moments, failures = [], list[VideoError]()
        for number, fields in enumerate(given.moments, 1):
            try:
                moments.append(moment_from_json(fields, number))
            except InputError as error:
                raise InputError(f"moment {number}: {error}") from None
        for video in {moment.video for moment in moments} | {
            part.video for moment in moments for part in moment.pieces
        }:
            self._inside(video)
        with _new_folder(self.out, given.name) as folder:
            options: dict[str, Any] = {
                "pad": given.pad,
                "copy": given.lossless,
                "progress": self._progress,
                "on_error": failures.append,
            }
            files = export(moments, given.to, folder, **options)
        if not files:
            raise failures[0]
        return Reply({"folder": str(folder)} | _listed("files", files, MAX_MOMENTS) | _listed("failed", failures))

    def _example(self, example: Example) -> Picture:
        self._inside(example.file)
        return example.picture()

    def _inside(self, name: str | Path) -> Path:
        """The only way from a name in a call to a file."""
        if "\0" in str(name) or self.served.outside([Path(name)]):
            served = ", ".join(map(str, self.served.paths[:MAX_LISTED]))
            raise InputError(f"{name}: outside the library; use a `video` that locate gave, or a path in {served}")
        return Path(name)

    def _when_indexed(self, seconds: float) -> Snapshot:
        self.watcher.refresh(force=False)
        deadline = time.monotonic() + seconds
        while ((snapshot := self.watcher.snapshot).waiting or snapshot.unheard) and time.monotonic() < deadline:
            self._progress("Indexing" if snapshot.waiting else "Transcribing", self.watcher.fraction, 1)
            time.sleep(POLL_SECONDS)
        return snapshot

    def _progress(self, task: str, done: float, total: float) -> None:
        (_caller.get() or self.watcher.advance)(task, done, total)


@contextmanager
def _new_folder(out: Path, name: str) -> Iterator[Path]:
    """One that nobody has had before. It is removed again if the work fails or writes nothing."""
    out.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        with suppress(FileExistsError):
            (folder := out / (name if number == 1 else f"{name}-{number}")).mkdir()
            break
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    with suppress(OSError):
        folder.rmdir()


def _shortened(moment: Moment) -> dict[str, Any]:
    is_long = len(moment.said or "") > MAX_SAID
    return moment.to_json() | ({"said": f"{moment.said:.{MAX_SAID}}…"} if is_long else {})


def _listed(name: str, things: Any, most: int = MAX_LISTED) -> dict[str, Any]:
    """The first few as text, and their count if there are more."""
    listed: dict[str, Any] = {name: list(map(str, things[:most]))} if things else {}
    return listed | ({f"{name}_count": len(things)} if len(things) > most else {})
