"""Moments as video: one file each, or all in one reel."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path

import av
from av.container import OutputContainer

from zsvmr.atomic import replacing
from zsvmr.errors import InputError, VideoError
from zsvmr.export.canvas import Canvas
from zsvmr.export.film import Film
from zsvmr.export.job import Cut, Job, within
from zsvmr.export.remux import copy_suffix, remux
from zsvmr.export.sequence import arrange
from zsvmr.export.source import Source
from zsvmr.export.text import slug
from zsvmr.export.thumbnail import shrunk
from zsvmr.export.timecode import tidy_rate
from zsvmr.moments import Span

ENCODED_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv")


def write_clip(video: Path, span: Span, target: Path, *, max_side: int | None = None, quick: bool = False) -> None:
    """Write one stretch as upright H.264 and AAC that browsers play, replacing `target` once it is whole.

    It starts with the frame on screen at `span.start`. `quick` trades quality for speed, as suits a preview.
    """
    _check_suffix(target)
    with closing(Source(video)) as source:
        if target.exists() and target.samefile(video):
            raise InputError(f"{target}: is the video being cut, and is never overwritten")
        with replacing(target) as draft, _output(draft, video) as output:
            _encode(source, within(video, source.info, span), output, lambda seconds: None, max_side, quick)


def write_clips(job: Job) -> list[Path]:
    """Every target is checked before the first is written."""
    planned: dict[Path, dict[Path, Cut]] = defaultdict(dict)
    digits = max(2, len(str(len(job.moments))))
    for number, moment in enumerate(job.moments, 1):
        with _going_on(job):
            cut = job.cut(moment)
            job.check(target := job.out / _name(f"{number:0{digits}}", cut, job.copy))
            planned[cut.video][target] = cut
    early: dict[Path, float] = {}
    with _Meter(job, "Cutting clips", [cut for clips in planned.values() for cut in clips.values()]) as meter:
        for video, clips in planned.items():
            with _going_on(job), closing(Source(video)) as source:
                for target, cut in clips.items():
                    with _going_on(job):
                        early[target] = _write(job, source, cut.span, target, meter.begin(cut))
    if job.copy and early:
        notice = "copying cuts at keyframes: these clips start up to %.1f s early"
        logging.getLogger(__name__).warning(notice, max(early.values()))
    return sorted(early)


def write_reel(job: Job) -> list[Path]:
    _check_suffix(job.out)
    cuts = job.cuts()
    sequence = arrange(cuts)
    canvas, channels = Canvas.fitting(*sequence.size), max(cut.info.audio_channels for cut in cuts)
    with (
        job.writing(job.out) as draft,
        _output(draft, job.out) as output,
        _Meter(job, "Joining the reel", cuts) as meter,
    ):
        film = Film(output, canvas, sequence.counting.rate, channels, steady=True, quick=False)
        for video, neighbours in groupby(cuts, lambda cut: cut.video):
            with closing(Source(video)) as source:
                for cut in neighbours:
                    film.add(source, cut.span, meter.begin(cut))
        film.finish()
    return [job.out]


def _write(job: Job, source: Source, span: Span, target: Path, advance: Callable[[float], None]) -> float:
    """Write one clip, and return how many seconds early it starts."""
    with job.writing(target) as draft, _output(draft, source.path) as output:
        if job.copy:
            return remux(source, span, output)
        _encode(source, span, output, advance)
        return 0.0


def _encode(
    source: Source,
    span: Span,
    output: OutputContainer,
    advance: Callable[[float], None],
    max_side: int | None = None,
    quick: bool = False,
) -> None:
    info = source.info
    canvas = Canvas.fitting(*shrunk(info.width, info.height, max_side), source.track.stream.codec_context.color_trc)
    film = Film(output, canvas, tidy_rate(info.rate), info.audio_channels, steady=False, quick=quick)
    film.add(source, span, advance)
    film.finish()


class _Meter:
    """Reports the seconds done over a list of cuts."""

    def __init__(self, job: Job, task: str, cuts: list[Cut]) -> None:
        self._report = partial(job.progress, task)
        self._done, self._total = 0.0, sum(cut.span.length for cut in cuts) + 1

    def begin(self, cut: Cut) -> Callable[[float], None]:
        """Move on to a cut, and return what to call with the seconds done in it."""
        before, self._done = self._done, self._done + cut.span.length
        self._report(before, self._total)
        return lambda seconds: self._report(min(before + seconds, self._done), self._total)

    def __enter__(self) -> "_Meter":
        return self

    def __exit__(self, *failure: object) -> None:
        self._report(self._total, self._total)


@contextmanager
def _going_on(job: Job) -> Iterator[None]:
    try:
        yield
    except VideoError as error:
        if not job.on_error:
            raise
        job.on_error(error)


@contextmanager
def _output(path: Path, blamed: Path) -> Iterator[OutputContainer]:
    """A failure of the disk stays an `OSError`. Any other of FFmpeg's is laid at the door of `blamed`."""
    options = {"movflags": "faststart"} if path.suffix.lower() in (".mp4", ".mov", ".m4v") else {}
    try:
        with av.open(f"file:{path.absolute()}", "w", container_options=options) as output:
            yield output
    except (OSError, InputError):
        raise
    except (av.FFmpegError, ValueError) as error:
        raise VideoError(blamed, f"cannot be cut: {getattr(error, 'strerror', error)}") from None


def _check_suffix(target: Path) -> None:
    if target.suffix.lower() not in ENCODED_SUFFIXES:
        raise InputError(f"{target}: the name must end in one of {', '.join(ENCODED_SUFFIXES)}")


def _name(number: str, cut: Cut, copy: bool) -> str:
    minutes, seconds = divmod(int(cut.moment.start), 60)
    parts = number, slug(cut.video.stem), f"{minutes}m{seconds:02}s", slug(cut.moment.query)
    return "_".join(filter(None, parts)) + (copy_suffix(cut.video, cut.info) if copy else ".mp4")
