"""Many files as one `Footage`. Its clock starts with the first file, and runs on through any gap."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Generic, Self

import numpy as np

from zsvmr.moments import ALL_TIME, Activity, Footage, Moment, Part, ShotCut, Span, Step, Timeline, Times
from zsvmr.recordings.chains import F, Link
from zsvmr.recordings.starts import later
from zsvmr.speech.index import SpeechIndex

SLIVER = 0.05
"""A moment has no part in a file that it touches for less than this."""


@dataclass(frozen=True, eq=False)
class Recording(Footage, Generic[F]):
    """Only what lies in `window` is searched. `footage` opens each file.

    To pass another method of `Footage` through: `pieces` gives each file with its offset, and `at` shares out times.
    """

    links: Sequence[Link[F]]
    footage: Mapping[F, Footage]
    window: Span = ALL_TIME

    @classmethod
    def of(cls, links: Sequence[Link[F]], footage: Mapping[F, Footage], window: Span = ALL_TIME) -> Self:
        """Its clock is moved to start with the first link."""
        if zero := links[0].offset:
            links = [link._replace(offset=link.offset - zero) for link in links]
        return cls(links, footage, Span(max(0.0, window.start - zero), window.end - zero))

    @property
    def duration(self) -> float:
        return self.links[-1].span.end

    @property
    def extent(self) -> Span:
        return Span(self.window.start, min(self.window.end, self.duration))

    @cached_property
    def gaps(self) -> tuple[Span, ...]:
        """The stretches between files, in which nothing was recorded."""
        between = (Span(one.span.end, other.offset) for one, other in pairwise(self.links))
        return tuple(gap for gap in between if gap.length > SLIVER)

    def pieces(self) -> Iterator[tuple[Footage, float]]:
        return ((self.footage[link.file], link.offset) for link in self.links)

    def at(self, times: Times) -> Iterator[tuple[Footage, float, Times]]:
        """Each file that holds some of the rising `times`, with its offset and those times on its own clock."""
        middles = times if times.ndim == 1 else times.mean(axis=1)
        owners = np.maximum(np.searchsorted(self._offsets, middles, side="right") - 1, 0)
        for owner in np.unique(owners).tolist():
            link = self.links[owner]
            yield self.footage[link.file], link.offset, times[owners == owner] - link.offset

    def scan(self, gap: float) -> Timeline:
        return self._joined([(footage.scan(gap), offset) for footage, offset in self.pieces()]).within(self.window)

    def look(self, times: Times) -> Timeline:
        return self._seen(times, lambda footage, own: footage.look(own))

    def zoom(self, times: Times) -> Timeline:
        return self._seen(times, lambda footage, own: footage.zoom(own))

    def cuts(self, span: Span) -> list[ShotCut]:
        cuts = []
        for link in (link for link in self.links if link.span.overlap(span)):
            own = Span(max(0.0, span.start - link.offset), min(link.file.duration, span.end - link.offset))
            cuts += [cut._replace(time=cut.time + link.offset) for cut in self.footage[link.file].cuts(own)]
        return cuts

    def activity(self) -> Activity:
        return Activity.joined([(footage.activity(), offset) for footage, offset in self.pieces()]).within(self.window)

    def speech(self) -> SpeechIndex | None:
        """All that is said in its files, in the window or not."""
        parts = [(speech, offset) for footage, offset in self.pieces() if (speech := footage.speech())]
        return parts[0][0] if len(parts) == 1 and not parts[0][1] else SpeechIndex.joined(parts)

    def narrowed(self, window: Span) -> Self | None:
        """The files that reach into `window`, if any do."""
        links = [link for link in self.links if link.span.overlap(window)]
        return self.of(links, self.footage, window) if links else None

    def between_gaps(self, span: Span) -> list[Span]:
        """The pieces of `span` in which there is footage."""
        pieces = [span]
        for gap in (gap for gap in self.gaps if gap.overlap(span)):
            pieces[-1:] = Span(pieces[-1].start, gap.start), Span(gap.end, span.end)
        return [piece for piece in pieces if piece.length > 0]

    def place(self, moment: Moment) -> Moment:
        """Move a moment from this recording's clock onto that of the file in which it starts."""
        first, stop = np.searchsorted(self._offsets, [moment.start, moment.end], side="right").tolist()
        near = self.links[max(0, first - 1) : max(1, stop)]
        links = [link for link in near if link.span.overlap(moment.span) > SLIVER] or near[:1]
        parts = [_part(link, moment.span) for link in links] if len(self.links) > 1 else []
        own, zero = parts[0] if parts else Part(str(links[0].file.path), moment.start, moment.end), links[0].offset
        return replace(
            moment,
            video=own.video,
            start=own.start,
            end=own.end,
            steps=tuple(Step(s.text, max(0.0, round(s.start - zero, 3)), round(s.end - zero, 3)) for s in moment.steps),
            track=links[0].file.track,
            parts=tuple(parts) if len(parts) > 1 else (),
            clock_start=_iso(links[0].clock, own.start),
            clock_end=_iso(links[-1].clock, (parts or [own])[-1].end),
        )

    @cached_property
    def _offsets(self) -> Times:
        return np.array([link.offset for link in self.links])

    def _seen(self, times: Times, see: Callable[[Footage, Times], Timeline]) -> Timeline:
        frames = self._joined([(see(footage, own), offset) for footage, offset, own in self.at(times)])
        if self.window == ALL_TIME:
            return frames
        inside = (self.window.start <= frames.times) & (frames.times <= self.window.end)
        return replace(frames, times=frames.times[inside], vectors=frames.vectors[inside], extent=self.extent)

    def _joined(self, timelines: list[tuple[Timeline, float]]) -> Timeline:
        if len(self.links) == len(timelines) == 1:
            return timelines[0][0]
        if not (filled := [(timeline, offset) for timeline, offset in timelines if len(timeline)]):
            return Timeline(np.empty(0), np.empty((0, 1), np.float32), Span(0.0, self.duration))
        times = np.concatenate([timeline.times + offset for timeline, offset in filled])
        vectors = np.concatenate([timeline.vectors for timeline, _ in filled])
        return Timeline(times, vectors, Span(0.0, self.duration), self.gaps)


def _part(link: Link[F], span: Span) -> Part:
    start = min(max(span.start - link.offset, 0.0), max(0.0, link.file.duration - SLIVER))
    return Part(str(link.file.path), round(start, 3), round(min(span.end - link.offset, link.file.duration), 3))


def _iso(clock: datetime | None, seconds: float) -> str | None:
    return later(clock, seconds).isoformat(timespec="milliseconds") if clock else None
