from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zsvmr.language import Event, Query, Relation
from zsvmr.locator import Locator
from zsvmr.methods.arrange import Costs, arrange, cheapest
from zsvmr.methods.base import Candidate, chance
from zsvmr.methods.constraints import Occurrences
from zsvmr.moments import Span, Step

EXTENT = Span(0, 100)
STRONG, WEAK = 4.0, -4.0


def seen(*spans, score=STRONG):
    scores = np.linspace(score, score - 0.1, len(spans))
    return [Candidate(Span(*span), each, chance(each)) for span, each in zip(spans, scores, strict=True)]


CAT = seen((40, 45), (10, 15), (80, 85)) + seen((25, 27), score=WEAK)
DOG = seen((55, 60))


def costs_of(events, relations, occurrences):
    query = Query("text", tuple(events), tuple(Relation(*relation) for relation in relations))
    return Costs(query, [Occurrences.of(each, 0) for each in occurrences], EXTENT)


def ask(events, relations, occurrences, whole=(), top=3):
    return arrange(costs_of(events, relations, occurrences), whole, top)


@pytest.mark.parametrize(("ordinal", "start"), [(1, 10), (2, 40), (3, 80), (-1, 80), (-2, 40)])
def test_ordinals_count_in_time_and_skip_weak_occurrences(ordinal, start):
    best = ask([Event("cat", ordinal=ordinal)], [], [CAT])[0]
    assert best.span.start == start
    assert best.confidence > 0.7


def test_a_third_time_when_there_are_two_lowers_the_confidence():
    two = seen((40, 45), (10, 15))
    second, third = (ask([Event("cat", ordinal=ordinal)], [], [two], two)[0] for ordinal in (2, 3))
    assert third.confidence < second.confidence / 5
    assert third.score < second.score


def test_pieces_of_one_occurrence_count_once():
    assert ask([Event("cat", ordinal=2)], [], [seen((10, 15), (15, 18), (40, 45))])[0].span == Span(40, 45)


@pytest.mark.parametrize(("place", "start"), [("start", 10), ("end", 80)])
def test_places(place, start):
    assert ask([Event("cat", place=place)], [], [CAT])[0].span.start == start


def test_the_nearest_fitting_occurrence_ranks_first():
    events = [Event("cat"), Event("dog", asked=False)]
    before = ask(events, [(0, "before", 1)], [CAT, DOG])
    assert [answer.span.start for answer in before[:2]] == [40, 10]
    assert before[0].steps == (Step("cat", 40, 45), Step("dog", 55, 60))
    assert ask(events, [(1, "before", 0)], [CAT, DOG])[0].span == Span(80, 85)


@pytest.mark.parametrize(("ordinal", "relation", "start"), [(2, (1, "before", 0), 80), (-2, (0, "before", 1), 10)])
def test_an_ordinal_counts_from_its_anchor(ordinal, relation, start):
    anchor = seen((20, 24)) if ordinal > 0 else DOG
    events = [Event("cat", ordinal=ordinal), Event("dog", asked=False)]
    assert ask(events, [relation], [CAT, anchor])[0].span.start == start


def test_then_spans_both_in_order():
    events = [Event("cat"), Event("dog")]
    assert ask(events, [(0, "before", 1)], [CAT, DOG])[0].span == Span(40, 60)
    assert ask(events, [(1, "before", 0)], [CAT, DOG])[0].span == Span(55, 85)


def test_while_is_the_overlap():
    best = ask([Event("cat"), Event("dog")], [(0, "during", 1)], [CAT, seen((81, 95))])[0]
    assert best.span == Span(81, 85)


def test_an_unseen_half_of_while_keeps_the_confidence_of_the_whole_sentence():
    voice = seen((38, 47), score=WEAK)
    best = ask([Event("cat"), Event("voice")], [(0, "during", 1)], [CAT, voice], seen((40, 46), score=1.4))[0]
    assert (best.span, best.confidence) == (Span(40, 45), chance(1.4))


@pytest.mark.parametrize("anchor", [seen((95, 99)), seen((50, 52), score=WEAK)])
def test_a_missing_or_misplaced_anchor_leaves_a_doubted_answer(anchor):
    best = ask([Event("cat"), Event("dog", asked=False)], [(1, "before", 0)], [CAT, anchor])[0]
    assert best.span in [cat.span for cat in CAT[:3]]
    assert best.confidence < 0.5


def test_order_holds_across_a_missing_step():
    events = [Event("dog"), Event("bird"), Event("cat")]
    best = ask(events, [(0, "before", 1), (1, "before", 2)], [DOG, seen((2, 4), (70, 72), score=WEAK), CAT])[0]
    assert best.span == Span(55, 85)


def test_the_whole_sentence_answers_a_misparse():
    best = ask([Event("a"), Event("b")], [(0, "before", 1)], [[], []], [Candidate(Span(5, 9), 1.0)])[0]
    assert (best.span, best.confidence) == (Span(5, 9), None)


def test_eight_steps_among_stronger_decoys():
    rng = np.random.default_rng(0)
    decoys = [[(start, start + 4) for start in rng.choice(np.arange(200, 7000, 10.0), 11, False)] for _ in range(8)]
    occurrences = [seen(*spans, (100 + 5 * step, 104 + 5 * step)) for step, spans in enumerate(decoys)]
    best = ask(map(Event, "abcdefgh"), [(step, "before", step + 1) for step in range(7)], occurrences)[0]
    assert best.span == Span(100, 139)
    assert [step.text for step in best.steps] == list("abcdefgh")


@st.composite
def problems(draw):
    count = draw(st.integers(1, 4))
    picks = st.sampled_from([None, None, 1, 2, -1]), st.sampled_from([None, None, "start", "end"])
    events = [Event(str(i), not i or draw(st.booleans()), *map(draw, picks)) for i in range(count)]
    relations = []
    for index in range(1, count):
        first, second = draw(st.permutations([index, draw(st.integers(0, index - 1))]))
        relations.append((first, draw(st.sampled_from(["before", "during"])), second))
    occurrences = []
    for _ in events:
        scores = draw(st.dictionaries(st.integers(0, 9), st.floats(-8, 8), min_size=1, max_size=3))
        length = draw(st.integers(1, 10))
        ranked = sorted(scores, key=scores.get, reverse=True)
        occurrences.append([seen((10 * at, 10 * at + length), score=scores[at])[0] for at in ranked])
    return events, relations, occurrences


@given(problems())
def test_the_cheapest_combinations_are_those_of_brute_force(problem):
    costs = costs_of(*problem)

    def cost(choice):
        pairs = (costs.pair(each, *np.array(choice)[[[each.first], [each.second]]]) for each in costs.query.relations)
        own = sum(costs.own(index)[1][at] for index, at in enumerate(choice))
        return own - sum((np.log(fit) + nearness).item() for fit, nearness in pairs)

    everything = {choice: cost(choice) for choice in product(*(range(len(each)) for each in costs.found))}
    choices, totals = cheapest(costs)
    least = [min(each for choice, each in everything.items() if choice[0] == at) for at in range(len(totals))]
    assert totals == pytest.approx(least)
    assert [everything[choice] for choice in zip(*choices, strict=True)] == pytest.approx(least)


@given(st.integers(1, 1000), st.data())
def test_ordinals_and_neighbours_are_exact_at_any_count(count, data):
    cats = seen(*((20 * at, 20 * at + 5) for at in range(count)))
    junk = seen(*((20 * at + 14, 20 * at + 16) for at in range(count)), score=WEAK)
    at = data.draw(st.integers(0, count - 1))
    cat, dog = Span(20 * at, 20 * at + 5), seen((20 * at + 7, 20 * at + 12))
    for ordinal in (at + 1, at - count):
        assert ask([Event("cat", ordinal=ordinal)], [], [cats + junk])[0].span == cat
    best = ask([Event("cat"), Event("dog", asked=False)], [(0, "before", 1)], [cats + junk, dog], dog)[0]
    assert (best.span, best.confidence > 0.9) == (cat, True)


def test_a_chain_of_thirty_steps_far_apart_comes_whole():
    occurrences = [seen((900 * step, 900 * step + 5)) + seen((50_000, 50_005), score=WEAK) for step in range(30)]
    chain = [(step, "before", step + 1) for step in range(29)]
    best = ask([Event(str(step)) for step in range(30)], chain, occurrences, occurrences[0])[0]
    assert ([step.start for step in best.steps], best.confidence > 0.9) == (list(range(0, 27_000, 900)), True)


def test_the_anchor_is_never_the_answer():
    cat = seen((55, 60), score=1.0) + seen((70, 75), score=WEAK)
    answers = ask([Event("cat"), Event("dog", asked=False)], [(0, "before", 1)], [cat, DOG], seen((55, 60), score=9))
    assert all(answer.confidence < 0.05 for answer in answers)


@given(problems())
def test_answers_are_ranked_distinct_and_the_same_whatever_top(problem):
    answers = ask(*problem)
    assert answers[:1] == ask(*problem, top=1)
    assert [answer.score for answer in answers] == sorted((answer.score for answer in answers), reverse=True)
    assert all(a is b or a.span.iou(b.span) < 0.5 for a, b in product(answers, answers))
    assert all(0 <= a.span.start < a.span.end <= 100 and 0 <= a.confidence <= 1 for a in answers)


def test_the_real_model_follows_time_words(sample_video, real_encoder):
    locator = Locator(model=real_encoder, effort="fast")
    for query, start, end in [
        ("a cat for the second time", 25, 30),
        ("before a cup of coffee, a cat", 6, 12),
        ("a cat once a rocket appears", 25, 30),
        ("a cup of coffee followed by a rocket", 12, 25),
    ]:
        assert locator.locate(sample_video, query, top=1)[0].span.iou(Span(start, end)) > 0.7, query
