"""Moments as video: one file each, or all in one reel."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import groupby
from pathlib import Path

import av
from av.container import OutputContainer

from zsvmr.atomic import replacing
from zsvmr.clock import format_clock
from zsvmr.errors import InputError, VideoError
from zsvmr.export.canvas import Canvas
from zsvmr.export.film import Film
from zsvmr.export.input_video import InputVideo
from zsvmr.export.plan import Cut, ExportPlan, within
from zsvmr.export.remux import codecs_in, copy_suffixes, remux
from zsvmr.export.sequence import arrange
from zsvmr.export.text import slug, track_label
from zsvmr.export.thumbnail import shrunk
from zsvmr.export.timecode import tidy_rate
from zsvmr.moments import Span
from zsvmr.notices import notify
from zsvmr.video.container import open_container
from zsvmr.video.sound_tracks import mixes

ENCODED_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv")


def write_clip(
    video: Path, span: Span, target: Path, *, track: int | None = None, max_side: int | None = None, quick: bool = False
) -> None:
    """Write one stretch as upright H.264 and AAC that browsers play, replacing `target` once it is whole.

    It starts with the frame on screen at `span.start`. `quick` trades quality for speed, as suits a preview,
    and keeps the main sound alone. `track` is as in `Moment`.
    """
    _check_suffix(target)
    with closing(InputVideo(video, track)) as source:
        if target.exists() and target.samefile(video):
            raise InputError(f"{target}: is the video being cut, and is never overwritten")
        with replacing(target) as draft, _output(draft, video) as output:
            _encode([(source, within(video, source.media.info, span))], output, lambda seconds: None, max_side, quick)


def write_clips(plan: ExportPlan) -> list[Path]:
    """Every target is checked before the first is written."""
    planned: dict[tuple[Path, int], dict[Path, list[Cut]]] = defaultdict(dict)
    digits = max(2, len(str(len(plan.moments))))
    for number, moment in enumerate(plan.moments, 1):
        with _going_on(plan):
            cuts = plan.cuts_of(moment)
            plan.check(target := plan.out / _name(f"{number:0{digits}}", cuts[0], plan.copy))
            planned[cuts[0].picture][target] = cuts
    early: dict[Path, float] = {}
    every = [cut for clips in planned.values() for cuts in clips.values() for cut in cuts]
    with _Meter(plan, "Cutting clips", every) as meter:
        for picture, clips in planned.items():
            with _going_on(plan), closing(InputVideo(*picture)) as source:
                source.note_lost_tracks()
                for target, cuts in clips.items():
                    with _going_on(plan):
                        written, seconds = _write(plan, source, cuts, target, meter.begin(*cuts))
                        early[written] = seconds
    if plan.copy and early:
        notify("export", f"copying cuts at keyframes: these clips start up to {max(early.values()):.1f} s early")
    return sorted(early)


def write_reel(plan: ExportPlan) -> list[Path]:
    _check_suffix(plan.out)
    cuts = plan.cuts()
    sequence = arrange(cuts)
    canvas = Canvas.fitting(*sequence.size)
    widest = sorted((mix for cut in cuts for mix in mixes(cut.media.sounds)[:1]), key=lambda mix: -mix.channels)[:1]
    with (
        plan.writing(plan.out) as draft,
        _output(draft, plan.out) as output,
        _Meter(plan, "Joining the reel", cuts) as meter,
    ):
        film = Film(output, canvas, sequence.timecode.rate, widest, steady=True, quick=False)
        for picture, neighbours in groupby(cuts, lambda cut: cut.picture):
            with closing(InputVideo(*picture)) as source:
                source.note_lost_tracks()
                if len(source.sound.mixes) > 1:
                    notify("export", "a reel has the main sound track alone; clips keep them all", source.path)
                for cut in neighbours:
                    film.add(source, cut.span, meter.begin(cut))
        film.finish()
    return [plan.out]


def _write(
    plan: ExportPlan, source: InputVideo, cuts: list[Cut], target: Path, advance: Callable[[float], None]
) -> tuple[Path, float]:
    """Write one clip, and return its file and how many seconds early it starts."""
    if plan.copy and all(_coding(cut) == _coding(cuts[0]) for cut in cuts):
        failures = []
        for suffix in copy_suffixes(cuts[0]):
            try:
                return target.with_suffix(suffix), _copy(plan, source, cuts, target.with_suffix(suffix))
            except VideoError as error:
                failures.append(error)
        raise failures[0]
    if plan.copy:
        notify("export", "the next file is coded differently, so the clip across them is encoded again", source.path)
    with plan.writing(target := target.with_suffix(".mp4")) as draft, _output(draft, source.path) as output:
        _encode(_stretches(source, cuts), output, advance)
    return target, 0.0


def _stretches(first: InputVideo, cuts: list[Cut]) -> Iterator[tuple[InputVideo, Span]]:
    """One later file is open at a time."""
    yield first, cuts[0].span
    for cut in cuts[1:]:
        with closing(InputVideo(*cut.picture)) as source:
            yield source, cut.span


def _coding(cut: Cut) -> tuple[object, ...]:
    media = cut.media
    return media.info.container, media.info.codec, media.settings, [(s.codec, s.channels) for s in media.sounds]


def _copy(plan: ExportPlan, source: InputVideo, cuts: list[Cut], target: Path) -> float:
    """Some muxers take any codec and write what nothing can read, so the clip is opened again."""
    with plan.writing(target) as draft:
        with _output(draft, source.path) as output:
            early, written = remux(_stretches(source, cuts), output), codecs_in(output)
        with suppress(VideoError), open_container(draft) as clip:
            if codecs_in(clip) == written:
                return early
        raise VideoError(source.path, f"cannot be cut: a copy of {', '.join(written)} would not play")


def _encode(
    stretches: Iterable[tuple[InputVideo, Span]],
    output: OutputContainer,
    advance: Callable[[float], None],
    max_side: int | None = None,
    quick: bool = False,
) -> None:
    """The clip takes its size, rate and sound tracks from the first stretch."""
    film, done = None, 0.0
    for source, span in stretches:
        if not film:
            info, mixes = source.media.info, source.sound.mixes[: 1 if quick else None]
            canvas = Canvas.fitting(*shrunk(info.width, info.height, max_side), source.media.colour.curve)
            film = Film(output, canvas, tidy_rate(info.rate), mixes, steady=False, quick=quick)
        film.add(source, span, lambda seconds: advance(done + seconds))  # noqa: B023
        done += span.length
    assert film
    film.finish()


class _Meter:
    """Reports the seconds done over a list of cuts."""

    def __init__(self, plan: ExportPlan, task: str, cuts: list[Cut]) -> None:
        self._report = partial(plan.progress, task)
        self._done, self._total = 0.0, sum(cut.span.length for cut in cuts) + 1

    def begin(self, *cuts: Cut) -> Callable[[float], None]:
        """Move on to some cuts, and return what to call with the seconds done in them."""
        before, self._done = self._done, self._done + sum(cut.span.length for cut in cuts)
        self._report(before, self._total)
        return lambda seconds: self._report(min(before + seconds, self._done), self._total)

    def __enter__(self) -> "_Meter":
        return self

    def __exit__(self, *failure: object) -> None:
        self._report(self._total, self._total)


@contextmanager
def _going_on(plan: ExportPlan) -> Iterator[None]:
    try:
        yield
    except VideoError as error:
        if not plan.on_error:
            raise
        plan.on_error(error)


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
    parts = (
        number,
        slug(cut.video.stem),
        slug(track_label(cut.moment)),
        f"{minutes}m{seconds:02}s",
        slug(format_clock(cut.moment.clock_start, None)),
        slug(cut.moment.query),
    )
    return "_".join(filter(None, parts)) + (copy_suffixes(cut)[0] if copy else ".mp4")
