"""Where a dataset's footage comes from."""

import os
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from zsvmr.bench.benchmarks import BENCHMARKS
from zsvmr.bench.labels import Dataset
from zsvmr.bench.names import Names
from zsvmr.bench.staging import NOISE_PICTURES, stage
from zsvmr.errors import InputError, VideoError
from zsvmr.moments import Footage, Vectors
from zsvmr.notices import notify
from zsvmr.video import find_videos, open_video

if TYPE_CHECKING:
    from zsvmr.locator import Locator


class Corpus(Protocol):
    def files(self, video: str) -> list[Path]:
        """What the video's footage is made from, the video or its features first. Empty if it is missing."""

    def footage(self, video: str) -> Footage:
        """The video as the dataset's split shows it. Raises `VideoError` if it is missing or unreadable."""


class VideoFiles:
    """Finds a dataset's videos: by their path, or, if a label gives no folder, by id anywhere under the dataset's."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.find = cache(self._find)

    def durations(self, videos: Iterable[str]) -> dict[str, float]:
        """Their durations, counting the split's lead-in, up to the first that is missing or unreadable."""
        found = {}
        for video in videos:
            try:
                if not (path := self.find(video)):
                    break
                with open_video(path) as reader:
                    found[video] = reader.info.duration + self._dataset.lead_in
            except VideoError:
                break
        return found

    def _find(self, video: str) -> Path | None:
        path = self._dataset.folder / video
        if os.path.isfile(path):
            return path
        found = [] if "/" in video else self._names.closest(video)
        if len(found) > 1:
            if self._dataset.name not in BENCHMARKS:
                raise InputError(f"{self._dataset.name}: {video} may be {found[0]} or {found[1]}; give its path")
            notify("dataset", "some videos are here twice; using the first by name", self._dataset.folder)
        return Path(found[0]) if found else None

    @cached_property
    def _names(self) -> Names:
        return Names(map(str, find_videos([self._dataset.folder], lambda error: None)), self._dataset.affix)


class Videos:
    """Video files, encoded through a locator's store. `seed` makes the random video of the novel-location splits."""

    def __init__(self, dataset: Dataset, locator: "Locator", *, seed: int = 0) -> None:
        self._dataset, self._locator, self._seed = dataset, locator, seed
        self._files = VideoFiles(dataset)
        self._noise = cache(self._encode_noise)

    def files(self, video: str) -> list[Path]:
        return [path] if (path := self._files.find(video)) else []

    def footage(self, video: str) -> Footage:
        if not (path := self._files.find(video)):
            raise VideoError(video, f"not found in {self._dataset.folder}")
        return stage(self._locator.footage(path), self._dataset, self._noise)

    def _encode_noise(self, frames: int | None) -> Vectors:
        encoder = self._locator.encoder
        shape = (NOISE_PICTURES, encoder.fit.height, encoder.fit.width, 3)
        pictures = list(np.random.default_rng(self._seed).integers(256, size=shape, dtype=np.uint8))
        if frames is None:
            return encoder.encode_frames(pictures)
        runs = [range(first, first + frames) for first in range(NOISE_PICTURES)]
        return encoder.encode_snippets([[pictures[number % NOISE_PICTURES] for number in run] for run in runs])
