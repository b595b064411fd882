"""The evidence for an event that offers a choice, or whose words mean one thing to the eye and another to the ear."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from zsvmr.language.query import Event
from zsvmr.methods.base import Candidate, Curve, Question
from zsvmr.methods.evidence import Evidence, Findings
from zsvmr.methods.fusion import agree
from zsvmr.methods.sources import Scene, Source
from zsvmr.methods.spans import Weights


def readings(event: Event, question: Question, sources: Sequence[Source]) -> list[tuple[Event, Sequence[Source]]]:
    """The plain events of which any may happen, each with the sources that can tell.

    Speech cannot show that a thing is out of sight, so it gets a negation only as words that may have been said.
    """
    if not (event.choices or event.without):
        return [(event, sources)]
    framed, own = ([source for source in sources if source.proposes == kind] for kind in (False, True))
    seen = [replace(event, text=text, choices=()) for text in event.choices or [event.text]]
    said = [event.spoken] if event.spoken else []
    if not event.without or (question.in_ == "speech" and not said):
        said = [event.text, *event.choices]
    return [*((each, framed) for each in seen), *((Event(text), own) for text in said)]


def findings(event: Event, scene: Scene, sources: Sequence[Source], weights: Weights) -> Findings:
    parts = [Evidence(each, scene, some, weights) for each, some in readings(event, scene.question, sources)]
    return parts[0] if len(parts) == 1 else AnyOf(parts)


class AnyOf(Findings):
    """The occurrences of several readings. Where two are in one place, the surer stays."""

    def __init__(self, parts: Sequence[Evidence]) -> None:
        super().__init__(parts[0].scene)
        self.parts = parts
        heard = list(_apart(some for part in parts for some in part.heard))
        self.heard = [heard] if heard else []

    def curves(self) -> list[Curve]:
        return [curve for part in self.parts for curve in part.curves()]

    @property
    def floor(self) -> float:
        return min(part.floor for part in self.parts)

    def _propose(self) -> Iterator[Candidate]:
        return _apart(self.parts)


def _apart(lists: Iterable[Iterable[Candidate]]) -> Iterator[Candidate]:
    kept: list[Candidate] = []
    for each in heapq.merge(*lists, key=lambda each: -each.score):
        if not any(agree(each, better) for better in kept):
            kept.append(each)
            yield each
