"""A folder of precomputed features, in place of videos and of a model. docs/bench.md gives the layout."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from zsvmr.bench.clips import SUFFIXES, ClipFiles, Paired, read_array, read_vectors
from zsvmr.bench.corpus import Corpus
from zsvmr.bench.labels import Dataset
from zsvmr.encoders import Encoder
from zsvmr.errors import InputError, ModelError
from zsvmr.frames import Fit, Pixels
from zsvmr.language import PARSERS
from zsvmr.methods.base import Method
from zsvmr.moments import Footage, Vectors
from zsvmr.notices import notify
from zsvmr.records import Records, seconds


class Features:
    """A `Corpus`. If the folder has only features to cluster, `videos` gives those to score."""

    def __init__(self, folder: Path, dataset: Dataset, *, videos: Corpus | None = None, seed: int = 0) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
        self.folder, self._dataset = folder, dataset
        self.name, clip_seconds = _read_manifest(folder / "features.json")
        has_video, has_cluster = (folder / "video").is_dir(), (folder / "cluster").is_dir()
        self._clustering = ClipFiles(folder / "cluster", dataset, None, seed) if has_cluster else None
        self._scoring: Corpus
        if videos and has_cluster and not has_video:
            self._scoring = videos
        else:
            self._scoring = ClipFiles(
                folder / "video" if has_video or has_cluster else folder, dataset, clip_seconds, seed
            )

    def files(self, video: str) -> list[Path]:
        parts = [source.files(video) for source in (self._scoring, self._clustering) if source]
        if not all(parts):
            return []
        texts = (self._text_file(label.id) for label in self._dataset.by_video[video])
        others = [*texts, self.folder / "text.npz", self.folder / "features.json"]
        return [path for part in parts for path in part] + [path for path in others if path and path.exists()]

    def footage(self, video: str) -> Footage:
        scoring = self._scoring.footage(video)
        return Paired(scoring, self._clustering.footage(video, scoring.duration)) if self._clustering else scoring

    def encoder(self, fallback: Encoder) -> Encoder:
        """What embeds the queries: the folder's text features if it has any, else the text tower of `fallback`."""
        return FeatureEncoder(self, fallback) if isinstance(self._scoring, ClipFiles) else fallback

    def suit(self, method: Method) -> Method:
        """The method as it is or, if the text features lack some parts of the queries, with queries left whole."""
        parse = PARSERS[method.parser]
        parts = (
            event.text
            for label in self._dataset.labels
            if self.files(label.video)
            for event in parse(label.query).events
        )
        if method.parser == "whole" or not self.texts or not any(map(self.lacks, parts)):
            return method
        notify("dataset", "no text features for the parts of the queries, so they are not taken apart", self.folder)
        return method.unparsed()

    def lacks(self, text: str) -> bool:
        """Whether the folder has text features, but none for this text."""
        return bool(self.texts) and _key(text) not in self.texts

    @cached_property
    def texts(self) -> dict[str, Vectors]:
        found = {}
        for label in self._dataset.labels:
            if path := self._text_file(label.id):
                vectors = read_vectors(path)
                if len(vectors) > 1:
                    raise InputError(f"{path}: expected one vector for the sentence, not {len(vectors)}")
                found[_key(label.query)] = vectors[0]
        if (path := self.folder / "text.npz").exists():
            texts, vectors = read_array(path, "texts").ravel(), read_vectors(path, "vectors")
            if len(texts) != len(vectors):
                raise InputError(f"{path}: {len(texts)} texts but {len(vectors)} vectors")
            found.update(zip(map(_key, map(str, texts)), vectors, strict=True))
        return found

    @cached_property
    def width(self) -> int:
        first = next(files[0] for video in self._dataset.by_video if (files := self._scoring.files(video)))
        return len(read_vectors(first)[0])

    def _text_file(self, name: str) -> Path | None:
        return self._text_files.get(name) or self._text_files.get(f"qid{name}")

    @cached_property
    def _text_files(self) -> dict[str, Path]:
        return {path.stem: path for suffix in SUFFIXES for path in (self.folder / "text").glob(f"*{suffix}")}


class FeatureEncoder:
    """The `Encoder` that goes with a folder of features. It sees no frames."""

    fit, precision, batch = Fit(0, 0), "fp32", 1

    def __init__(self, features: Features, fallback: Encoder) -> None:
        self._features, self._fallback = features, fallback
        self.name = self.identity = features.name

    def encode_texts(self, texts: Sequence[str]) -> Vectors:
        features = self._features
        if lacking := next(filter(features.lacks, texts), None):
            raise ModelError(f"{features.folder}: no text features for {lacking[:60]!r}")
        rows = [features.texts[_key(text)] for text in texts] if features.texts else self._fallback.encode_texts(texts)
        for row in rows:
            if len(row) != features.width:
                origin = "its text features" if features.texts else f"the text vectors of {self._fallback.name}"
                raise ModelError(
                    f"{features.folder}: the clips are {features.width} wide, but {origin} are {len(row)}; "
                    "both must come from one model (see --model)"
                )
        return np.array(rows)

    def token_vectors(self, text: str) -> Vectors:
        return self._fallback.token_vectors(text)

    def encode_frames(self, frames: Sequence[Pixels]) -> Vectors:
        raise ModelError(f"{self._features.folder} holds features, and cannot encode frames")

    def encode_snippets(self, snippets: Sequence[Sequence[Pixels]]) -> Vectors:
        return self.encode_frames([])


def _key(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(". ")


def _read_manifest(path: Path) -> tuple[str, float | None]:
    """The features' name, and the seconds from one clip to the next."""
    if not path.exists():
        return "features", None
    records = Records(path)
    with records.blamed():
        manifest = next(iter(records), {})
        return str(manifest.get("name", "features")), seconds(manifest.get("clip_seconds") or 0) or None
