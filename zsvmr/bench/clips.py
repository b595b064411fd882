"""Footage made of precomputed clip features."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from zsvmr.bench.labels import Dataset
from zsvmr.bench.names import Names
from zsvmr.bench.staging import NOISE_PICTURES, stage
from zsvmr.errors import InputError, VideoError
from zsvmr.methods.paper import TwoViews
from zsvmr.moments import Footage, Span, Timeline, Times, Vectors, unit

SUFFIXES = (".npy", ".npz")
ARRAY_NAMES = ("features", "pooler_output")


def read_array(path: Path, *names: str) -> NDArray[Any]:
    """A .npy file, or from a .npz file the first of `names` that it has. Pickles are refused."""
    try:
        with path.open("rb") as file:
            loaded = np.load(file)
            if isinstance(loaded, np.ndarray):
                return loaded
            for name in names:
                if name in loaded:
                    return np.asarray(loaded[name])
    except (OSError, ValueError, EOFError, BadZipFile, MemoryError) as error:
        raise InputError(f"{path}: not a readable NumPy file ({str(error).partition('.')[0]})") from None
    raise InputError(f"{path}: no array called {' or '.join(names)}")


def read_vectors(path: Path, *names: str) -> Vectors:
    """Rows of unit length. A lone vector is one row."""
    array = np.atleast_2d(read_array(path, *names or ARRAY_NAMES))
    if array.ndim != 2 or not array.size or array.dtype.kind not in "fiu" or not np.isfinite(array).all():
        raise InputError(f"{path}: expected rows of finite numbers, not {array.dtype} of shape {array.shape}")
    return unit(array.astype(np.float32))


@dataclass(frozen=True, eq=False)
class FeatureFootage(Footage):
    """Clip i runs from i to i + 1 times `step` seconds."""

    vectors: Vectors
    step: float
    duration: float

    def scan(self, gap: float) -> Timeline:
        return self._timeline(np.arange(len(self.vectors)))

    def look(self, times: Times) -> Timeline:
        numbers = np.clip(times // self.step, 0, len(self.vectors) - 1).astype(np.intp)
        if times.ndim == 1:
            return self._timeline(np.unique(numbers))
        return Timeline(times.mean(axis=1), unit(self.vectors[numbers].sum(axis=1)), Span(0, self.duration))

    def _timeline(self, numbers: NDArray[np.intp]) -> Timeline:
        times = (numbers * self.step + np.minimum((numbers + 1) * self.step, self.duration)) / 2
        return Timeline(times, self.vectors[numbers], Span(0, self.duration))


class ClipFiles:
    """A folder with a file of clip features for each video. Without `clip_seconds`, they span it evenly."""

    def __init__(self, folder: Path, dataset: Dataset, clip_seconds: float | None, seed: int) -> None:
        self._folder, self._dataset, self._clip_seconds, self._seed = folder, dataset, clip_seconds, seed
        paths = sorted(path for suffix in SUFFIXES for path in folder.rglob(f"[!.]*{suffix}"))
        self._names = Names(map(str, paths), dataset.affix)

    def files(self, video: str) -> list[Path]:
        found = self._names.closest(video)
        if len(found) > 1:
            raise InputError(f"the features of {video} may be {found[0]} or {found[1]}; remove one")
        return list(map(Path, found))

    def footage(self, video: str, duration: float | None = None) -> Footage:
        """`duration`, which counts the split's lead-in, overrides that of the labels."""
        if not (files := self.files(video)):
            raise VideoError(video, f"no features in {self._folder}")
        try:
            vectors = read_vectors(files[0])
        except InputError as error:
            raise VideoError(video, str(error)) from None
        if stated := duration or self._dataset.by_video[video][0].duration:
            duration = stated - self._dataset.lead_in
            step = self._clip_seconds or duration / len(vectors)
        elif self._clip_seconds:
            step, duration = self._clip_seconds, self._clip_seconds * len(vectors)
        else:
            raise InputError(f"the labels give no duration for {video}: add one, or clip_seconds to features.json")
        clips = FeatureFootage(vectors[: int(np.ceil(duration / step - 1e-6))], step, duration)
        shape = (NOISE_PICTURES, vectors.shape[1])
        return stage(clips, self._dataset, lambda frames: unit(np.random.default_rng(self._seed).normal(size=shape)))


@dataclass(frozen=True)
class Paired(Footage):
    """The paper's setup: one set of features to score, and another to cluster, which only its method reads."""

    scoring: Footage
    clustering: Footage

    @property
    def duration(self) -> float:
        return self.scoring.duration

    def scan(self, gap: float) -> Timeline:
        return self.scoring.scan(gap)

    def look(self, times: Times) -> Timeline:
        seen = self.scoring.look(times)
        if not len(seen):
            return seen
        rows = times if times.ndim == 2 and len(times) == len(seen) else seen.times[:, None]
        visual = self.clustering.look(rows).vectors
        return TwoViews(seen.times, seen.vectors, seen.extent, seen.unreadable, visual=visual)
