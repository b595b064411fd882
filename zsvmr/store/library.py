"""Many videos at once: their scans, the best frame of each, and the recordings that they make up."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from zsvmr.moments import ALL_TIME, Judge, Scores, Span, Vectors
from zsvmr.recordings.recording import Recording
from zsvmr.speech.index import NO_SPEECH, SpeechIndex
from zsvmr.store.files import OnError, Video
from zsvmr.store.indexer import Indexer, Sampling, StoredFootage
from zsvmr.store.peaks import PeakFinder
from zsvmr.store.scans import LoadedScans
from zsvmr.store.selection import Selection


class Library:
    """Videos that are ready to be searched, as they were when it was made. `footage` has each file by itself."""

    def __init__(
        self, footage: Sequence[StoredFootage], loaded: LoadedScans | None, selection: Selection | None = None
    ) -> None:
        self.footage, self.loaded = tuple(footage), loaded
        self.selection = selection or Selection(self.videos)

    @classmethod
    def open(
        cls, indexer: Indexer, selection: Selection, sampling: Sampling | None, on_error: OnError, *, index: bool
    ) -> Self:
        """Without `index`, nothing is encoded. With no `sampling`, only movement is measured."""
        videos, wanted, loaded, gap = selection.videos, selection.wanted, None, sampling.gap if sampling else None
        if sampling is None:
            ready = indexer.activities().prepare(videos, wanted, on_error) if index else videos
        elif gap:
            loaded = (
                indexer.load_scans(videos, gap, on_error, wanted) if index else indexer.scans(gap).load(videos, wanted)
            )
            ready = [video for video in videos if video.fingerprint in loaded.parts]
        else:
            done = indexer.prepare(videos, sampling, on_error) if index else {}
            ready = [video for video in videos if done.get(video.fingerprint, index or indexer.looks().count(video))]
        footage = [StoredFootage(indexer, video, loaded, gap, selection.wanted_of(video)) for video in ready]
        return cls(footage, loaded, selection)

    def __len__(self) -> int:
        return len(self.footage)

    @property
    def videos(self) -> list[Video]:
        return [each.video for each in self.footage]

    @cached_property
    def recordings(self) -> tuple[Recording[Video], ...]:
        """Each file is in one of them. A file that is not ready leaves a gap."""
        ready = ([link for link in links if link.file in self._files] for links in self.selection.chains)
        return tuple(Recording.of(links, self._files) for links in ready if links)

    def holds(self, selection: Selection, sampling: Sampling | None) -> bool:
        """Whether opening these would give this library again, so that its vectors need no checking anew."""
        is_alike = sampling is not None and bool(self.footage) and self.footage[0].gap == (sampling.gap or 0)
        return is_alike and self.selection == selection and self.videos == selection.videos

    def apart(self) -> list[Recording[Video]]:
        """Each file as a recording by itself."""
        return [replace(each, links=[link._replace(offset=0.0)]) for each in self.recordings for link in each.links]

    def only(self, videos: Iterable[Video]) -> Self:
        if len(wanted := dict.fromkeys(videos)) == len(self):
            return self
        return type(self)([self._files[video] for video in wanted], self.loaded, self.selection)

    def saying(self, speech: Mapping[str, SpeechIndex]) -> Self:
        """The library in which videos have this speech, by fingerprint, and the others none."""
        spoken = [speech.get(each.video.fingerprint, NO_SPEECH) for each in self.footage]
        if all(each.spoken is said for each, said in zip(self.footage, spoken, strict=True)):
            return self
        other = copy.copy(self)
        other.footage = tuple(replace(each, spoken=said) for each, said in zip(self.footage, spoken, strict=True))
        for derived in "speech", "recordings", "_files":
            vars(other).pop(derived, None)
        return other

    @cached_property
    def speech(self) -> tuple[SpeechIndex, NDArray[np.intp]]:
        """See `methods.base.Peaks`."""
        spoken = [each.spoken or NO_SPEECH for each in self.footage]
        owners = np.repeat(np.arange(len(spoken)), list(map(len, spoken)))
        return SpeechIndex.joined([(each, 0.0) for each in spoken if each]), owners

    def peaks(self, vector: Vectors, within: Span, judge: Judge | None = None) -> Scores:
        """See `methods.base.Peaks`. It has a value for each file."""
        gap = self.footage[0].gap or 0 if self.footage else 0
        return self._peaks(vector, within if within == ALL_TIME else Span(within.start - gap, within.end + gap), judge)

    @cached_property
    def _files(self) -> dict[Video, StoredFootage]:
        return {each.video: each for each in self.footage}

    @cached_property
    def _peaks(self) -> PeakFinder:
        assert self.loaded
        return PeakFinder(self.loaded.pack, [self.loaded.parts[video.fingerprint] for video in self.videos])
