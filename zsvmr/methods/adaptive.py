"""The default method: the stages of Luo et al. (parse, score, refine, propose, merge) for videos of any length."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from zsvmr.errors import InputError
from zsvmr.methods.arrange import Costs, arrange
from zsvmr.methods.base import Answer, Candidate, Curve, Method, Question, log_odds
from zsvmr.methods.confidence import CALIBRATIONS, confidences, signs
from zsvmr.methods.constraints import Occurrences
from zsvmr.methods.second_look import fill_in, sharpen, zoom_in, zoom_order
from zsvmr.methods.spans import Cells, Weights
from zsvmr.moments import Footage, Scores, Step, Timeline, Vectors

OCCURRENCES = 12
"""How many places are kept for each event of a sentence that speaks of time."""


class Effort(NamedTuple):
    frames: int
    """For closer views. Up to half of them, if closer views leave any, go between the frames of the scan."""
    sharpened: int
    """Answers whose ends are bisected."""
    rounds: int


EFFORTS = {"fast": Effort(0, 0, 0), "normal": Effort(16, 1, 2), "thorough": Effort(48, 3, 3)}


@dataclass(frozen=True)
class Adaptive(Method):
    """All fields but `effort` are there for ablations."""

    name: ClassVar[str] = "adaptive"
    uses_contrast: ClassVar[bool] = True

    effort: Literal["fast", "normal", "thorough"] = field(
        default="normal", metadata={"help": "fast takes no second look; thorough takes a longer one."}
    )
    parser: str = "events"
    fill: bool = True
    zoom: bool = True
    sharpen: bool = True
    weights: Weights = field(default_factory=Weights)

    def __post_init__(self) -> None:
        if self.effort not in EFFORTS:
            raise InputError(f"effort must be one of {', '.join(EFFORTS)}, not {self.effort!r}")

    @property
    def gap(self) -> float:
        """All efforts share one scan."""
        return 2.0

    def unparsed(self) -> Method:
        return replace(self, parser="whole")

    def is_calibrated(self, model: str) -> bool:
        return model in CALIBRATIONS

    def __call__(self, question: Question, timeline: Timeline, footage: Footage | None = None) -> Answer:
        query, effort = question.query, EFFORTS[self.effort]
        events = [event.text for event in query.events]
        texts = list(dict.fromkeys([*events, query.text]))
        cells, scores = self._score(timeline, footage, question.vectors(texts), effort.frames)
        is_plain = query == query.whole(query.text)
        count = question.top if is_plain else OCCURRENCES
        curves = {text: self._curve(question, cells, text, row, count) for text, row in zip(texts, scores, strict=True)}
        found = list(curves[query.text].proposals)
        if not is_plain:
            occurrences = [
                Occurrences.of(curves[text].proposals, curves[text].proposals[0].score - 3) for text in events
            ]
            found = arrange(Costs(query, occurrences, timeline.extent), found, question.top)
        if footage and self.sharpen:
            best = found[: effort.sharpened]
            found[: len(best)] = [sharpen(cells, each, footage.look, effort.rounds) for each in best]
        return Answer(query, tuple(found), tuple(curves[text] for text in events))

    def _score(self, scan: Timeline, footage: Footage | None, queries: Vectors, frames: int) -> tuple[Cells, Scores]:
        """A row of scores for each query vector, after a second look at up to `frames` more frames."""

        def scored(timeline: Timeline) -> tuple[Cells, Scores]:
            return Cells(timeline, self.weights), np.array([timeline.vectors @ query for query in queries], float)

        cells, scores = scored(scan)
        if frames and self.fill and footage and (spare := frames - len(zoom_order(cells, scores))) > 0:
            cells, scores = scored(fill_in(cells, scores, footage.look, min(spare, frames // 2)))
            frames -= len(cells.timeline) - len(scan)
        if frames and self.zoom and footage:
            scores = zoom_in(cells, scores, queries, footage.zoom, frames)
        return cells, scores

    def _curve(self, question: Question, cells: Cells, text: str, scores: Scores, count: int) -> Curve:
        proposals = cells.propose(scores, count)
        chances: Sequence[float | None] = [None] * len(proposals)
        if question.model and self.is_calibrated(question.model):
            seconds = question.seconds or cells.timeline.extent.length
            seen = signs(cells, scores, np.array([each.evidence for each in proposals]), seconds)
            chances = confidences(CALIBRATIONS[question.model], seen)
        candidates = (
            Candidate(span, log_odds(chance) if chance else evidence, chance, (Step(text, span.start, span.end),))
            for (_, _, span, evidence), chance in zip(proposals, chances, strict=True)
        )
        return Curve(text, cells.timeline.times, scores, tuple(candidates))
