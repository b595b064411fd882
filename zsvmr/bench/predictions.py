"""Answers to a dataset's queries, as one array: made from a run's answers or read from a file, and saved."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite, nan
from pathlib import Path
from typing import Any, Protocol
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from zsvmr.atomic import replacing
from zsvmr.bench.labels import Dataset
from zsvmr.bench.names import Names
from zsvmr.errors import InputError
from zsvmr.moments import Moment, Span
from zsvmr.notices import notify
from zsvmr.records import MAX_SECONDS, Record, Records, brief, field

DEPTHS = {"plain": 5, "qvhighlights": 10, "didemo": 21}
"""How many answers to a query each evaluator reads. F1 reads them all."""


class Found(Protocol):
    """A `Candidate` or a `Moment`."""

    @property
    def span(self) -> Span: ...
    @property
    def score(self) -> float: ...
    @property
    def confidence(self) -> float | None: ...


@dataclass(frozen=True, eq=False)
class Predictions:
    """The answers to each of `dataset.labels`, in rows, best first. NaN stands where there is nothing.

    An answer in the wrong video has a score but no start and end.
    """

    dataset: Dataset
    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    scores: NDArray[np.float64]
    confidences: NDArray[np.float64]

    @classmethod
    def of(cls, dataset: Dataset, answers: Mapping[str, Sequence[Found]]) -> "Predictions":
        """From answers by label id. A video none of whose labels is in `answers` is left out."""
        rows: list[Any] = []
        for place, label in enumerate(dataset.labels):
            for rank, found in enumerate(answers.get(label.id, ())):
                elsewhere = isinstance(found, Moment) and found.video != label.video
                start, end = (nan, nan) if elsewhere else (found.span.start, found.span.end)
                rows += place, rank, start, end, found.score, found.confidence
        return _tabulate(dataset, rows, {label.video for label in dataset.labels if label.id in answers})


def may_replace(path: Path) -> bool:
    """Whether saving here loses nothing but earlier predictions: not labels, say, or a video."""
    if not path.exists():
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        first = file.readline(100_000)
    return not first or (first.startswith(b"{") and b'"rank":' in first and b'"score":' in first)


def save_predictions(path: Path, moments: Iterable[Moment]) -> None:
    """Write JSON Lines, as `zsvmr locate` prints them."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(moment.to_json()) + "\n" for moment in moments)


def read_predictions(path: Path, dataset: Dataset) -> Predictions:
    """Read zsvmr's JSON Lines or QVHighlights'. A video with no prediction at all is left out."""
    records, matcher = Records(path), _Matcher(dataset)
    rows: list[Any] = []
    answered: set[int] = set()
    strays = 0
    with records.blamed():
        for record in records:
            if "pred_relevant_windows" in record:
                places, _ = matcher.match(record.get("qid"), record.get("vid"), record.get("query"), anywhere=False)
                windows = _listed_windows(record)
                for place in places:
                    for rank, (start, end, score) in enumerate(windows):
                        rows += place, rank, start, end, score, nan
            else:
                places, there = matcher.match(record.get("id"), record.get("video"), record.get("query"), anywhere=True)
                rank, start, end, score, confidence = _moment(record)
                for place in places:
                    rows += place, rank, start if there else nan, end if there else nan, score, confidence
            answered.update(places)
            strays += not places
    if not answered:
        raise InputError(f"{path}: no prediction is for a query of {dataset.name}; check --dataset and --split")
    if strays:
        notify("dataset", f"{strays} lines are for no query of {dataset.name}, and were left out", path)
    return _tabulate(dataset, rows, {dataset.labels[place].video for place in answered})


def _moment(record: Record) -> tuple[Any, ...]:
    """Rank, start, end, score and confidence. With no rank, the score orders the answers."""
    rank, score, confidence = record.get("rank", 0), record.get("score", 0.0), record.get("confidence")
    try:
        start, end = record["start"], record["end"]
        finite = isfinite(rank) and isfinite(score) and (confidence is None or isfinite(confidence))
        if finite and -MAX_SECONDS < start <= end < MAX_SECONDS:
            return rank, start, end, score, confidence
    except (KeyError, TypeError, OverflowError):
        pass
    raise InputError("need numbers for 'start' and 'end', in that order, and for any 'rank', 'score' and 'confidence'")


def _listed_windows(record: Record) -> list[list[float]]:
    windows: list[list[float]] = field(record, "pred_relevant_windows", list)
    try:
        for start, end, score in windows:
            if not (-MAX_SECONDS < start <= end < MAX_SECONDS and isfinite(score)):
                raise ValueError
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"expected [start, end, score] for each window, not {brief(windows)}") from None
    return windows


class _Matcher:
    """Finds the labels that a prediction answers: by id where that agrees with its query, else by video and query."""

    def __init__(self, dataset: Dataset) -> None:
        self._labels, self._affix = dataset.labels, dataset.affix
        self._by_id = {label.id: place for place, label in enumerate(dataset.labels)}
        self._videos: dict[str, str | None] = {label.video: label.video for label in dataset.labels}

    def match(self, name: Any, video: Any, query: Any, *, anywhere: bool) -> tuple[Sequence[int], bool]:
        """The labels' places, and whether the video is theirs. With `anywhere`, an answer may lie in another video."""
        if type(video) is str:
            if video not in self._videos:
                found = self._names.closest(video)
                self._videos[video] = found[0] if len(found) == 1 else None
            known = self._videos[video]
        else:
            known = video = None
        if name is not None and (place := self._by_id.get(str(name))) is not None:
            label = self._labels[place]
            there = video is None or known == label.video
            if (there or anywhere) and (query == label.query or not query or _words(query) == _words(label.query)):
                return (place,), there
        return self._by_query.get((known, _words(query)), ()), True

    @cached_property
    def _names(self) -> Names:
        return Names(dict.fromkeys(label.video for label in self._labels), self._affix)

    @cached_property
    def _by_query(self) -> dict[tuple[str | None, str], list[int]]:
        places: dict[tuple[str | None, str], list[int]] = {}
        for place, label in enumerate(self._labels):
            places.setdefault((label.video, _words(label.query)), []).append(place)
        return places


def _words(query: Any) -> str:
    return "".join(normalize("NFC", str(query)).casefold().split()).rstrip(".")


def _tabulate(dataset: Dataset, rows: list[Any], videos: set[str]) -> Predictions:
    """Lay out a flat list of (label's place, rank, start, end, score, confidence) for the labels of `videos`."""
    flat = np.array(rows, dtype=np.float64).reshape(-1, 6)
    flat = flat[np.lexsort((-flat[:, 4], flat[:, 1], flat[:, 0]))]
    # Labels that repeat a video and a query each get the answers to all of them; one copy is enough.
    repeats = np.r_[False, (flat[1:, :5] == flat[:-1, :5]).all(axis=1)][: len(flat)]
    flat = flat[~repeats]
    places = flat[:, 0].astype(np.intp)
    ranks = np.arange(len(flat)) - np.searchsorted(places, places)
    read = ranks < (np.inf if dataset.has_repeats else DEPTHS[dataset.rule])
    table = np.full((4, len(dataset.labels), ranks[read].max(initial=0) + 1), nan)
    table[:, places[read], ranks[read]] = flat[read, 2:].T
    kept = [place for place, label in enumerate(dataset.labels) if label.video in videos]
    if len(kept) < len(dataset.labels):
        dataset, table = replace(dataset, labels=tuple(dataset.labels[place] for place in kept)), table[:, kept]
    return Predictions(dataset, *table)
