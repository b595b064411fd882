"""Join video, encoder, language, method and store: paths and a sentence in, moments out."""

import copy
import logging
import math
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from zsvmr.clock import format_time
from zsvmr.encoders import DEFAULT_MODEL, Encoder, open_encoder
from zsvmr.encoders.queries import Picture, TextVectors
from zsvmr.errors import InputError, VideoError
from zsvmr.folders import store_folder
from zsvmr.frames import Fit, Frame
from zsvmr.language import PARSERS, check_query
from zsvmr.language.query import Query
from zsvmr.methods import METHODS, Method
from zsvmr.methods.base import Answer, Request
from zsvmr.moments import Footage, Moment, Progress, Span, Timeline, Vectors, no_progress
from zsvmr.store.files import OnError
from zsvmr.store.indexer import Indexer, Sampling, StoredFootage, reraise
from zsvmr.store.library import Library
from zsvmr.store.report import IndexReport
from zsvmr.video import open_video

__all__ = ["Locator", "Picture", "locate"]

log = logging.getLogger(__name__)

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

MAX_TOP = 1000
SHORTLIST = 16
"""In a library, the method runs on this many videos, or on `top` if that is more."""
SECOND_LOOKS = 2
"""Of those, this many get a second look."""
ALL_TIME = Span(0.0, math.inf)


class _Question(NamedTuple):
    """A query made ready for any number of videos."""

    query: Query
    embed: Callable[[Sequence[str]], Vectors]
    model: str | None
    top: int
    within: Span = ALL_TIME
    searched_seconds: float | None = None


class Locator:
    """Keeps the models loaded between queries. Threads may share one.

    `method` is a name from `zsvmr.methods.METHODS`, or an instance with its options set. `exact` samples at fixed
    times and encodes every sample, even a still one. `store` defaults to ZSVMR_CACHE or the platform's cache folder.
    """

    def __init__(
        self,
        *,
        method: str | Method = "adaptive",
        model: str | os.PathLike[str] | Encoder = DEFAULT_MODEL,
        device: str = "auto",
        precision: str = "auto",
        decoder: str = "pyav",
        effort: str | None = None,
        exact: bool = False,
        store: str | os.PathLike[str] | None = None,
        progress: Progress = no_progress,
    ) -> None:
        self.method = _method(method, effort)
        if isinstance(model, str | os.PathLike):
            model = open_encoder(os.fspath(model), device=device, precision=precision, progress=progress)
        self.encoder, self.decoder = model, decoder
        self.indexer = Indexer(Path(store).absolute() if store else store_folder(), model, decoder, exact, progress)
        self._embed = TextVectors(model)
        self._latest: Library | None = None

    def using(self, method: str | Method) -> "Locator":
        """A locator with another method, and the same models and store."""
        other = copy.copy(self)
        other.method = _method(method, None)
        return other

    def locate(
        self,
        paths: Paths,
        query: str | Picture,
        *,
        top: int = 5,
        min_confidence: float | None = None,
        start: float | None = None,
        end: float | None = None,
        on_error: OnError | None = None,
    ) -> list[Moment]:
        """The best moments in files or folders, best first. Whatever is not indexed yet is indexed first.

        A video that cannot be read raises `VideoError`, unless `on_error` takes it; then the others are searched.
        """
        self.check(query, top=top, min_confidence=min_confidence, start=start, end=end)
        library = self.library(paths, on_error=on_error)
        return self.search(library, query, top=top, min_confidence=min_confidence, start=start, end=end)

    def index(self, paths: Paths, *, ray: str | None = None) -> IndexReport:
        """Encode what is new or changed, here or on the Ray cluster at `ray`. No bad file stops it."""
        return self.indexer.index(_listed(paths), self._sampling, ray)

    def library(self, paths: Paths, *, on_error: OnError | None = None, index: bool = True) -> Library:
        """Open videos once, to `search` them many times. Without `index`, only those that are ready are taken."""
        videos = self.indexer.files.identify(_listed(paths), on_error or reraise, read=index)
        library = self._latest
        if library is None or not library.holds(videos, self._sampling):
            library = self._latest = Library.open(
                self.indexer, videos, self._sampling, on_error or reraise, index=index
            )
        unreadable = self.indexer.files.unreadable(library.videos)
        for video in library.videos:
            if spans := unreadable.get(video.fingerprint):
                log.warning("%s: could not read %s", video.path, _stretches(spans))
        return library

    def search(
        self,
        library: Library,
        query: str | Picture,
        *,
        top: int = 5,
        min_confidence: float | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> list[Moment]:
        """Like `locate`, on a library that is already open."""
        within = self.check(query, top=top, min_confidence=min_confidence, start=start, end=end)
        if not len(library):
            return []
        question = self._question(query, top)._replace(within=within, searched_seconds=library.seconds(within))
        wanted = question.embed([event.text for event in question.query.events])
        few = library.shortlist(wanted, max(SHORTLIST, top), within)
        answers = {each: self._answer(each, question, look=len(few) == 1) for each in few}
        if len(few) > 1:
            for each in sorted(few, key=lambda each: -_best_score(answers[each]))[:SECOND_LOOKS]:
                answers[each] = self._answer(each, question, look=True)
        found = [(each.video.path, candidate) for each, answer in answers.items() for candidate in answer.candidates]
        found.sort(key=lambda pair: -pair[1].score)
        text = query if isinstance(query, str) else str(query.name)
        moments = (candidate.as_moment(str(path), text, 0) for path, candidate in found)
        certain = (moment for moment in moments if (moment.confidence or 0) >= (min_confidence or 0))
        return [replace(moment, rank=rank) for rank, moment in enumerate(islice(certain, top), 1)]

    def check(
        self,
        query: str | Picture | None = None,
        *,
        top: int = 5,
        min_confidence: float | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> Span:
        """Refuse a bad request before any video is indexed. Returns the stretch of time that it covers."""
        if isinstance(query, Picture):
            query.fitted(Fit(1, 1))
        elif query is not None:
            check_query(query)
        if not 1 <= top <= MAX_TOP:
            raise InputError(f"top must be from 1 to {MAX_TOP}, not {top}")
        within = Span(start or 0.0, math.inf if end is None else end)
        if not 0 <= within.start < within.end:
            raise InputError(f"the time range must run forwards from 0 or later, not from {within.start} to {end}")
        if min_confidence is not None:
            if not 0 <= min_confidence <= 1:
                raise InputError(f"min-confidence must be from 0 to 1, not {min_confidence}")
            if isinstance(query, Picture) or self.encoder.identity not in getattr(self.method, "calibrated", ()):
                what = "a picture" if isinstance(query, Picture) else f"{self.method.name} with {self.encoder.name}"
                raise InputError(f"min-confidence cannot be used: confidence is not calibrated for {what}")
        return within

    def footage(self, path: str | os.PathLike[str]) -> StoredFootage:
        """One video behind the store. Frames are encoded when they are asked for."""
        if Path(path).is_dir():
            raise VideoError(path, "is a folder, and one video is needed here")
        return StoredFootage(self.indexer, self.indexer.files.identify([Path(path)], reraise)[0])

    def timeline(self, path: str | os.PathLike[str]) -> Timeline:
        """A video's frame times and vectors, as the method samples them."""
        footage = self.footage(path)
        timeline = self.method.sample(footage)
        return replace(
            timeline, unreadable=self.indexer.files.unreadable([footage.video]).get(footage.video.fingerprint, ())
        )

    def frames(self, path: str | os.PathLike[str], times: Iterable[float], fit: Fit) -> list[Frame]:
        """The pictures at rising `times`, less any that cannot be read."""
        with open_video(Path(path), self.decoder) as reader:
            return [frame for frame in reader.at(times, fit=fit) if frame]

    def answer(self, footage: Footage, query: str | Picture, *, top: int = 5) -> Answer:
        """The method's candidates for one video, with the trace of how it found them."""
        self.check(query, top=top)
        return self._answer(footage, self._question(query, top), look=True)

    def prepare(self, texts: Iterable[str]) -> None:
        """Encode many queries in one batch, ahead of asking them. Bad ones are left to fail when they are asked."""
        wanted = []
        for text in texts:
            with suppress(InputError):
                query = _parse(self.method.parser, check_query(text))
                wanted += [event.text for event in query.events] + [query.text] * (self.method.parser != "verbs")
        if wanted:
            self._embed(wanted)

    @property
    def _sampling(self) -> Sampling:
        return getattr(self.method, "gap", self.method.sample)

    def _embed_for_method(self, texts: Sequence[str]) -> Vectors:
        contrast = getattr(self.method, "contrast", False) and getattr(self.encoder, "contrast", None)
        return contrast(self._embed(texts)) if contrast else self._embed(texts)

    def _question(self, query: str | Picture, top: int) -> _Question:
        if isinstance(query, str):
            return _Question(
                _parse(self.method.parser, check_query(query)), self._embed_for_method, self.encoder.identity, top
            )
        if self.method.name not in METHODS:
            raise InputError(f"method {self.method.name} reads words, and cannot search with a picture")
        vector = self.encoder.encode_frames([query.fitted(self.encoder.fit)])
        return _Question(Query.whole(str(query.name)), lambda texts: vector.repeat(len(texts), axis=0), None, top)

    def _answer(self, footage: Footage, question: _Question, *, look: bool) -> Answer:
        timeline = self.method.sample(footage)
        if len(timeline) and question.within != ALL_TIME:
            timeline = timeline.within(question.within)
        query, embed, model, top, _, seconds = question
        request = Request(timeline, query, embed, top=top, model=model, searched_seconds=seconds)
        if look:
            try:
                return self.method(replace(request, look=footage.look, zoom=getattr(footage, "zoom", None)))
            except VideoError as error:
                log.warning("%s, so the answer comes from the first scan alone", error)
        return self.method(request)


def locate(
    paths: Paths,
    query: str | Picture,
    *,
    top: int = 5,
    min_confidence: float | None = None,
    start: float | None = None,
    end: float | None = None,
    on_error: OnError | None = None,
    **options: Any,
) -> list[Moment]:
    """Find when `query` happens, in one call. `options` go to `Locator`, which is quicker for more than one query."""
    locator = Locator(**options)
    return locator.locate(paths, query, top=top, min_confidence=min_confidence, start=start, end=end, on_error=on_error)


@lru_cache(maxsize=2048)
def _parse(parser: str, text: str) -> Query:
    return PARSERS[parser](text)


def _method(method: str | Method, effort: str | None) -> Method:
    if isinstance(method, str):
        if method not in METHODS:
            raise InputError(f"unknown method {method!r}: use {', '.join(METHODS)}, or zsvmr.training.load_man(...)")
        method = METHODS[method]()
    if effort is not None and not hasattr(method, "effort"):
        raise InputError(f"effort is not an option of method {method.name}")
    return method if effort is None else replace(method, effort=effort)  # type: ignore[type-var]


def _listed(paths: Paths) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _stretches(spans: Sequence[Span]) -> str:
    named = [f"{format_time(span.start)} to {format_time(span.end)}" for span in spans[:5]]
    return ", ".join(named) + (f" and {len(spans) - 5} more stretches" if len(spans) > 5 else "")


def _best_score(answer: Answer) -> float:
    return max((candidate.score for candidate in answer.candidates), default=-math.inf)
