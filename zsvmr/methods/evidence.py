"""All that the sources say of one event in one video: their curves added up, and the occurrences in the sum."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from zsvmr.language.query import Event
from zsvmr.language.states import find_change
from zsvmr.language.verb_classes import PLAIN
from zsvmr.methods.base import Candidate, Curve, chance
from zsvmr.methods.cells import Cells
from zsvmr.methods.signs import signs
from zsvmr.methods.sources import Scene, Source
from zsvmr.methods.spans import SpanRule, Weights
from zsvmr.methods.steering import NO_WORDS, steering
from zsvmr.moments import Scores, Step

FAINT_BREVITY = 0.7
"""A change that frames show faintly is sought in longer spans, since it is less sure where it lies."""
CLOSE_CALL = 1.5
"""The curve is the better judge of where an event is, so its peak leads unless another is surer by these log-odds."""
SPAN_SHARE = 0.5
"""How much of the steering shapes the spans. All of it counts towards their scores."""
PAUSE_SECONDS = 4.0
"""Likely spans of one scene with no more than this between them are one occurrence."""


class Findings(ABC):
    """Occurrences in the picture, drawn as they are needed. `heard` has those of each source that makes its own."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.heard = scene, list[Sequence[Candidate]]()
        self._seen: list[Candidate] = []

    def __iter__(self) -> Iterator[Candidate]:
        """Best first."""
        for count in itertools.count():
            if count == len(self._seen):
                if not (found := next(self._proposing, None)):
                    return
                self._seen.append(found)
            yield self._seen[count]

    def seen(self, least: float, fewest: int, most: float = math.inf) -> list[Candidate]:
        """The best of them: `fewest`, and up to `most` that score `least` or more."""
        kept: list[Candidate] = []
        for each in self:
            if len(kept) >= fewest and each.score < least:
                break
            kept.append(each)
            if len(kept) >= most:
                break
        return kept

    @abstractmethod
    def curves(self) -> list[Curve]:
        """To be drawn."""

    @property
    @abstractmethod
    def floor(self) -> float:
        """What frames without the event score."""

    @cached_property
    def _proposing(self) -> Iterator[Candidate]:
        return self._propose()

    @abstractmethod
    def _propose(self) -> Iterator[Candidate]: ...


class Evidence(Findings):
    """`rule` is None if no source scored the frames."""

    def __init__(self, event: Event, scene: Scene, sources: Sequence[Source], weights: Weights) -> None:
        super().__init__(scene)
        self.event, self.rule = event, None
        curves = [(source, curve) for source in sources if (curve := source.curve(event, scene))]
        self._framed = [curve for source, curve in curves if not source.proposes]
        self._own = [curve for source, curve in curves if source.proposes]
        self.heard = [curve.proposals for curve in self._own]
        if self._framed:
            change = find_change(event.text)
            brevity = 0.0 if change is None else 1.0 if change.clarity == PLAIN else FAINT_BREVITY
            self.steering = steering(event, scene)
            scores = np.sum([each.scores for each in self._framed], axis=0) + SPAN_SHARE * self.steering
            self.rule = SpanRule(scene.cells, scores, weights, brevity)

    def curves(self) -> list[Curve]:
        """To be drawn: the sum, with the occurrences asked for so far, and the curves that have their own clock."""
        if not self.rule:
            return self._own
        states = next((each.states for each in self._framed if each.states), None)
        return [
            replace(self._framed[0], scores=self.rule.scores, proposals=tuple(self._seen), states=states),
            *self._own,
        ]

    @cached_property
    def signs(self) -> Scores:
        """A row for each frame, with a column for each weight of a `Calibration`."""
        assert self.rule
        step = next((each.scores for each in self._framed if each.states), np.zeros(1))
        return signs(self.scene.question, self.event.text, self.scene.cells, self.rule.smoothed, step)

    @cached_property
    def priority(self) -> Scores:
        """The score of an occurrence that is found from each frame."""
        assert self.rule
        if not (calibration := self.scene.question.calibration):
            return np.asarray(self.rule.smoothed + (1 - SPAN_SHARE) * self.steering)
        worded = self.signs @ np.array(calibration, float) if self.scene.question.like is None else NO_WORDS
        odds: Scores = worded + self.steering
        if odds[peak := self.rule.smoothed.argmax()] > odds.max() - CLOSE_CALL:
            odds[peak] = np.nextafter(odds.max(), np.inf)
        return odds

    @property
    def floor(self) -> float:
        return float(np.percentile(self.priority, 20)) if self.rule else math.inf

    def _propose(self) -> Iterator[Candidate]:
        for seed, _, _, span in self.rule.propose(self.priority) if self.rule else ():
            score = float(self.priority[seed])
            confidence = chance(score) if self.scene.question.calibration else None
            yield Candidate(span, score, confidence, (Step(self.event.text, span.start, span.end),))


def join_pieces(candidates: Sequence[Candidate], cells: Cells) -> list[Candidate]:
    """Make one of the spans that touch, or nearly do within a scene. It is as sure as its best piece."""
    joined: list[Candidate] = []
    for each in sorted(candidates, key=lambda each: each.span):
        if joined and _follows(joined[-1], each, cells):
            best, span = max(joined[-1], each, key=lambda piece: piece.score), joined[-1].span.hull(each.span)
            joined[-1] = replace(best, span=span, steps=(Step(best.steps[0].text, span.start, span.end),))
        else:
            joined.append(each)
    return sorted(joined, key=lambda each: -each.score)


def _follows(early: Candidate, late: Candidate, cells: Cells) -> bool:
    first, last = np.searchsorted(cells.times, [early.span.end, late.span.start])
    pause = 0 if cells.new_scenes[first : last + 1].max() > 0.5 else PAUSE_SECONDS
    is_same = early.steps[0].text == late.steps[0].text
    return is_same and late.span.start - early.span.end <= pause and not cells.is_gap[first : last + 1].any()
