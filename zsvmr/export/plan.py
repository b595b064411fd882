"""One export: what is to be cut from which video, and where it may be written."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from zsvmr.atomic import replacing
from zsvmr.clock import format_time
from zsvmr.errors import InputError, VideoError
from zsvmr.moments import Moment, Progress, Span
from zsvmr.video import VideoInfo

if TYPE_CHECKING:
    from zsvmr.export.input_video import Media


@dataclass(frozen=True)
class Cut:
    """A moment, padded and held within its video."""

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

    def cut(self, moment: Moment) -> Cut:
        from zsvmr.export.input_video import InputVideo  # PyAV would slow the start of every command.

        video = Path(moment.video)
        if (video, moment.track) not in self._media:
            with closing(InputVideo(video, moment.track)) as source:
                self._media[video, moment.track] = source.media
        media = self._media[video, moment.track]
        return Cut(moment, video, media, within(video, media.info, moment.span, self.pad))

    def cuts(self) -> list[Cut]:
        return [self.cut(moment) for moment in self.moments]

    def span(self, moment: Moment) -> Span:
        """The padded span. The video need not be at hand unless there is padding to hold within it."""
        return self.cut(moment).span if self.pad else moment.span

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
        return {_identity(Path(video)) for video in {moment.video for moment in self.moments}}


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
