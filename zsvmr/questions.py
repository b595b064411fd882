"""From a request to what a method is asked: its words parsed, and its words and pictures as vectors."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from zsvmr.calibrations import find_calibration
from zsvmr.encoders import Encoder
from zsvmr.encoders.base import Contrasting
from zsvmr.encoders.queries import PictureVectors, TextVectors
from zsvmr.errors import InputError
from zsvmr.frames import Fit
from zsvmr.language import PARSERS, check_query
from zsvmr.language.every import take_every
from zsvmr.language.lengths import take_lengths
from zsvmr.language.query import Query
from zsvmr.language.states import find_change
from zsvmr.methods import Method
from zsvmr.methods.base import Question, log_odds
from zsvmr.methods.confidence import Calibration
from zsvmr.notices import notify
from zsvmr.request import LIKELY, USUAL_TOP, Request
from zsvmr.store.transcripts import Transcripts


@dataclass(frozen=True)
class Questions:
    """For one method and model. `embed` and `see` remember the vectors of texts and of pictures."""

    method: Method
    encoder: Encoder
    embed: TextVectors
    see: PictureVectors
    transcripts: Transcripts

    def check(self, request: Request) -> None:
        """Refuse what the method and model cannot answer."""
        if request.motion:
            return
        for picture in request.like + request.unlike:
            picture.fitted(Fit(2, 2))
        if request.is_steered and not self.method.can_steer:
            raise InputError(f"method {self.method.name} takes neither not nor unlike, nor like together with words")
        if request.in_ == "speech" and not self.method.hears:
            raise InputError(f"method {self.method.name} does not search speech")
        if request.like and not self.method.reads_pictures:
            raise InputError(f"method {self.method.name} reads words, and cannot search with a picture")
        if (request.all or request.min_confidence is not None) and not self.calibration:
            what = f"{self.method.name} with {self.encoder.name}"
            advice = "; `zsvmr calibrate` fits one" * self.method.can_calibrate
            option = "all" if request.all else "min-confidence"
            raise InputError(f"{option} cannot be used: confidence is not calibrated for {what}{advice}")

    @property
    def calibration(self) -> Calibration | None:
        """What gives answers to a sentence a confidence."""
        return find_calibration(self.encoder.identity) if self.method.can_calibrate else None

    def prepare(self, texts: Iterable[str]) -> None:
        """Encode all that these sentences will need, in one batch."""
        wanted = []
        for text in texts:
            with suppress(InputError):
                query = _parse(self.method.parser, check_query(text))
                wanted += [text for event in query.events for text in (*event.choices, *event.without)]
                changes = filter(None, (find_change(event.text) for event in query.events if self.method.can_calibrate))
                wanted += [state for change in changes for state in (*change.before, *change.after)]
                wanted += [event.text for event in query.events] + [query.text] * (self.method.parser != "verbs")
        if wanted:
            self.embed(wanted)

    def as_worded(self, request: Request) -> Request:
        """The request with the options that its sentence puts into words, and with their defaults."""
        if request.motion:
            return request
        if request.happening and take_every(request.happening)[1]:
            if self.calibration:
                request = replace(request, all=True)
            else:
                notify("query", "listing every occurrence needs a confidence, so these are only the best moments")
        return replace(request, min_confidence=LIKELY) if request.all and request.min_confidence is None else request

    def listening(self, question: Question, request: Request, has_speech: Callable[[], bool]) -> Question:
        if request.listens and self.method.hears and has_speech():
            return replace(question, in_=request.in_, phrase=self.transcripts.meaning.phrase)
        if request.in_ == "speech":
            notify("results", "no speech is known in these videos")
        return replace(question, in_=request.in_)

    def of(self, request: Request, top: int = USUAL_TOP) -> Question:
        """The request as the method gets it, for pictures alone."""
        encoder, least = self.encoder, log_odds(request.min_confidence or 0)
        question = Question(Query.whole(""), self.embed, top, within=request.within, least_score=least)
        like = self.see(request.like)
        question = replace(question, wrong=self.see(request.unlike), unwanted=request.not_)
        if request.happening or request.not_:
            contrast = encoder.contrast() if self.method.can_calibrate and isinstance(encoder, Contrasting) else None
            question = replace(question, contrast=contrast)
        if request.happening:
            query = _parse(self.method.parser, check_query(request.happening))
            for part in query.unmet:
                notify("query", f"{part!r} cannot be checked, so the answers may not have it and are less certain")
            return replace(question, query=query, right=like, calibration=self.calibration)
        is_judged = request.all or request.min_confidence is not None
        return replace(question, like=like, calibration=self.calibration if is_judged else None)


@lru_cache(maxsize=2048)
def _parse(parser: str, text: str) -> Query:
    return PARSERS[parser](take_every(take_lengths(text)[0])[0])
