"""Lay cuts end to end in whole frames. Every timeline format writes out this one arrangement."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, count
from math import ceil, floor
from pathlib import Path
from typing import TypeVar

from zsvmr.clock import format_clock
from zsvmr.export.input_video import Colour
from zsvmr.export.plan import Cut
from zsvmr.export.text import one_line
from zsvmr.export.timecode import TimecodeRate, standard_rate, tidy_rate
from zsvmr.moments import Span
from zsvmr.notices import notify
from zsvmr.video.reader import ROUNDING

REEL_LENGTH = 8
RESERVED_REELS = ("AX", "AUX", "BL", "BLK", "BLACK", "BARS")
"""Editors take these for generated pictures, or for no source in particular."""

Trait = TypeVar("Trait", bound=Hashable)


@dataclass(frozen=True)
class Edit:
    """A cut in its source's own frames, numbered as its timecode counts them, and its place in the sequence."""

    cut: Cut
    reel: str
    timecode: TimecodeRate
    media: range
    source: range
    record: range

    @property
    def name(self) -> str:
        return one_line(self.cut.video.name)

    @property
    def path(self) -> Path:
        return self.cut.video.resolve()

    @property
    def url(self) -> str:
        return self.path.as_uri()

    @property
    def clock(self) -> str:
        """When the whole moment happened, if that is known."""
        return format_clock(self.cut.moment.clock_start, self.cut.moment.clock_end).replace("–", " to ")

    def markers(self) -> list[tuple[str, range]]:
        """The steps that lie in the cut, or else the query at its start, and the clock time, in source frames."""
        markers = []
        for step in self.cut.moment.steps:
            frames = _frames(Span(step.start, step.end), self.timecode.rate, self.media)
            if shared := range(max(frames.start, self.source.start), min(frames.stop, self.source.stop)):
                markers.append((one_line(step.text), shared))
        query = one_line(self.cut.moment.query)
        markers = markers or ([(query, self.source[:1])] if query else [])
        return markers + [(self.clock, self.source[:1])] * bool(self.clock)


@dataclass(frozen=True)
class Sequence:
    """It starts at 01:00:00:00, as editors expect."""

    title: str
    timecode: TimecodeRate
    size: tuple[int, int]
    colour: Colour
    edits: list[Edit]

    @property
    def record(self) -> range:
        return range(self.edits[0].record.start, self.edits[-1].record.stop)


def arrange(cuts: list[Cut]) -> Sequence:
    """The sequence takes the frame size, the rate and the colour coding that have the most time on screen."""
    rate = standard_rate(_commonest(cuts, lambda cut: tidy_rate(cut.media.info.rate)))
    timecode = _commonest(cuts, lambda cut: TimecodeRate.of(rate, cut.media.info.timecode)[0])
    reels = _reels(cuts)
    edits, place = [], timecode.number(1, 0, 0, 0)
    for cut in cuts:
        own, first = TimecodeRate.of(tidy_rate(cut.media.info.rate), cut.media.info.timecode)
        media = range(first, first + max(1, round(cut.media.info.duration * own.rate)))
        source = _frames(cut.span, own.rate, media)
        length = max(1, floor(len(source) * rate / own.rate))
        edits.append(Edit(cut, reels[cut.video], own, media, source, range(place, place := place + length)))
    queries = {cut.moment.query for cut in cuts}
    title = one_line(queries.pop()).strip()[:60] if len(queries) == 1 else ""
    size = _commonest(cuts, lambda cut: (cut.media.info.width, cut.media.info.height))
    return Sequence(title or "Moments", timecode, size, _commonest(cuts, lambda cut: cut.media.colour), edits)


def note_other_pictures(sequence: Sequence) -> None:
    """For a format that links to whole files."""
    for video, track in dict.fromkeys(edit.cut.picture for edit in sequence.edits if edit.cut.media.info.tracks > 1):
        notify(
            "export", f"this format cannot choose among a file's pictures; clips and reels show track {track}", video
        )


def _reels(cuts: list[Cut]) -> dict[Path, str]:
    """A name of its own for each file that fits an EDL: the camera's if there is one, else the start of the file's."""
    names: dict[Path, str] = {}
    taken = set(RESERVED_REELS)
    for cut in cuts:
        if (file := cut.video.resolve()) not in names:
            letters = unicodedata.normalize("NFKD", cut.media.reel or cut.video.stem).upper()
            stem = re.sub("[^A-Z0-9_]", "", letters)[:REEL_LENGTH] or "REEL"
            numbered = (f"{stem[: REEL_LENGTH - len(str(number)) - 1]}_{number}" for number in count(2))
            names[file] = next(name for name in chain([stem], numbered) if name not in taken)
            taken.add(names[file])
    return {cut.video: names[cut.video.resolve()] for cut in cuts}


def _frames(span: Span, rate: Fraction, media: range) -> range:
    """Every frame that is on screen at some time in `span`."""
    first = min(floor((span.start + ROUNDING) * rate), len(media) - 1)
    return media[first : max(first + 1, ceil((span.end - ROUNDING) * rate))]


def _commonest(cuts: list[Cut], trait: Callable[[Cut], Trait]) -> Trait:
    seconds: dict[Trait, float] = defaultdict(float)
    for cut in cuts:
        seconds[trait(cut)] += cut.span.length
    return max(seconds, key=seconds.__getitem__)
