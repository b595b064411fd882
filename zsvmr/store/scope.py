"""The part of a library that one search is about, as recordings."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from zsvmr.moments import Judge, Scores, Span, Vectors
from zsvmr.recordings.recording import Recording
from zsvmr.speech.index import SpeechIndex
from zsvmr.store.files import Video

if TYPE_CHECKING:
    from zsvmr.store.library import Library


class Scope:
    """What the library says of each file, this says of each recording. See `methods.base.Peaks`."""

    def __init__(self, library: "Library", recordings: Sequence[Recording[Video]]) -> None:
        self.recordings = tuple(recordings)
        self.library = library.only([link.file for each in recordings for link in each.links])

    def __len__(self) -> int:
        return len(self.recordings)

    def seconds(self, within: Span) -> float:
        """How much video there is to search."""
        return sum(
            link.span.overlap(Span(max(within.start, each.window.start), min(within.end, each.window.end)))
            for each in self.recordings
            for link in each.links
        )

    def order(self, number: int, span: Span) -> tuple[float, int, Span]:
        """Sorts moments by the wall clock if every recording has one, and else recording by recording."""
        start = self.recordings[number].links[0].period
        return (start.start + span.start if start and self._has_clock else 0.0), number, span

    def peaks(self, vector: Vectors, within: Span, judge: Judge | None = None) -> Scores:
        return self._highest(self.library.peaks(vector, within, judge))

    @cached_property
    def speech(self) -> tuple[SpeechIndex, NDArray[np.intp]]:
        (speech, files), (rows, starts) = self.library.speech, self._layout
        recordings = np.zeros(len(self.library), np.intp)
        recordings[rows] = np.searchsorted(starts, np.arange(len(rows)), side="right") - 1
        return speech, recordings[files]

    def _highest(self, by_file: Scores) -> Scores:
        """From a row for each of the library's files, the highest among those of each recording."""
        rows, starts = self._layout
        return np.maximum.reduceat(by_file[rows], starts)

    @cached_property
    def _has_clock(self) -> bool:
        return all(each.links[0].clock for each in self.recordings)

    @cached_property
    def _layout(self) -> tuple[list[int], list[int]]:
        places = {video: place for place, video in enumerate(self.library.videos)}
        starts = np.cumsum([0, *(len(each.links) for each in self.recordings)])[:-1].tolist()
        return [places[link.file] for each in self.recordings for link in each.links], starts
