"""All that the sources say of one event in one video: their curves added up, and the occurrences in the sum."""

import math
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
from zsvmr.methods.steering import steering
from zsvmr.moments import Scores, Step

FAINT_BREVITY = 0.7
"""A change that frames show faintly is sought in longer spans, since it is less sure where it lies."""
CLOSE_CALL = 1.5
"""The curve is the better judge of where an event is, so its peak leads unless another is surer by these log-odds."""
PAUSE_SECONDS = 4.0
"""Likely spans of one scene with no more than this between them are one occurrence."""


class Evidence:
    """`heard` holds the proposals of each source that makes its own. `rule` is None if no source scored the frames."""

    def __init__(self, event: Event, scene: Scene, sources: Sequence[Source], weights: Weights) -> None:
        self.event, self.scene, self.rule = event, scene, None
        curves = [(source, curve) for source in sources if (curve := source.curve(event, scene))]
        self._framed = [curve for source, curve in curves if not source.proposes]
        self._own = [curve for source, curve in curves if source.proposes]
        self.heard = [curve.proposals for curve in self._own]
        if self._framed:
            change = find_change(event.text)
            brevity = 0.0 if change is None else 1.0 if change.clarity == PLAIN else FAINT_BREVITY
            self.steering = steering(event, scene)
            scores = np.sum([each.scores for each in self._framed], axis=0) + self.steering
            self.rule = SpanRule(scene.cells, scores, weights, brevity)
        self._seen: list[Candidate] = []
        self._proposing = self._propose()

    def seen(self, least: float, fewest: int, most: float = math.inf) -> list[Candidate]:
        """The best occurrences in the picture: `fewest` of them, and up to `most` that score `least` or more."""
        count = 0
        while count < most and (count < len(self._seen) or self._draw()):
            if count >= fewest and self._seen[count].score < least:
                break
            count += 1
        return self._seen[:count]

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
            return self.rule.smoothed
        odds: Scores = self.signs @ np.array(calibration, float) + self.steering
        if odds[peak := self.rule.smoothed.argmax()] > odds.max() - CLOSE_CALL:
            odds[peak] = np.nextafter(odds.max(), np.inf)
        return odds

    @property
    def floor(self) -> float:
        """What frames without the event score."""
        return float(np.percentile(self.priority, 20)) if self.rule else math.inf

    def _draw(self) -> bool:
        if found := next(self._proposing, None):
            self._seen.append(found)
        return found is not None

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
    return late.span.start - early.span.end <= pause and not cells.is_gap[first : last + 1].any()
