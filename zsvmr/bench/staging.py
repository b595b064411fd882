"""Footage as a split shows it: cut short, or with random video in front."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from zsvmr.bench.labels import SEGMENT_SECONDS, SEGMENTS, Dataset
from zsvmr.moments import Footage, ShotCut, Span, Timeline, Times, Vectors

NOISE_PICTURES = 7
"""The random video cycles through this many pictures, so that encoding it costs next to nothing."""
NOISE_SECONDS = 0.25

Noise = Callable[[int | None], Vectors]
"""`NOISE_PICTURES` vectors of random video: of frames, or of snippets of so many frames."""
Look = Callable[[Times], Timeline]


def stage(footage: Footage, dataset: Dataset, noise: Noise) -> Footage:
    if dataset.rule == "didemo":
        footage = Opening(footage, SEGMENTS * SEGMENT_SECONDS)
    return Delayed(footage, dataset.lead_in, noise) if dataset.lead_in else footage


@dataclass(frozen=True)
class Opening(Footage):
    """The first `seconds` of some footage."""

    whole: Footage
    seconds: float

    @property
    def duration(self) -> float:
        return min(self.whole.duration, self.seconds)

    def scan(self, gap: float) -> Timeline:
        return self.whole.scan(gap).within(Span(0, self.seconds))

    def look(self, times: Times) -> Timeline:
        return self.whole.look(times).within(Span(0, self.seconds))

    def cuts(self, span: Span) -> list[ShotCut]:
        return self.whole.cuts(span)

    def zoom(self, times: Times) -> Timeline:
        return self.whole.zoom(times).within(Span(0, self.seconds))


@dataclass(frozen=True)
class Delayed(Footage):
    """The novel-location splits of Luo et al. (section 4.2.1): `seconds` of random video, then the real footage."""

    real: Footage
    seconds: float
    noise: Noise

    @property
    def duration(self) -> float:
        return self.seconds + self.real.duration

    def scan(self, gap: float) -> Timeline:
        real = self.real.scan(gap)
        # As dense as the real frames, or the join would stand out by more than its pictures.
        count = int(np.ceil(self.seconds / min(gap, real.extent.length / max(len(real), 1))))
        return self._joined((np.arange(count) + 0.5) * (self.seconds / count), None, real)

    def look(self, times: Times) -> Timeline:
        return self._through(self.real.look, times)

    def cuts(self, span: Span) -> list[ShotCut]:
        real = Span(max(0.0, span.start - self.seconds), span.end - self.seconds)
        return (
            [ShotCut(each.time + self.seconds, each.score) for each in self.real.cuts(real)] if real.length > 0 else []
        )

    def zoom(self, times: Times) -> Timeline:
        """Noise looks the same from closer up."""
        return self._through(self.real.zoom, times)

    def _through(self, look: Look, times: Times) -> Timeline:
        """A snippet across the join belongs to the side that holds its middle."""
        frames = None if times.ndim == 1 else times.shape[1]
        middles = times if frames is None else times.mean(axis=1)
        early = middles < self.seconds
        real = None if early.all() else look(np.maximum(times[~early] - self.seconds, 0))
        return self._joined(middles[early], frames, real)

    def _joined(self, times: Times, frames: int | None, real: Timeline | None) -> Timeline:
        vectors = self.noise(frames)[(times // NOISE_SECONDS).astype(np.intp) % NOISE_PICTURES]
        random = Timeline(times, vectors, Span(0, self.duration))
        if real is None or not len(real):
            return random
        return replace(
            random,
            times=np.concatenate([times, real.times + self.seconds]),
            vectors=np.concatenate([vectors, real.vectors]),
            unreadable=tuple(Span(lost.start + self.seconds, lost.end + self.seconds) for lost in real.unreadable),
        )
