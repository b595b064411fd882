"""The default method: the stages of Luo et al. (parse, score, refine, propose, merge) for videos of any length."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from zsvmr.errors import InputError
from zsvmr.language.query import Event
from zsvmr.methods.arrange import Costs, arrange
from zsvmr.methods.base import Answer, Candidate, Curve, Method, Peaks, Question, chance
from zsvmr.methods.constraints import Occurrences
from zsvmr.methods.fusion import fuse
from zsvmr.methods.second_look import sharpen
from zsvmr.methods.sources import SOURCES, Scene
from zsvmr.methods.sources.picture import NATS
from zsvmr.methods.spans import Cells, Weights
from zsvmr.moments import Footage, Scores, Step, Timeline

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
    can_calibrate: ClassVar[bool] = True
    hears: ClassVar[bool] = True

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

    def ceilings(self, question: Question, library: Peaks) -> Scores:
        """An answer is no surer than its weakest event, or else it is an answer to the unsplit sentence."""

        def ceiling(event: Event) -> Scores:
            given = (source.ceilings(event, question, library) for source in SOURCES)
            return np.array([np.full(len(library), -np.inf), *(each for each in given if each is not None)]).max(axis=0)  # type: ignore[no-any-return]

        query = question.query
        weakest = np.min([ceiling(event) for event in query.events], axis=0)
        return np.asarray(weakest if query.is_plain else np.maximum(weakest, ceiling(Event(query.text))))

    def __call__(self, question: Question, timeline: Timeline, footage: Footage | None = None) -> Answer:
        query, effort = question.query, EFFORTS[self.effort if question.second_look else "fast"]
        scene = Scene(question, Cells(timeline, self.weights), footage)
        count = question.top if query.is_plain else OCCURRENCES
        curves = [self._curves(event, scene, count) for event in query.events]
        found = fuse([each.proposals for each in curves[0]])[: question.top]
        if not query.is_plain:
            each = [fuse([curve.proposals for curve in some]) for some in curves]
            occurrences = [Occurrences.of(some, some[0].score - 3 if some else 0) for some in each]
            whole = fuse([curve.proposals for curve in self._curves(Event(query.text), scene, count)])
            found = arrange(Costs(query, occurrences, timeline.extent), whole, question.top)
        if footage and self.sharpen:
            best = found[: effort.sharpened]
            found[: len(best)] = [
                each if each.said else sharpen(scene.cells, each, footage.look, effort.rounds) for each in best
            ]
        return Answer(query, tuple(found), tuple(curve for some in curves for curve in some))

    def _curves(self, event: Event, scene: Scene, count: int) -> list[Curve]:
        curves = [curve for source in SOURCES if (curve := source.curve(event, scene))]
        framed = [curve for curve in curves if curve.source != "speech"]
        if not framed:
            return curves
        scores, fit, found = np.sum([curve.scores for curve in framed], axis=0), scene.question.calibration, []
        for _, _, span, evidence in scene.cells.propose(scores / NATS, min(count, 100)):
            score = fit.bias + fit.evidence * evidence if fit else evidence
            found.append(
                Candidate(span, score, chance(score) if fit else None, (Step(event.text, span.start, span.end),))
            )
        return [replace(framed[0], scores=scores, proposals=tuple(found)), *(c for c in curves if c.source == "speech")]
