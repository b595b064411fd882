import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from zsvmr.errors import InputError, ModelError
from zsvmr.language.query import Query
from zsvmr.methods.base import Question
from zsvmr.methods.man import DIDEMO, Design, Man
from zsvmr.methods.man.inputs import cut_clips, make_sample
from zsvmr.methods.man.network import Network
from zsvmr.moments import Span, Timeline, unit

SMALL = {"width": 8, "clips": 32}
SMALL_DIDEMO = vars(DIDEMO) | {"width": 8}


def words(text):
    return np.array([[len(word), 1, -1] for word in text.split()], np.float32).reshape(-1, 3)


def timeline(count, start=0.0, width=4):
    vectors = unit(np.random.default_rng(count).normal(size=(count, width)))
    return Timeline(start + np.arange(count) + 0.5, vectors, Span(start, start + count))


def answer(frames, text="a cat", top=5, **design):
    torch.manual_seed(0)
    man = Man(Network(Design(**SMALL | design), 4, 3), words, "cats.safetensors")
    return man(Question(Query.whole(text), lambda texts: np.eye(4, dtype=np.float32)[:1], top=top), frames)


def test_frames_that_share_a_clip_are_averaged():
    frames = timeline(8)
    clips = cut_clips(frames, Design(clips=4, segments=2)).expand()
    np.testing.assert_allclose(clips, unit(frames.vectors[::2] + frames.vectors[1::2]), atol=1e-6)


def test_clips_follow_the_true_times_of_uneven_frames():
    frames = Timeline(np.array([0.5, 1.5, 7.0]), np.eye(3, dtype=np.float32), Span(0, 8))
    assert cut_clips(frames, Design(clips=8, segments=2)).expand().argmax(axis=1).tolist() == [0, 1, 1, 1, 2, 2, 2, 2]


def test_a_fixed_window_is_padded_after_a_short_video_and_ignores_the_rest_of_a_long_one():
    assert cut_clips(timeline(25), DIDEMO).expand().any(axis=1).tolist() == [True] * 200 + [False] * 40
    frames = timeline(50)
    np.testing.assert_allclose(cut_clips(frames, DIDEMO).expand()[::8], frames.vectors[:30], atol=1e-6)


def test_refinement_mixes_neighbours_that_score_alike_and_no_others():
    frames = Timeline(np.arange(4) + 0.5, np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0], [1, 0, 0]], "f"), Span(0, 4))
    design = Design(clips=4, segments=2, refinement=True)
    sample = make_sample(cut_clips(frames, design), "cat", design, words, lambda texts: np.eye(3)[:1])
    np.testing.assert_allclose(sample.clips.rows, unit(np.array([[0, 3, 1], [0, 1, 3], [1, 0, 0], [1, 0, 0]])))


@given(st.integers(1, 400), st.floats(0, 1000), st.integers(1, 40), st.sampled_from([{}, SMALL_DIDEMO]))
def test_answers_are_ranked_distinct_and_inside_the_video(count, start, top, design):
    frames = timeline(count, start)
    found = answer(frames, top=top, **design)
    scores, spans = [each.score for each in found.candidates], [each.span for each in found.candidates]
    assert 1 <= len(set(spans)) == len(spans) <= top
    assert scores == sorted(scores, reverse=True)
    assert all(frames.extent.start <= span.start < span.end <= frames.extent.end for span in spans)
    assert set(spans) <= set(found.graph.spans)
    assert found.graph.edges.shape == (len(found.graph.spans),) * 2
    assert found.curves[0].scores.shape == (count,)


def test_all_of_the_papers_candidates_can_be_ranked():
    assert len(answer(timeline(37), top=50).candidates) == 31
    assert len(answer(timeline(30), top=50, **SMALL_DIDEMO).candidates) == 21


def test_a_network_without_cells_has_no_graph():
    assert answer(timeline(9), cells=0).graph is None


def test_a_query_is_cut_at_15_words_with_a_notice(caplog):
    fifteen = answer(timeline(9), "word " * 15)
    assert not caplog.messages
    assert answer(timeline(9), "word " * 15 + "unheard of").candidates == fifteen.candidates
    assert "first 15 words" in caplog.text


def test_a_video_longer_than_the_fixed_window_gets_a_notice(caplog):
    answer(timeline(31), **SMALL_DIDEMO)
    assert "only the first 30 s" in caplog.text


def test_features_of_the_same_width_from_another_model_get_a_notice(caplog):
    man = Man(Network(Design(**SMALL), 4, 3), words)
    man.network.clip_input.mean[0] = 0.7
    for axis, noticed in (0, False), (1, True):
        frames = Timeline(np.array([0.5]), np.eye(4, dtype=np.float32)[[axis]], Span(0, 1))
        man(Question(Query.whole("a cat"), None), frames)
        assert ("unlike those it was trained on" in caplog.text) == noticed


def test_no_frames_give_no_answer():
    assert answer(timeline(0)).candidates == ()


def test_features_of_another_width_are_refused():
    with pytest.raises(ModelError, match=r"cats\.safetensors: trained on features of width 4, but these have width 6"):
        answer(timeline(9, width=6))


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"clips": 100}, "multiple of segments"),
        ({"clips": 240, "segments": 6}, "halves layout needs"),
        ({"segments": 64, "layout": "runs"}, "2080 candidates"),
        ({"width": 10**6}, "width must be"),
        ({"alignment": "both"}, "one of none, sentence, word"),
    ],
)
def test_an_impossible_design_is_refused(design, cause):
    with pytest.raises(InputError, match=cause):
        Design(**design)
