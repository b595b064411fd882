"""Many videos at once: their scans, and the best frame of each."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from zsvmr.moments import Scores, Span, Times, Vectors
from zsvmr.store.files import OnError, Video, first_copies
from zsvmr.store.indexer import Indexer, Sampling, StoredFootage
from zsvmr.store.scans import LoadedScans


class Library:
    """Videos that are ready to be searched, as they were when it was made."""

    def __init__(self, footage: Sequence[StoredFootage], loaded: LoadedScans | None) -> None:
        self.footage, self.loaded = tuple(footage), loaded

    @classmethod
    def open(
        cls, indexer: Indexer, videos: Sequence[Video], sampling: Sampling, on_error: OnError, *, index: bool
    ) -> Self:
        """Copies of one video count once, under the first path. Without `index`, nothing is encoded."""
        videos = first_copies(videos)
        if not (gap := sampling.gap):
            done = indexer.prepare(videos, sampling, on_error) if index else {}
            ready = [video for video in videos if done.get(video.fingerprint, index or indexer.looks().count(video))]
            return cls([StoredFootage(indexer, video) for video in ready], None)
        loaded = indexer.load_scans(videos, gap, on_error) if index else indexer.scans(gap).load(videos)
        ready = [video for video in videos if video.fingerprint in loaded.parts]
        return cls([StoredFootage(indexer, video, loaded, gap) for video in ready], loaded)

    def __len__(self) -> int:
        return len(self.footage)

    @property
    def videos(self) -> list[Video]:
        return [each.video for each in self.footage]

    def holds(self, videos: Sequence[Video], sampling: Sampling) -> bool:
        """Whether opening these would give this library again, so that its vectors need no checking anew."""
        return bool(self.footage) and self.footage[0].gap == (sampling.gap or 0) and self.videos == first_copies(videos)

    def seconds(self, within: Span) -> float:
        """How much video there is to search."""
        return sum(max(0.0, min(each.duration, within.end) - within.start) for each in self.footage)

    def peaks(self, vectors: Vectors, within: Span) -> Scores:
        """See `methods.base.Peaks`."""
        assert self.loaded
        runs, starts, owners, times = self._layout
        scores = np.concatenate([self.loaded.pack[run] @ vector for vector in vectors for run in runs])
        scores, gap = scores.reshape(len(vectors), -1), self.footage[0].gap or 0
        scores[:, (times < within.start - gap) | (times > within.end + gap)] = -np.inf
        peaks = np.full((len(self), len(vectors)), -np.inf)
        np.maximum.at(peaks, owners, np.maximum.reduceat(scores, starts, axis=1).T)
        return peaks

    @cached_property
    def _layout(self) -> tuple[list[slice], NDArray[np.intp], NDArray[np.intp], Times]:
        """The pack's unbroken runs of our rows; and along them, each part's start and video, and each row's time."""
        assert self.loaded
        owned = [
            (part, owner) for owner, video in enumerate(self.videos) for part in self.loaded.parts[video.fingerprint]
        ]
        owned = sorted(((part, owner) for part, owner in owned if len(part.times)), key=lambda pair: pair[0].first_row)
        runs: list[slice] = []
        for part, _ in owned:
            joins = runs and runs[-1].stop == part.first_row
            runs.append(slice(runs.pop().start, part.rows.stop) if joins else part.rows)
        starts = np.cumsum([0, *(len(part.times) for part, _ in owned)])[:-1]
        return runs, starts, np.array([owner for _, owner in owned]), np.concatenate([part.times for part, _ in owned])
