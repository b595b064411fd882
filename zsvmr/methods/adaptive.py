"""The default method: the stages of Luo et al. (parse, score, refine, propose, merge) for videos of any length."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from zsvmr.errors import InputError
from zsvmr.language.query import Event
from zsvmr.language.sentence import unsplit
from zsvmr.methods.arrange import Costs, arrange
from zsvmr.methods.base import Answer, Candidate, Method, Peaks, Question
from zsvmr.methods.cells import Cells, Indices
from zsvmr.methods.constraints import DOUBT, Occurrences
from zsvmr.methods.ends import settle_ends
from zsvmr.methods.evidence import Evidence, Findings, join_pieces
from zsvmr.methods.fusion import fuse
from zsvmr.methods.readings import findings, readings
from zsvmr.methods.second_look import fill_in, look_closer, worth_a_closer_view
from zsvmr.methods.sources import SOURCES, Scene, Source
from zsvmr.methods.spans import Weights
from zsvmr.methods.steering import most_steering
from zsvmr.moments import Footage, Scores, Timeline

NEAR_MISSES = 12
"""In a sentence that speaks of time, each event keeps all its real occurrences, and at least this many in all."""
BELOW_BEST = 2.5, 4.0
"""An occurrence is real if it is likely. But within the first of the best it always is, and beyond the second never."""
UNCALIBRATED_SHARE = 0.4
"""Without a confidence, it is real if it is within this share of the way from the best down to the near misses."""
UNMET = 0.7
"""What is left of a confidence if part of the sentence cannot be checked. It is a convention, not a measurement."""


class Effort(NamedTuple):
    frames: int
    """For closer views. Up to half of them, if closer views leave any, go between the frames of the scan."""
    bisected: int
    """Answers whose ends are bisected where they are not cuts."""
    rounds: int


EFFORTS = {"fast": Effort(0, 0, 0), "normal": Effort(16, 1, 2), "thorough": Effort(48, 3, 3)}


@dataclass(frozen=True)
class Adaptive(Method):
    """All fields but `effort` are there for ablations."""

    name: ClassVar[str] = "adaptive"
    can_calibrate: ClassVar[bool] = True
    hears: ClassVar[bool] = True
    can_steer: ClassVar[bool] = True

    effort: Literal["fast", "normal", "thorough"] = field(
        default="normal", metadata={"help": "fast takes no second look; thorough takes a longer one."}
    )
    parser: str = "events"
    fill: bool = True
    zoom: bool = True
    sharpen: bool = True
    weights: Weights = field(default_factory=Weights)
    sources: tuple[Source, ...] = SOURCES

    def __post_init__(self) -> None:
        if self.effort not in EFFORTS:
            raise InputError(f"effort must be one of {', '.join(EFFORTS)}, not {self.effort!r}")

    @property
    def gap(self) -> float:
        """All efforts share one scan."""
        return 2.0

    def unparsed(self) -> Method:
        return replace(self, parser="whole")

    def ceilings(self, question: Question, library: Peaks) -> Scores:
        """An answer is no surer than its weakest event, or else it is an answer to the unsplit sentence."""

        def ceiling(event: Event) -> Scores:
            read = readings(event, question, self.sources)
            given = (source.ceilings(each, question, library) for each, sources in read for source in sources)
            return np.asarray(np.max([np.full(len(library), -np.inf), *(c for c in given if c is not None)], axis=0))

        query = question.query
        weakest = np.min([ceiling(event) for event in query.events], axis=0)
        best = weakest if query.is_plain else np.maximum(weakest, ceiling(unsplit(query)))
        return np.asarray(best + most_steering(question, library))

    def __call__(self, question: Question, timeline: Timeline, footage: Footage | None = None) -> Answer:
        query, scene = question.query, self.scene(question, timeline, footage)
        evidence = [findings(event, scene, self.sources, self.weights) for event in query.events]
        if query.is_plain:
            found = _best(evidence[0], question)
        else:
            whole = findings(unsplit(query), scene, self.sources, self.weights)
            costs = Costs(query, [_occurrences(each) for each in evidence], timeline.extent)
            found = arrange(costs, _best(whole, replace(question, top=min(question.top, NEAR_MISSES))), question.top)
        if query.unmet:
            found = [each.doubted(UNMET) for each in found]
        told = tuple(replace(event, without=event.without + question.unwanted) for event in query.events)
        return Answer(
            replace(query, events=told), tuple(found), tuple(curve for each in evidence for curve in each.curves())
        )

    def finish(
        self, candidates: Sequence[Candidate], timeline: Timeline, footage: Footage, first: bool
    ) -> list[Candidate]:
        effort = EFFORTS[self.effort]
        if not (self.sharpen and effort.frames):
            return list(candidates)
        cells, bisected = Cells(timeline), effort.bisected * first
        return [
            each if each.said else settle_ends(cells, each, footage, effort.rounds * (rank < bisected))
            for rank, each in enumerate(candidates)
        ]

    def scene(self, question: Question, timeline: Timeline, footage: Footage | None) -> Scene:
        """The frames to answer from, after the second look."""
        scene, frames = Scene(question, Cells(timeline), footage), EFFORTS[self.effort].frames
        if not (footage and frames and question.second_look) or not (seen := self._glance(scene)):
            return scene
        scores, wanted = seen
        if self.fill and (spare := frames - len(wanted)) > 0:
            scene = replace(scene, cells=Cells(fill_in(scene.cells, scores, footage.look, max(1, spare // 2))))
            frames -= len(scene.cells) - len(timeline)
            _, wanted = self._glance(scene) or seen
        return replace(scene, closer=look_closer(scene.cells, wanted[:frames], footage.zoom)) if self.zoom else scene

    def evidence(self, question: Question, footage: Footage) -> Evidence:
        """For the first event of a question. Calibrations and weights are fitted on this."""
        scene = self.scene(question, self.sample(footage), footage)
        return Evidence(question.query.events[0], scene, self.sources, self.weights)

    def _glance(self, scene: Scene) -> tuple[Scores, Indices] | None:
        """A row of scores for each event that is looked for in the picture, and the frames worth a closer view."""
        framed = tuple(source for source in self.sources if not source.proposes)
        read = (pair for event in scene.question.query.events for pair in readings(event, scene.question, framed))
        evidence = (Evidence(event, scene, sources, self.weights) for event, sources in read)
        if not (rules := [each.rule for each in evidence if each.rule]):
            return None
        bests = (next(rule.propose(rule.smoothed)) for rule in rules)
        scores = np.array([rule.scores for rule in rules])
        return scores, worth_a_closer_view(scene.cells, scores, [slice(best.first, best.stop) for best in bests])


def _best(evidence: Findings, question: Question) -> list[Candidate]:
    """With `every`, the pieces of an occurrence can only be joined once all are known."""
    seen = evidence.seen(question.least_score, 1, math.inf if question.every else question.top)
    return fuse([join_pieces(seen, evidence.scene.cells) if question.every else seen, *evidence.heard])[: question.top]


def _occurrences(evidence: Findings) -> Occurrences:
    few = fuse([evidence.seen(math.inf, NEAR_MISSES), *evidence.heard])[:NEAR_MISSES]
    if not few:
        return Occurrences.of([], 0)
    best, (least, most) = few[0].score, BELOW_BEST
    if few[0].confidence is None:
        level = best - UNCALIBRATED_SHARE * max(best - evidence.floor, most)
    else:
        level = float(np.clip(0, best - most, best - least))
    return Occurrences.of(fuse([evidence.seen(level - DOUBT, NEAR_MISSES), *evidence.heard]), level)
