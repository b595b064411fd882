"""The one path from a request to moments: ask the method about as few videos as give the best answers."""

import heapq
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from zsvmr.errors import VideoError
from zsvmr.methods.base import Answer, Candidate, Method, Peaks, Question
from zsvmr.moments import Footage
from zsvmr.notices import notify

SHORTLIST = 16
"""This many videos are always asked, and are not held to their ceilings, which may be estimates."""
PATIENCE, LOOSENESS = 32, 2.0
"""Estimated ceilings lie about this many log-odds above the truth, and thousands of videos may be that near the list.
Those are asked only until so many in a row have added nothing to it."""
SECOND_LOOKS = 2
"""In a library, the videos with the best answers get a second look."""


def answer(method: Method, question: Question, footage: Footage, *, look: bool) -> Answer:
    """The method's candidates in one video. Without `look`, it gets no frames beyond those of its first sample."""
    timeline = method.sample(footage).within(question.within)
    if not len(timeline):
        return Answer(question.query, ())
    if look:
        with _without_frames():
            return method(question, timeline, footage)
    return method(replace(question, second_look=False), timeline, footage)


def finish(
    method: Method, question: Question, footage: Footage, candidates: Sequence[Candidate], *, first: bool = True
) -> Sequence[Candidate]:
    """See `Method.finish`."""
    if candidates:
        with _without_frames():
            return method.finish(candidates, method.sample(footage).within(question.within), footage, first)
    return candidates


@contextmanager
def _without_frames() -> Iterator[None]:
    """Go on after the block if it cannot read the video."""
    try:
        yield
    except VideoError as error:
        notify("out_of_reach", f"{error.reason}, so the answer comes from the first scan alone", error.path)


class Ranking:
    """The best candidates of many videos, by branch and bound.

    Videos are asked in falling order of their `ceilings`, until no other can reach the list, or in a large library is
    likely to. No score depends on how long that list is.
    """

    def __init__(self, method: Method, question: Question, footage: Sequence[Footage], library: Peaks) -> None:
        self.method, self.question, self.footage = method, question, footage
        self.ceilings = method.ceilings(question, library) if len(footage) > SHORTLIST else np.zeros(len(footage))
        shortlist = np.argsort(-self.ceilings, kind="stable")[:SHORTLIST]
        self.ceilings[shortlist[self.ceilings[shortlist] > -np.inf]] = np.inf
        self.answers: dict[int, Answer] = {}

    def best(self) -> list[tuple[int, Candidate]]:
        """Up to `question.top` candidates, best first, each with the number of its video."""
        for index in self._leaders():
            self.answers[index] = answer(self.method, self.question, self.footage[index], look=True)
        self._ask_until_sure(self.question.top, self.question.top, self.question.least_score)
        found = [(index, each) for index in sorted(self.answers) for each in self.answers[index].candidates]
        found.sort(key=lambda pair: -pair[1].score)
        return [pair for pair in found if pair[1].score >= self.question.least_score][: self.question.top]

    def _leaders(self) -> list[int]:
        if len(self.footage) <= SECOND_LOOKS:
            return list(range(len(self.footage)))
        self._ask_until_sure(SECOND_LOOKS, 1, -math.inf)
        scores = {index: each.candidates[0].score for index, each in sorted(self.answers.items()) if each.candidates}
        return heapq.nlargest(SECOND_LOOKS, scores, key=scores.__getitem__)

    def _ask_until_sure(self, count: int, from_each: int, least: float) -> None:
        """Go on until the `count` best scores above `least` are known, taking at most `from_each` from a video."""
        known = [each.score for found in self.answers.values() for each in found.candidates[:from_each]]
        best, in_vain = sorted(known)[-count:], 0
        for index in np.argsort(-self.ceilings, kind="stable").tolist():
            ceiling, to_beat = self.ceilings[index], best[0] if len(best) == count else -math.inf
            if ceiling == -np.inf or ceiling < max(least, to_beat):
                return
            if self.question.calibration and in_vain >= PATIENCE and least <= to_beat > ceiling - LOOSENESS:
                return
            if index not in self.answers:
                found = answer(self.method, self.question, self.footage[index], look=False)
                capped = tuple(each.at_most(ceiling) for each in found.candidates)
                self.answers[index] = replace(found, candidates=capped, curves=())
                in_vain = 0 if capped and capped[0].score > to_beat else in_vain + 1
                for each in capped[:from_each]:
                    (heapq.heappushpop if len(best) == count else heapq.heappush)(best, each.score)

    def finished(self, found: Sequence[tuple[int, Candidate]]) -> list[tuple[int, Candidate]]:
        """The candidates that will be shown, after the work that only they are worth."""
        own: dict[int, list[Candidate]] = {}
        for index, candidate in found:
            own.setdefault(index, []).append(candidate)
        done = {
            index: iter(finish(self.method, self.question, self.footage[index], some, first=index == found[0][0]))
            for index, some in own.items()
        }
        return [(index, next(done[index])) for index, _ in found]
