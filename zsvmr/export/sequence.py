"""Lay cuts end to end in whole frames. Every timeline format writes out this one arrangement."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from typing import TypeVar

from zsvmr.export.plan import Cut
from zsvmr.export.text import one_line
from zsvmr.export.timecode import TimecodeRate, standard_rate, tidy_rate
from zsvmr.moments import Span
from zsvmr.video.reader import ROUNDING

Trait = TypeVar("Trait", bound=Hashable)


@dataclass(frozen=True)
class Edit:
    """A cut in its source's own frames, numbered as its timecode counts them, and its place in the sequence."""

    cut: Cut
    timecode: TimecodeRate
    media: range
    source: range
    record: range

    @property
    def name(self) -> str:
        return one_line(self.cut.video.name)

    @property
    def url(self) -> str:
        return self.cut.video.resolve().as_uri()

    def markers(self) -> list[tuple[str, range]]:
        """The steps that lie in the cut, or else the query at its start, in source frames."""
        markers = []
        for step in self.cut.moment.steps:
            frames = _frames(Span(step.start, step.end), self.timecode.rate, self.media)
            if shared := range(max(frames.start, self.source.start), min(frames.stop, self.source.stop)):
                markers.append((one_line(step.text), shared))
        query = one_line(self.cut.moment.query)
        return markers or ([(query, self.source[:1])] if query else [])


@dataclass(frozen=True)
class Sequence:
    """It starts at 01:00:00:00, as editors expect."""

    title: str
    timecode: TimecodeRate
    size: tuple[int, int]
    edits: list[Edit]

    @property
    def record(self) -> range:
        return range(self.edits[0].record.start, self.edits[-1].record.stop)


def arrange(cuts: list[Cut]) -> Sequence:
    """The sequence takes the frame size and the rate that have the most time on screen."""
    rate = standard_rate(_commonest(cuts, lambda cut: tidy_rate(cut.info.rate)))
    timecode = _commonest(cuts, lambda cut: TimecodeRate.of(rate, cut.info.timecode)[0])
    edits, place = [], timecode.number(1, 0, 0, 0)
    for cut in cuts:
        own, first = TimecodeRate.of(tidy_rate(cut.info.rate), cut.info.timecode)
        media = range(first, first + max(1, round(cut.info.duration * own.rate)))
        source = _frames(cut.span, own.rate, media)
        length = max(1, floor(len(source) * rate / own.rate))
        edits.append(Edit(cut, own, media, source, range(place, place := place + length)))
    queries = {cut.moment.query for cut in cuts}
    title = one_line(queries.pop()).strip()[:60] if len(queries) == 1 else ""
    return Sequence(
        title or "Moments", timecode, _commonest(cuts, lambda cut: (cut.info.width, cut.info.height)), edits
    )


def _frames(span: Span, rate: Fraction, media: range) -> range:
    """Every frame that is on screen at some time in `span`."""
    first = min(floor((span.start + ROUNDING) * rate), len(media) - 1)
    return media[first : max(first + 1, ceil((span.end - ROUNDING) * rate))]


def _commonest(cuts: list[Cut], trait: Callable[[Cut], Trait]) -> Trait:
    seconds: dict[Trait, float] = defaultdict(float)
    for cut in cuts:
        seconds[trait(cut)] += cut.span.length
    return max(seconds, key=seconds.__getitem__)
