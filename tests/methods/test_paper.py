"""Each equation against a case worked out by hand, or against the equation written out naively."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zsvmr.errors import InputError
from zsvmr.language.query import Event, Query
from zsvmr.methods import propose
from zsvmr.methods.base import Candidate, Curve, Question
from zsvmr.methods.merge import distinct, merge
from zsvmr.methods.paper import Paper, TwoViews
from zsvmr.methods.refine import refine, same_moment
from zsvmr.moments import Span, Step, Timeline, unit

LETTERS = np.eye(6, dtype=np.float32)


def vectors_of(letters):
    return LETTERS[["abcdef".index(letter) for letter in letters]]


def timeline_of(letters):
    return Timeline(np.arange(len(letters)) + 0.5, vectors_of(letters), Span(0, len(letters)))


def ask(method, timeline, *texts, top=5):
    query = Query(" and ".join(texts), tuple(map(Event, texts)))
    return method(Question(query, lambda many: unit(np.array([vectors_of(t).sum(0) for t in many])), top=top), timeline)


def curve(text, *proposals):
    return Curve(text, np.zeros(0), np.zeros(0), tuple(Candidate(Span(a, b), score) for a, b, score in proposals))


def test_eq_3_and_4_by_hand():
    # The widest gaps are 4, 3 and 4.
    scores = np.array([0.0, 1.0, 4.0])
    assert same_moment(scores, 1) == pytest.approx([1 - 1 / 16, 1 - 9 / 9, 0])
    assert same_moment(scores, -1) == pytest.approx([0, 1 - 1 / 9, 1 - 9 / 16])
    assert same_moment(np.ones(3), 1) == pytest.approx([1, 1, 0])


def test_eq_5_by_hand():
    refined = refine(np.eye(3, dtype=np.float32), np.array([0.0, 1.0, 4.0]), weight=0.5, context=1)
    assert refined == pytest.approx(np.array([[1.5, 15 / 32, 0], [4 / 9, 1.5, 0], [0, 7 / 32, 1.5]]))


@given(st.integers(2, 12), st.integers(0, 14), st.floats(0, 2), st.integers(0, 99))
def test_eq_5_equals_its_matrix_form(count, context, weight, seed):
    random = np.random.default_rng(seed)
    vectors, scores = random.normal(size=(count, 4)).astype(np.float32), random.normal(size=count)
    squares = np.subtract.outer(scores, scores) ** 2
    mask = abs(np.subtract.outer(range(count), range(count))) <= context
    expected = vectors + weight * ((1 - squares / squares.max(axis=1, keepdims=True)) * mask) @ vectors
    assert refine(vectors, scores, weight=weight, context=context) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("span", "k", "expected"),
    [
        ("hull", 2, [range(9), range(3, 6)]),
        ("runs", 2, [range(3), range(3, 6), range(6, 9)]),
        ("timed", 3, [range(3), range(3, 6), range(6, 9)]),
    ],
)
def test_eq_7_turns_clusters_into_spans(span, k, expected):
    assert propose.by_kmeans(vectors_of("aaabbbaaa"), k, span=span, seed=0) == expected


def test_table_11_generators():
    assert propose.by_abrupt_change(vectors_of("aabbbc"), 3) == [range(2), range(2, 5), range(5, 6)]
    assert propose.by_sliding_window(8, 3) == [range(4), range(2, 6), range(4, 8)]
    drawn = propose.by_chance(2, 50, np.random.default_rng(0))
    assert set(drawn) == {range(1), range(2), range(1, 2)}


def test_eq_8_includes_both_ends():
    scored = propose.score_proposals([range(1, 3), range(3, 4)], np.array([9.0, 1, 2, 7]), np.arange(0.0, 10, 2))
    assert scored == (Candidate(Span(2, 6), 1.5), Candidate(Span(6, 8), 7))


def test_eq_9_by_hand():
    merged = merge([curve("a", (0, 4, 0.75), (4, 8, 0.25)), curve("b", (0, 4, 0.25), (3, 8, 0.5))])
    assert {(each.span, each.score) for each in merged} == {(Span(0, 4), 0.5), (Span(0, 8), 0.625), (Span(3, 8), 0.375)}
    assert distinct(merged, 1)[0].steps == (Step("a", 0, 4), Step("b", 3, 8))


PROPOSALS = st.tuples(st.integers(0, 6), st.integers(1, 6), st.integers(-9, 9)).map(lambda p: (p[0], p[0] + p[1], p[2]))


@given(st.lists(st.lists(PROPOSALS, max_size=3).map(lambda some: [*some, (5, 6, 0)]), min_size=1, max_size=4))
def test_eq_9_equals_the_whole_product(lists):
    expected = {}
    for starts, ends, scores in (zip(*chosen, strict=True) for chosen in product(*lists)):
        if max(starts) < min(ends):
            union = Span(min(starts), max(ends))
            expected[union] = max(expected.get(union, -99), sum(scores) / len(scores))
    assert {each.span: each.score for each in merge([curve("q", *some) for some in lists])} == expected


def test_without_any_overlap_the_best_proposals_are_united():
    [only] = merge([curve("a", (0, 1, 1), (1, 2, 3)), curve("b", (5, 6, 1))])
    assert (only.span, only.score) == (Span(1, 6), 2)


def test_many_verbs_do_not_blow_up():
    nested = [(number, 32 - number, number) for number in range(6)]  # all 6 ** 40 combinations overlap
    assert distinct(merge([curve("q", *nested)] * 40), 1)[0].span == Span(5, 27)


def test_distinct_drops_near_duplicates_and_keeps_ties_in_order():
    spans = [(20, 30, 1), (0, 10, 2), (1, 10, 3), (40, 50, 1), (60, 70, 1)]
    assert [each.span.start for each in distinct(curve("q", *spans).proposals, 3)] == [1, 20, 40]


def test_algorithm_1_unites_the_moments_of_two_verbs():
    timeline = timeline_of("aaaabbbbccccdddd")
    assert ask(Paper(k=4), timeline, "c").candidates[0].span == Span(8, 12)
    both = ask(Paper(k=3, proposals="sliding"), timeline, "ab", "bc")
    assert (both.candidates[0].span, both.candidates[0].score) == (Span(0, 12), pytest.approx(0.5**0.5))
    assert [each.text for each in both.curves] == ["ab", "bc"]


def test_one_set_of_features_clusters_and_another_scores():
    plain = timeline_of("aaaabbbb")
    paired = TwoViews(plain.times, plain.vectors, plain.extent, visual=vectors_of("ccccccdd"))
    method = Paper(k=2, refinement=False, cluster_span="hull")
    assert ask(method, plain, "b").candidates[0].span == Span(4, 8)
    assert ask(method, paired, "b").candidates[0].span == Span(6, 8)


@pytest.mark.filterwarnings("error")
@given(
    st.text("abc", min_size=1, max_size=12),
    st.sampled_from(["kmeans", "random", "sliding", "abrupt"]),
    st.sampled_from(["timed", "hull", "runs"]),
    st.integers(1, 8),
)
def test_any_timeline_gets_a_repeatable_answer_within_it(letters, proposals, cluster_span, k):
    method = Paper(proposals=proposals, cluster_span=cluster_span, k=k)
    found = ask(method, timeline_of(letters), "a", "b").candidates
    assert found == ask(replace(method), timeline_of(letters), "a", "b").candidates
    assert found
    assert all(0 <= each.span.start < each.span.end <= len(letters) for each in found)


def test_sampling_spreads_frames_over_each_snippet():
    class Echo:
        duration = 8.0
        look = staticmethod(np.ndarray.tolist)

    assert Paper(snippets=2).sample(Echo()) == [2, 6]
    assert Paper(snippets=2, frames_per_snippet=2).sample(Echo()) == [[1, 3], [5, 7]]


def test_without_bottom_up_the_sentence_stays_whole():
    assert (Paper().parser, Paper(bottom_up=False).parser) == ("verbs", "whole")


@pytest.mark.parametrize(
    "option",
    [{"k": 0}, {"k": 2.5}, {"lambda_": float("nan")}, {"context": -1}, {"proposals": "x"}, {"refinement": "no"}],
)
def test_bad_options_are_named(option):
    with pytest.raises(InputError, match=f"^{next(iter(option)).strip('_')} must be"):
        Paper(**option)
