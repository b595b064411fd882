"""One export: what is to be cut from which video, and where it may be written."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from zsvmr.atomic import replacing
from zsvmr.clock import format_time
from zsvmr.errors import InputError, VideoError
from zsvmr.moments import Moment, Progress, Span, Step
from zsvmr.video import VideoInfo

if TYPE_CHECKING:
    from zsvmr.export.input_video import Media


@dataclass(frozen=True)
class Cut:
    """What one file holds of a moment, padded and held within that file."""

    moment: Moment
    video: Path
    media: Media
    span: Span

    @property
    def picture(self) -> tuple[Path, int]:
        """The file, and which of its moving pictures."""
        return self.video, self.media.info.track


@dataclass
class ExportPlan:
    moments: list[Moment]
    out: Path
    pad: float
    copy: bool
    force: bool
    progress: Progress
    on_error: Callable[[VideoError], None] | None
    _media: dict[tuple[Path, int | None], Media] = field(default_factory=dict)

    def cuts_of(self, moment: Moment) -> list[Cut]:
        """One for each file. Only the outer ends are padded."""
        pieces = split(moment)
        return [self._cut(piece, piece is pieces[0], piece is pieces[-1]) for piece in pieces]

    def cuts(self) -> list[Cut]:
        return [cut for moment in self.moments for cut in self.cuts_of(moment)]

    def spans(self, moment: Moment) -> list[tuple[Moment, Span]]:
        """Each file's piece and its padded span. The video need not be at hand unless there is padding."""
        if self.pad:
            return [(cut.moment, cut.span) for cut in self.cuts_of(moment)]
        return [(piece, piece.span) for piece in split(moment)]

    def _cut(self, moment: Moment, opens: bool, closes: bool) -> Cut:
        from zsvmr.export.input_video import InputVideo  # PyAV would slow the start of every command.

        video = Path(moment.video)
        if (video, moment.track) not in self._media:
            with closing(InputVideo(video, moment.track)) as source:
                self._media[video, moment.track] = source.media
        media = self._media[video, moment.track]
        plain, padded = (within(video, media.info, moment.span, pad) for pad in (0.0, self.pad))
        return Cut(moment, video, media, Span((padded if opens else plain).start, (padded if closes else plain).end))

    def check(self, target: Path) -> None:
        """Refuse a target that must not be written."""
        if target.exists() and not target.is_file():
            raise InputError(f"{target}: exists, and is not a regular file")
        if _identity(target) in self._sources:
            raise InputError(f"{target}: is one of the videos being exported, and is never overwritten")
        if os.path.lexists(target) and not self.force:
            raise InputError(f"{target}: exists already; use --force to replace it")

    @contextmanager
    def writing(self, target: Path) -> Iterator[Path]:
        """Yield a draft that becomes `target` once it is whole."""
        self.check(target)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as draft:
                yield draft
                self.check(target)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{target.parent}: not a folder") from None
        except OSError as error:
            raise InputError(f"{target}: cannot be written: {error.strerror or error}") from None

    def save(self, text: str, target: Path | None = None) -> list[Path]:
        """Write UTF-8 text as it is, to `out` by default."""
        with self.writing(target := target or self.out) as draft:
            draft.write_bytes(text.encode())
        return [target]

    @cached_property
    def _sources(self) -> set[tuple[int, int] | Path]:
        return {_identity(Path(video)) for video in {part.video for moment in self.moments for part in moment.pieces}}


def split(moment: Moment) -> list[Moment]:
    """A moment for each of its parts, with the steps on that file's clock."""
    if not moment.parts:
        return [moment]
    pieces, passed = [], 0.0
    for part in moment.parts:
        steps = tuple(Step(step.text, step.start - passed, step.end - passed) for step in moment.steps)
        pieces.append(replace(moment, video=part.video, start=part.start, end=part.end, steps=steps, parts=()))
        passed += part.end
    return pieces


def within(video: Path, info: VideoInfo, span: Span, pad: float = 0.0) -> Span:
    """Pad a span, and hold it within its video."""
    if span.start >= info.duration:
        start, end = format_time(span.start), format_time(info.duration)
        raise VideoError(video, f"a moment starts at {start}, but the video ends at {end}")
    return Span(max(0.0, span.start - pad), min(info.duration, span.end + pad))


def _identity(path: Path) -> tuple[int, int] | Path:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return path.absolute()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
