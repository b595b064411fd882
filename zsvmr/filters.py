"""Filters that need an answer's final ends. Candidates are drawn, best first, until enough have passed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from zsvmr.errors import VideoError
from zsvmr.language.words import read
from zsvmr.methods.base import Answer, Candidate, Method, Peaks, Question
from zsvmr.methods.cells import Cells
from zsvmr.methods.fusion import agree
from zsvmr.methods.shots import Shots
from zsvmr.moments import Footage, Span
from zsvmr.notices import notify
from zsvmr.reach import Found, parted_at_gaps
from zsvmr.recordings.recording import Recording
from zsvmr.request import Request
from zsvmr.search import Ranking, finish
from zsvmr.store.files import Video

FIRST_DRAW, GROWTH, MOST_DRAWN = 32, 4, 8192
PLAY_SECONDS = 4.0
"""The most by which finishing changes a length."""


class Sieve:
    """Finishes the candidates of one search in their order, and keeps those that the request allows."""

    def __init__(self, method: Method, question: Question, request: Request) -> None:
        self.method, self.question, self.request = method, question, request
        self._kept: dict[Footage, list[Candidate]] = {}
        self._shots: dict[Footage, Shots] = {}

    def passed(self, footage: Footage, candidate: Candidate) -> Candidate | None:
        request, length = self.request, candidate.span.length
        longest = footage.duration if request.shots else length + PLAY_SECONDS
        if longest < request.lengths.start or length - PLAY_SECONDS > request.lengths.end:
            return None
        if candidate.said and any(_says(candidate.said, text) for text in request.not_):
            return None
        [candidate] = finish(self.method, self.question, footage, [candidate], first=not self._kept)
        if request.shots:
            candidate = replace(candidate, span=self._widened(footage, candidate.span))
            if any(agree(candidate, better) for better in self._kept.get(footage, ())):
                return None
        if not request.allows(candidate.span) or self._is_marked_wrong(footage, candidate.span):
            return None
        self._kept.setdefault(footage, []).append(candidate)
        return candidate

    def _widened(self, footage: Footage, span: Span) -> Span:
        if footage not in self._shots:
            self._shots[footage] = Shots(Cells(self.method.sample(footage).within(self.question.within)), footage)
        try:
            shots = self._shots[footage].around(span)
        except VideoError as error:
            notify("out_of_reach", f"{error.reason}, so its moments are not widened to whole shots", error.path)
            return span
        pieces = footage.between_gaps(shots) if isinstance(footage, Recording) else [shots]
        own = [piece for piece in pieces if piece.overlap(span)] or [span]
        return own[0].hull(own[-1])

    def _is_marked_wrong(self, footage: Footage, span: Span) -> bool:
        """Whether it holds a whole frame that was given as `unlike`."""
        links = footage.links if isinstance(footage, Recording) else ()
        return any(
            span.start <= link.offset + each.time < span.end
            and each.track in (None, link.file.track)
            and link.file.path.resolve() == each.video.resolve()
            for each in self.request.unlike
            if each.video and each.time is not None and not each.region
            for link in links
        )


def _says(said: str, text: str) -> bool:
    """Whether all the words of `text`, but for articles, are among those said."""
    heard, wanted = ({word.key.removesuffix("s") for word in read(each) if not word.is_mark} for each in (said, text))
    return wanted - {"a", "an", "the"} <= heard


def sifted(
    method: Method, question: Question, request: Request, recordings: Sequence[Recording[Video]], library: Peaks
) -> tuple[Found, Answer | None]:
    """Up to `question.top` finished candidates that pass, and the answer that the first comes from."""
    sieve, found, first = Sieve(method, question, request), Found(), None
    for index, candidate, answer in _best_first(method, question, recordings, library):
        if passed := sieve.passed(recordings[index], candidate):
            found.append((index, passed))
            first = first or answer
            if len(found) == question.top:
                break
    return found, first


def _best_first(
    method: Method, question: Question, recordings: Sequence[Recording[Video]], library: Peaks
) -> Iterator[tuple[int, Candidate, Answer]]:
    """A longer ranking begins with the shorter one."""
    drawn, top = 0, max(question.top, MOST_DRAWN) if question.every else FIRST_DRAW
    while True:
        ranking = Ranking(method, replace(question, top=top), recordings, library)
        best = ranking.best()
        for index, candidate in parted_at_gaps(best[drawn:], recordings):
            yield index, candidate, ranking.answers[index]
        if len(best) < top:
            return
        if top >= MOST_DRAWN:
            notify("results", f"only the best {top:,} moments were tried against the filters")
            return
        drawn, top = top, top * GROWTH
