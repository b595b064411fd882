from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes import ColourEncoder, write_colour_video
from zsvmr import Locator, Span, Timeline
from zsvmr.encoders.contrast import Contrast
from zsvmr.frames import Fit
from zsvmr.language.query import Query
from zsvmr.methods import Adaptive, Window
from zsvmr.methods.base import Question
from zsvmr.methods.cells import Cells
from zsvmr.methods.confidence import CALIBRATIONS
from zsvmr.methods.second_look import TRUST, fill_in, look_closer, worth_a_closer_view
from zsvmr.methods.sources import Scene
from zsvmr.moments import unit
from zsvmr.video.zoom import around_movement

[CALIBRATION] = CALIBRATIONS.values()


def scene(seconds, events, *, height=0.08, seed=0, times=None):
    """A fixed camera with no cuts: the score along axis 0 rises during `events`, and the picture changes a little."""
    random = np.random.default_rng(seed)
    times = np.arange(1.0, seconds, 2) if times is None else times
    inside = np.any([(times >= start) & (times < end) for start, end in events] or [times < 0], axis=0)
    vectors = random.normal(0, 0.006, (len(times), 64)) + np.eye(64)[1]
    vectors[:, 0] += height * inside
    vectors[:, 2] += 0.4 * inside
    return Timeline(times, unit(vectors), Span(0, seconds))


def ask(timeline, method=None, top=5):
    question = Question(Query.whole("it"), lambda texts: np.eye(len(texts), 64, dtype=np.float32), top=top)
    return (method or Adaptive())(question, timeline).candidates


@pytest.mark.parametrize("length", [2, 6, 20, 90, 600])
@pytest.mark.parametrize("seed", range(3))
def test_an_event_of_any_length_in_an_hour(length, seed):
    event = Span(1000, 1000 + length)
    best, second = ask(scene(3600, [(event.start, event.end)], seed=seed), top=2)
    assert best.span.iou(event) >= (0.7 if length > 2 else 0.3)
    assert second.span.overlap(event) == 0


def test_each_repeat_is_one_moment():
    events = [Span(40, 50), Span(120, 150), Span(300, 306)]
    found = ask(scene(400, [(event.start, event.end) for event in events]))
    assert [each.iou(event) > 0.7 for each, event in zip(sorted(c.span for c in found[:3]), events, strict=True)] == [
        True
    ] * 3
    assert found[3].score < found[2].score - 2


def test_repeats_in_one_shot_are_found_among_other_scenes():
    room, times = scene(200, [(40, 50), (120, 130)], height=0.06), np.arange(1.0, 400, 2)
    vectors = np.vstack([unit(room.vectors + 0.1 * np.eye(1, 64)), np.eye(1, 64, 3, np.float32).repeat(100, axis=0)])
    found = sorted(each.span for each in ask(Timeline(times, vectors, Span(0, 400)), top=2))
    assert found[0].iou(Span(40, 50)) > 0.7 and found[1].iou(Span(120, 130)) > 0.7


def test_a_span_stops_where_frames_are_missing():
    times = np.r_[np.arange(1.0, 50, 2), np.arange(151.0, 200, 2)]
    assert ask(scene(200, [(40, 50)], times=times))[0].span.end <= 51


@given(st.integers(2, 300), st.floats(0, 1), st.integers(0, 99), st.integers(1, 8))
def test_answers_are_ordered_apart_and_the_same_whatever_top(seconds, height, seed, top):
    timeline = scene(seconds, [(seconds / 3, seconds / 2)], height=height, seed=seed)
    found = ask(timeline, top=top)
    assert found == ask(timeline, top=8)[:top]
    assert all(0 <= each.span.start < each.span.end <= seconds and np.isfinite(each.score) for each in found)
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    assert all(a.span.overlap(b.span) == 0 for n, a in enumerate(found) for b in found[:n])


def test_confidence_rises_with_the_match_and_not_with_stillness():
    def confidence(height, events=((20, 30),), calibration=CALIBRATION):
        question = Question(Query.whole("one of them"), lambda texts: np.eye(1, 64), calibration=calibration)
        return Adaptive()(question, scene(60, events, height=height)).candidates[0].confidence

    assert 0 < confidence(0, ()) < confidence(0.0) < 0.5 < confidence(0.15) < confidence(0.2) < 1
    assert confidence(0.15, calibration=None) is None


@pytest.mark.parametrize("count", [1, 40])
def test_every_occurrence_comes_once_however_long_it_lasts(count):
    events = [(100 * at + 20, 100 * at + 26 + 24 * (at % 2)) for at in range(count)]
    question = Question(
        Query.whole("it"), lambda texts: np.eye(1, 64), 10**6, calibration=CALIBRATION, least_score=0, every=True
    )
    found = sorted(each.span for each in Adaptive()(question, scene(100 * count, events, height=0.15)).candidates)
    assert [span.iou(Span(*event)) > 0.7 for span, event in zip(found, events, strict=True)] == [True] * count


def test_a_blank_video_still_gets_an_answer():
    timeline = Timeline(np.arange(1.0, 20, 2), np.tile(np.eye(1, 64, dtype=np.float32), (10, 1)), Span(0, 20))
    assert ask(timeline)[0].span.length > 0


@pytest.mark.parametrize(("effort", "error"), [("fast", 1.0), ("normal", 0.25), ("thorough", 0.126)])
def test_effort_sharpens_the_ends(tmp_path, effort, error):
    video = write_colour_video(tmp_path / "a.mp4", [("grey", 11.2), ("red", 5.6), ("grey", 20)], rate=10)
    [moment] = Locator(model=ColourEncoder(), effort=effort).locate(video, "red", top=1)
    assert (moment.start, moment.end) == pytest.approx((11.2, 16.8), abs=error)
    assert (moment.steps[0].start, moment.steps[0].end) == (moment.start, moment.end)


def test_closer_views_move_scores_only_by_their_differences():
    cells = Cells(Timeline(np.array([1.0, 3, 5, 7]), np.ones((4, 1), np.float32), Span(0, 8)))

    def zoom(times):
        assert times.tolist() == [1, 3, 5]
        return Timeline(times, np.array([[5.0], [6.0], [7.0]], np.float32), Span(0, 8))

    closer = look_closer(cells, np.array([2, 0, 1]), zoom)
    assert Scene(None, cells, None, closer).cosines(np.ones(1)) == pytest.approx([1 - TRUST, 1, 1 + TRUST, 1])


def test_frames_are_added_beside_the_best_scores_but_not_across_damage():
    timeline = Timeline(np.array([1.0, 3, 5, 7, 41]), np.ones((5, 1), np.float32), Span(0, 42))

    def look(times):
        return Timeline(times, np.zeros((len(times), 1), np.float32), Span(0, 42))

    filled = fill_in(Cells(timeline), np.array([[0, 0.1, 0, 0.2, 0.3]]), look, 2)
    assert filled.times.tolist() == [1, 2, 3, 5, 6, 7, 41]
    assert filled.vectors.ravel().tolist() == [1, 0, 1, 1, 0, 1, 1]
    assert filled.with_frames(look(np.array([3.0, 50]))) is filled


def test_a_whole_shot_needs_no_closer_view():
    cells = Cells(Timeline(np.arange(1.0, 18, 2), np.eye(3, dtype=np.float32).repeat(3, axis=0), Span(0, 18)))
    scores = np.array([[0, 0, 0, 1.0, 2, 1, 0, 0, 0]])
    assert worth_a_closer_view(cells, scores, [slice(3, 6)]).tolist() == []
    assert sorted(worth_a_closer_view(cells, scores, [slice(4, 6)])) == [3, 4, 5]


def test_the_closer_view_follows_movement_and_fits_it():
    before = np.zeros((120, 240, 3), np.uint8)
    before[:, :, 0] = np.arange(240)
    after = before.copy()
    after[48:72, 204:228, 1] = 255
    assert around_movement(before, after, Fit(60, 60))[0, [0, -1], 0].tolist() == [180, 239]
    assert around_movement(before, before, Fit(120, 120))[0, [0, -1], 0].tolist() == pytest.approx([60, 179], abs=1)


def test_contrast_damps_what_captions_share_and_vary_along():
    def encode(texts):
        return np.array([[1, (-1) ** n, 0] for n in range(len(texts) // 2 * 2)], np.float32)

    contrast = Contrast.fit(encode)
    [vector] = contrast(unit(np.array([[1, 1, 1]])))
    assert vector[2] > vector[1] > vector[0] > 0
    assert contrast.rivals == pytest.approx(contrast(contrast.bank), abs=1e-5)


def changing(seconds, states):
    """A fixed camera whose picture moves along axis 3 through (time, value) `states`."""
    timeline = scene(seconds, [])
    timeline.vectors[:, 3] += np.interp(timeline.times, *zip(*states, strict=True))
    return replace(timeline, vectors=unit(timeline.vectors))


@pytest.mark.parametrize(("query", "time"), [("a man sits down", 42), ("a man stands up", 82)])
def test_a_change_of_state_is_found_on_its_step_and_not_on_the_reverse(query, time):
    def embed(texts):
        return np.array([np.eye(64)[3] * (("sitting" in text) - ("standing" in text)) for text in texts], np.float32)

    answer = Adaptive()(Question(Query.whole(query), embed), changing(120, [(40, 0), (44, 0.3), (80, 0.3), (84, 0)]))
    assert answer.candidates[0].span.iou(Span(time - 2, time + 2)) >= 0.5
    assert ("a man standing" in answer.curves[0].states) and len(answer.curves) == 1


def test_an_action_needs_movement_and_a_pose_does_not():
    timeline = scene(200, [(20, 40)], height=0.09)
    moving = (timeline.times > 120) & (timeline.times < 140)
    timeline.vectors[moving] += 0.07 * np.eye(1, 64) + np.random.default_rng(1).normal(0, 0.03, (10, 64)) * (
        np.arange(64) > 0
    )
    timeline = replace(timeline, vectors=unit(timeline.vectors))
    starts = [
        Adaptive()(Question(Query.whole(query), lambda texts: np.eye(1, 64)), timeline).candidates[0].span.start
        for query in ("a man sitting", "a man dances")
    ]
    assert starts == pytest.approx([20, 120], abs=4)


def test_the_window_sits_on_the_peak_and_stays_inside():
    assert ask(scene(100, [(48, 54)]), Window())[0].span == Span(46, 56)
    assert ask(scene(100, [(0, 4)]), Window(window_seconds=20))[0].span == Span(0, 20)
    assert [each.span for each in ask(scene(6, []), Window())] == [Span(0, 6)]
