"""Choose one occurrence for each event of a sentence, so that together they fit what it says about time.

This generalises Eq. 9 of Luo et al., which lists every combination of proposals and keeps those that overlap. Here a
combination pays for each constraint by how badly it misses it. A parse's relations form a tree, so dynamic programming
finds the cheapest combination around every occurrence, exactly. The unsplit sentence competes too, in case the parse
is wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from zsvmr.language.query import Event, Query, Relation
from zsvmr.methods.base import Candidate
from zsvmr.methods.constraints import DOUBT, Numbers, Occurrences, gaps, in_order, overlapping
from zsvmr.methods.merge import distinct
from zsvmr.moments import Scores, Span, Step

UNMET = 1e-3
"""The fit of a constraint that is plainly missed."""
UNSPLIT, UNSPLIT_OVERLAP = 0.02, 0.5
"""The fit of an answer to the unsplit sentence: in general, and where it only says that things happen at once."""
NOT_NEAREST = 0.2
"""The fit of an occurrence that has another of its kind between it and its partner."""
COINCIDING = 0.7
"""The fit of two different steps that share a span, as they do within one short shot."""
NEAR_SECONDS, FAR = 5.0, 0.4
"""Steps that touch are preferred. Far apart, their odds fall to `FAR` times theirs; halfway at `NEAR_SECONDS`."""
EVIDENCE = 0.15
"""The cost of each unit by which a real occurrence falls short of the event's best."""
LEAST_LEFT = 0.2
"""An event is cut short at its anchor only if more than this share of it remains."""
TABLE_SIZE = 1 << 20
"""Pairs of occurrences that are weighed at a time."""


@dataclass(frozen=True, eq=False)
class Costs:
    """The terms of one query over the occurrences of its events. A cost is the negative log of a chance."""

    query: Query
    found: Sequence[Occurrences]
    extent: Span

    def own(self, index: int) -> tuple[Scores, Scores]:
        """For each occurrence of an event, how well it fits the words that pick one, and its cost."""
        event, found = self.query.events[index], self.found[index]
        fit = np.ones(len(found))
        if event.ordinal and all(self._counts_from(relation) != index for relation in self.query.relations):
            fit *= found.nth(np.arange(len(found)), event.ordinal) * (1 - found.is_piece)
        if event.place:
            fit *= found.near(event.place, self.extent)
        fit = np.maximum(fit, UNMET)
        return fit, np.logaddexp(0, -2 * found.margins / DOUBT) - EVIDENCE * found.margins - np.log(fit)

    def pair(self, relation: Relation, i: Numbers, j: Numbers) -> tuple[Scores, Scores]:
        """How well occurrences of the first and second event fit a relation, and the log-odds that nearness adds."""
        a, b = self.found[relation.first], self.found[relation.second]
        first, second = self.query.events[relation.first], self.query.events[relation.second]
        if relation.kind == "during":
            fit = np.maximum(overlapping(a, i, b, j), UNMET)
            return fit, np.zeros_like(fit)
        are_steps = first.asked and second.asked and first.text.casefold() != second.text.casefold()
        fit, counted = in_order(a, i, b, j, COINCIDING * are_steps), self._counts_from(relation)
        if _is_unpicked(first):
            fit *= np.maximum(a.nth(i, -1, b.starts[j]), NOT_NEAREST)
        elif counted == relation.first:
            fit *= a.nth(i, first.ordinal or 0, b.starts[j])
        if _is_unpicked(second):
            fit *= np.maximum(b.nth(j, 1, a.ends[i]), NOT_NEAREST)
        elif counted == relation.second:
            fit *= b.nth(j, second.ordinal or 0, a.ends[i])
        nearness = 1 / (1 + np.maximum(gaps(a, i, b, j), 0) / NEAR_SECONDS)
        return np.maximum(fit, UNMET), np.log(FAR + (1 - FAR) * nearness)

    def _counts_from(self, relation: Relation) -> int | None:
        """The event, if any, whose ordinal counts from this relation's anchor, as in "the second time A after B"."""
        if relation.kind == "before":
            for event, anchor, way in (relation.second, relation.first, 1), (relation.first, relation.second, -1):
                if way * (self.query.events[event].ordinal or 0) > 0 and not self.query.events[anchor].asked:
                    return event
        return None


def arrange(costs: Costs, whole: Sequence[Candidate], top: int) -> list[Candidate]:
    """The best `top` distinct answers, best first. `whole` are the occurrences of the unsplit sentence."""
    query, answers = costs.query, []
    said = [each for each in whole if each.said]  # There, the time words are among the words that were found.
    whole = [each for each in whole if not each.said]
    if all(map(len, costs.found)):
        choices, _ = cheapest(costs)
        fits = [costs.own(index)[0][chosen] for index, chosen in enumerate(choices)]
        pairs = [costs.pair(each, choices[each.first], choices[each.second]) for each in query.relations]
        fit = np.min(fits + [fit for fit, _ in pairs], axis=0)
        nearness = sum((each for _, each in pairs), np.zeros(len(fit))) / max(len(pairs), 1)
        for row, fitting, bonus in zip(np.transpose(choices).tolist(), fit, nearness, strict=True):
            merged = _merge(query, [found.candidates[at] for found, at in zip(costs.found, row, strict=True)])
            answers.append(merged.rescored(merged.score + bonus).doubted(fitting))
    if all(map(_is_unpicked, query.events)) and all(relation.kind == "during" for relation in query.relations):
        answers = [_vouched_for(answer, whole) for answer in answers] + [
            each.doubted(UNSPLIT_OVERLAP) for each in whole
        ]
    else:
        answers += [each.doubted(UNSPLIT) for each in whole if not answers or not _is_an_anchor(each.span, costs)]
    return list(distinct([*said, *answers], top))


def cheapest(costs: Costs) -> tuple[list[Numbers], Scores]:
    """For each occurrence of the first asked event: every event's part in the cheapest combination, and its cost."""
    query = costs.query
    reached = [next(index for index, event in enumerate(query.events) if event.asked)]
    links: list[tuple[int, int, Relation]] = []
    for parent in reached:
        for relation in query.relations:
            child = relation.first + relation.second - parent
            if parent in (relation.first, relation.second) and child not in reached:
                reached.append(child)
                links.append((parent, child, relation))

    totals, partners = [costs.own(index)[1] for index in range(len(query.events))], {}
    for parent, child, relation in reversed(links):
        ours, theirs = np.arange(len(totals[parent])), np.arange(len(totals[child]))[None]
        partners[child] = np.zeros_like(ours)
        for rows in np.array_split(ours, 1 + ours.size * theirs.size // TABLE_SIZE):
            sides = (rows[:, None], theirs) if relation.first == parent else (theirs, rows[:, None])
            fit, nearness = costs.pair(relation, *sides)
            table = totals[child] - np.log(fit) - nearness
            partners[child][rows] = table.argmin(axis=1)
            totals[parent][rows] += table.min(axis=1)

    choices = {reached[0]: np.arange(len(totals[reached[0]]))}
    for parent, child, _ in links:
        choices[child] = partners[child][choices[parent]]
    return [choices[index] for index in range(len(query.events))], totals[reached[0]]


def _is_unpicked(event: Event) -> bool:
    """Asked for, with no word that says which occurrence. Then the nearest that fits is meant."""
    return event.asked and not event.ordinal and not event.place


def _is_an_anchor(span: Span, costs: Costs) -> bool:
    """Whether the unsplit sentence has only found the event that was meant to place the answer."""
    anchors = (found for event, found in zip(costs.query.events, costs.found, strict=True) if not event.asked)
    return any(((each.margins > 0) & (each.starts < span.end) & (span.start < each.ends)).any() for each in anchors)


def _vouched_for(answer: Candidate, whole: Sequence[Candidate]) -> Candidate:
    """Never less sure than the unsplit sentence is of the same span: in "while a voice talks", one half is unseen."""
    alike = [each.score for each in whole if each.span.start < answer.span.end and each.span.iou(answer.span) >= 0.5]
    return answer.rescored(max([answer.score, *alike]))


def _merge(query: Query, chosen: Sequence[Candidate]) -> Candidate:
    """The hull of the asked events, each cut down to what its relations leave of it. It is as sure as the weakest."""
    spans = [candidate.span for candidate in chosen]
    for relation in query.relations:
        first, second = relation.first, relation.second
        if spans[first].overlap(spans[second]):
            spans[first], spans[second] = _cut(query, relation, spans[first], spans[second])
    span = reduce(Span.hull, (span for span, event in zip(spans, query.events, strict=True) if event.asked))
    in_time = sorted(range(len(spans)), key=spans.__getitem__)
    steps = tuple(Step(query.events[index].text, spans[index].start, spans[index].end) for index in in_time)
    sources, said = {each.source for each in chosen}, " … ".join(each.said for each in chosen if each.said)
    weakest = min(chosen, key=lambda each: each.score)
    return replace(
        weakest, span=span, steps=steps, source=sources.pop() if len(sources) == 1 else "both", said=said or None
    )


def _cut(query: Query, relation: Relation, a: Span, b: Span) -> tuple[Span, Span]:
    """Settle the overlap of the relation's first event, `a`, and its second, `b`. An anchor keeps its span."""
    shared = Span(max(a.start, b.start), min(a.end, b.end))
    if relation.kind == "during":
        return shared, shared
    if not query.events[relation.second].asked and b.start - a.start > LEAST_LEFT * a.length:
        return Span(a.start, b.start), b
    if not query.events[relation.first].asked and b.end - a.end > LEAST_LEFT * b.length:
        return a, Span(a.end, b.end)
    if a.start < b.start and a.end < b.end:
        border = (shared.start + shared.end) / 2
        return Span(a.start, border), Span(border, b.end)
    return a, b
