"""Join video, encoder, language, method and store: paths and a sentence in, moments out."""

import copy
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from zsvmr.answering import answer_footage, answer_scope
from zsvmr.clock import format_time
from zsvmr.encoders import DEFAULT_MODEL, Encoder, open_encoder
from zsvmr.encoders.queries import Picture, PictureVectors, TextVectors
from zsvmr.errors import InputError, VideoError
from zsvmr.exclusion import is_excluded, not_excluded
from zsvmr.folders import store_folder
from zsvmr.frames import Fit, Frame
from zsvmr.methods import METHODS, Adaptive, Method
from zsvmr.methods.base import Answer
from zsvmr.moments import ALL_TIME, Footage, Moment, Progress, Span, Timeline, no_progress
from zsvmr.notices import collecting, notify
from zsvmr.questions import Questions
from zsvmr.reach import as_meant, has_clock, scope_of
from zsvmr.request import USUAL_TOP, Request, Result
from zsvmr.speech import DEFAULT_WHISPER
from zsvmr.store.files import OnError
from zsvmr.store.indexer import Indexer, StoredFootage, reraise
from zsvmr.store.library import Library
from zsvmr.store.report import IndexReport
from zsvmr.store.scope import Scope
from zsvmr.store.selection import Selection
from zsvmr.transcript import Sentence
from zsvmr.video import open_video

__all__ = ["Locator", "Picture", "locate"]

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Locator:
    """Keeps the models loaded between queries. Threads may share one.

    `method` is a name from `zsvmr.methods.METHODS`, or an instance with its options set. `exact` samples at fixed
    times and encodes every sample, even a still one. `store` defaults to ZSVMR_CACHE or the platform's cache folder.
    `whisper` is the repository or folder of the model that transcribes speech.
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
        whisper: str | os.PathLike[str] = DEFAULT_WHISPER,
        progress: Progress = no_progress,
    ) -> None:
        self.method = _method(method, effort)
        if isinstance(model, str | os.PathLike):
            model = open_encoder(os.fspath(model), device=device, precision=precision, progress=progress)
        self.encoder, self.decoder = model, decoder
        self.indexer = Indexer(
            Path(store).absolute() if store else store_folder(),
            model,
            decoder,
            exact,
            progress,
            device,
            os.fspath(whisper),
        )
        self._embed, self._see = TextVectors(model), PictureVectors(model)
        self._latest: Library | None = None

    def using(self, method: str | Method, effort: str | None = None) -> "Locator":
        """A locator with another method or effort, and the same models and store."""
        other = copy.copy(self)
        other.method = _method(method, effort)
        return other

    def locate(
        self, paths: Paths, query: str | Picture | None = None, *, on_error: OnError | None = None, **options: Any
    ) -> list[Moment]:
        """The best moments in files or folders, best first. Whatever is not indexed yet is indexed first.

        `options` are the fields of a `Request`. A video that cannot be read raises `VideoError`, unless `on_error`
        takes it; then the others are searched.
        """
        return next(self.run_all([(tuple(_listed(paths)), Request.of(query, **options))], on_error)).moments

    def search(self, library: Library, query: str | Picture | None = None, **options: Any) -> list[Moment]:
        """Like `locate`, on a library that is already open."""
        return self.run(library, Request.of(query, **options)).moments

    def run_all(
        self, searches: Sequence[tuple[tuple[Path, ...], Request]], on_error: OnError | None = None
    ) -> Iterator[Result]:
        """The result of each request in its paths. Texts are encoded in one batch, and paths are opened once."""
        opened: dict[object, Library] = {}
        for number, (paths, request) in enumerate(searches):
            with collecting() as notices:
                self.check(request)
                if not number and len(searches) > 1:
                    self.prepare(each.happening for _, each in searches if each.happening)
                reach = request.within, request.clock_range, not request.phrase, request.exclude
                if (key := (paths, reach, request.motion, request.listens)) not in opened:
                    opened[key] = self.library(paths, on_error=on_error, request=request)
                result = self.run(opened[key], request)
            yield replace(result, notices=tuple(notices))

    def run(self, library: Library, request: Request) -> Result:
        """The search behind every interface."""
        self.check(request)
        if request.exclude:
            library = library.only(each for each in library.videos if not is_excluded(each.path, request.exclude))
        if not len(library) and (library.selection.videos or not library.selection.found):
            return Result([], 0)
        with collecting() as notices:
            if (meant := as_meant(request, library.selection)) != request:
                notify("clock", "this footage is not on the wall clock, so the sentence is searched for as it stands")
            result = self.run_in(scope_of(library, meant, self.method), meant)
        return replace(result, videos=result.videos or len(library.selection.found), notices=tuple(notices))

    def run_in(self, scope: Scope, request: Request) -> Result:
        """Search recordings that are already narrowed to the request's clock range."""
        return answer_scope(self.questions, scope, request)

    def index(self, paths: Paths, *, ray: str | None = None, speech: bool = True) -> IndexReport:
        """Encode and transcribe what is new or changed, here or on the Ray cluster at `ray`. No bad file stops it."""
        return self.indexer.index(_listed(paths), self.method, ray, speech=speech and self.method.hears)

    def library(
        self, paths: Paths, *, on_error: OnError | None = None, index: bool = True, request: Request | None = None
    ) -> Library:
        """Open videos once, to `search` them many times. Without `index`, only those that are ready are taken.

        Given a `request`, it indexes and holds only what that needs.
        """
        within, period = (request.within, request.period) if request else (ALL_TIME, None)
        identify = partial(self.indexer.files.identify, _listed(paths), read=index, period=period)
        videos = not_excluded(identify, request.exclude if request else (), on_error or reraise)
        selection, sampling = Selection(videos, within, period), None if request and request.motion else self.method
        if request and not as_meant(request, selection).period:
            selection = Selection(videos, within)
        library = self._latest
        if library is None or not library.holds(selection, sampling):
            library = self._latest = Library.open(self.indexer, selection, sampling, on_error or reraise, index=index)
        transcripts = self.indexer.transcripts
        heard = library.videos if self.method.hears and (request is None or request.listens) else []
        if index:
            transcripts.prepare(heard)
        library = self._latest = library.saying(transcripts.load(heard))
        unreadable = self.indexer.files.unreadable(library.videos)
        for video in library.videos:
            if spans := unreadable.get(video.fingerprint):
                notify("unreadable", f"could not read {_stretches(spans)}", video.path)
        if away := [video.path for video in library.videos if video.stamp is None]:
            others = f", like {len(away) - 1:,} more videos" if len(away) > 1 else ""
            notify("out_of_reach", f"out of reach{others}; answers come from the store alone", away[0])
        return library

    @property
    def questions(self) -> Questions:
        return Questions(self.method, self.encoder, self._embed, self._see, self.indexer.transcripts)

    def check(self, request: Request) -> None:
        """Refuse what this method and model cannot answer, before any video is indexed."""
        self.questions.check(request)

    def prepare(self, texts: Iterable[str]) -> None:
        """Encode many queries in one batch, ahead of asking them. Bad ones are left to fail when they are asked."""
        self.questions.prepare(texts)

    def footage(self, path: str | os.PathLike[str], track: int | None = None) -> StoredFootage:
        """One moving picture behind the store, by default the one that a player shows. Frames are encoded on demand."""
        if Path(path).is_dir():
            raise VideoError(path, "is a folder, and one video is needed here")
        for video in self.indexer.files.identify([Path(path)], reraise):
            if video.is_default if track is None else (video.track or 0) == track:
                return StoredFootage(self.indexer, video)
        raise VideoError(path, f"has no track {track} that can be read")

    def timeline(self, path: str | os.PathLike[str]) -> Timeline:
        """A video's frame times and vectors, as the method samples them."""
        footage = self.footage(path)
        timeline = self.method.sample(footage)
        return replace(
            timeline, unreadable=self.indexer.files.unreadable([footage.video]).get(footage.video.fingerprint, ())
        )

    def transcript(self, path: str | os.PathLike[str]) -> list[Sentence]:
        """What is said in a video, in order of time: from its captions, or else transcribed."""
        video, transcripts = self.footage(path).video, self.indexer.transcripts
        transcripts.prepare([video], reraise)
        if (speech := transcripts.load([video]).get(video.fingerprint)) is None:
            raise VideoError(path, "has no transcript in the store, and is out of reach or keeps changing")
        return sorted(speech.sentences, key=lambda sentence: sentence.start)

    def frames(
        self, path: str | os.PathLike[str], times: Iterable[float], fit: Fit, track: int | None = None
    ) -> list[Frame]:
        """The pictures at rising `times`, less any that cannot be read."""
        with open_video(Path(path), self.decoder, track) as reader:
            return [frame for frame in reader.at(times, fit=fit) if frame]

    def answer(self, footage: Footage, query: str | Picture | None, *, top: int = USUAL_TOP, **options: Any) -> Answer:
        """The method's candidates for one video, with the trace of how it found them."""
        self.check(request := Request.of(query, top=top, clock_words=has_clock(footage), **options))
        return answer_footage(self.questions, footage, request)


def locate(
    paths: Paths, query: str | Picture | None = None, *, on_error: OnError | None = None, **options: Any
) -> list[Moment]:
    """Find when `query` happens, in one call. `options` are those of `Locator` and of its `locate`."""
    asked = {each.name: options.pop(each.name) for each in fields(Request) if each.name in options}
    return Locator(**options).locate(paths, query, on_error=on_error, **asked)


def _method(method: str | Method, effort: str | None) -> Method:
    if isinstance(method, str):
        if method not in METHODS:
            raise InputError(f"unknown method {method!r}: use {', '.join(METHODS)}, or zsvmr.training.load_man(...)")
        method = METHODS[method]()
    if effort is None:
        return method
    if not isinstance(method, Adaptive):
        raise InputError(f"effort is not an option of method {method.name}")
    return replace(method, effort=effort)  # type: ignore[arg-type]


def _listed(paths: Paths) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _stretches(spans: Sequence[Span]) -> str:
    named = [f"{format_time(span.start)} to {format_time(span.end)}" for span in spans[:5]]
    return ", ".join(named) + (f" and {len(spans) - 5} more stretches" if len(spans) > 5 else "")
