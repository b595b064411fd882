"""The search over many videos against brute force, and the ends of answers against real cuts."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fakes import COLOURS, ColourEncoder, write_colour_video
from zsvmr import Locator, Request, Span, Timeline
from zsvmr.calibrations import calibration_file
from zsvmr.language import PARSERS
from zsvmr.language.query import Query
from zsvmr.methods import Adaptive
from zsvmr.methods.base import Answer, Candidate, Method, Question
from zsvmr.methods.confidence import CALIBRATIONS
from zsvmr.moments import Footage, unit
from zsvmr.search import Ranking, answer

NAMES = ["red", "green", "blue", "grey"]
[CALIBRATION] = CALIBRATIONS.values()


@dataclass
class Scenes(Footage):
    timeline: Timeline
    duration = 0.0

    @classmethod
    def random(cls, random):
        shots = random.integers(len(NAMES), size=random.integers(1, 5))
        looks = random.normal(0, 1, (len(shots), 64)) * (np.arange(64) >= len(NAMES))
        vectors = unit(looks) + np.eye(64)[shots] * random.uniform(0.05, 0.25, (len(shots), 1))
        vectors = unit(vectors.repeat(random.integers(2, 6, len(shots)), axis=0))
        return cls(Timeline(np.arange(len(vectors)) * 2 + 1.0, vectors, Span(0, 2 * len(vectors))))

    def scan(self, gap):
        return self.timeline


class Shelf(list):
    def peaks(self, vector, within, judge=None):
        frames = [each.timeline.vectors for each in self]
        best = np.array([each[(each @ vector).argmax()] for each in frames])
        return judge(best, np.array([each[len(each) // 2] for each in frames])) if judge else best @ vector


def embed(texts):
    return unit(np.array([[name in text for name in NAMES] + [0] * 60 for text in texts], float))


@settings(max_examples=12)
@given(
    st.integers(0, 999),
    st.sampled_from(["red", "red, then blue", "green after red", "red for the second time"]),
    st.sampled_from([None, CALIBRATION]),
)
def test_the_ranking_is_that_of_brute_force_whatever_top(seed, text, calibration):
    random, method = np.random.default_rng(seed), Adaptive("fast")
    library = Shelf(Scenes.random(random) for _ in range(40))
    question = Question(PARSERS["events"](text), embed, 30, calibration=calibration, seconds=600)

    def ranked(top):
        return Ranking(method, replace(question, top=top), library, library).best()

    everything = [
        (at, c) for at, each in enumerate(library) for c in answer(method, question, each, look=False).candidates
    ]
    exact = [pair for pair in sorted(everything, key=lambda pair: -pair[1].score)[:30] if pair[1].score > 0]
    found = ranked(30)
    assert found[: len(exact)] == exact
    assert (ranked(1), ranked(7)) == (found[:1], found[:7])


@pytest.fixture
def calibrated(colours, monkeypatch):
    monkeypatch.setitem(CALIBRATIONS, "colours", CALIBRATION)


@pytest.fixture(scope="module")
def visits(tmp_path_factory):
    scenes = [scene for _ in range(20) for scene in (("grey", 10), ("red", 4))]
    return write_colour_video(tmp_path_factory.mktemp("visits") / "a.mp4", [*scenes, ("blue", 4), ("grey", 8)], rate=1)


def starts(result):
    return [round(json.loads(line)["start"]) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("arguments", [["red", "--all"], ["every time it is red"], ["how many times is it red?"]])
def test_all_lists_each_occurrence_in_order_of_time(cli, calibrated, visits, arguments):
    result = cli("locate", visits, *arguments)
    assert (starts(result), result.stderr) == (list(range(10, 280, 14)), "")
    by_rank = sorted(map(json.loads, result.stdout.splitlines()), key=lambda moment: moment["rank"])
    assert [each["confidence"] for each in by_rank] == sorted((each["confidence"] for each in by_rank), reverse=True)


def test_top_says_how_many_more_pass(cli, calibrated, visits):
    result = cli("locate", visits, "red", "--min-confidence", 0.5)
    assert (len(starts(result)), "leaves out 15 with" in result.stderr) == (5, True)


def test_all_needs_a_confidence_and_its_words_do_without(cli, colours, visits):
    assert "`zsvmr calibrate`" in cli("locate", visits, "red", "--all").stderr
    result = cli("locate", visits, "every time it is red")
    assert (len(starts(result)), "needs a confidence" in result.stderr) == (5, True)


@pytest.mark.parametrize(
    ("query", "start"), [("red for the first time", 10), ("red for the 17th time", 234), ("red, then blue", 276)]
)
def test_time_words_count_every_occurrence(visits, query, start):
    assert Locator(model=ColourEncoder()).locate(visits, query)[0].start == pytest.approx(start, abs=0.6)


def test_the_only_video_in_order_wins_in_a_library(tmp_path, calibrated):
    for number in range(20):
        write_colour_video(tmp_path / f"{number}.mp4", [("blue", 6 + number), ("red", 6)], rate=1)
    write_colour_video(tmp_path / "right.mp4", [("red", 6), ("green", 300), ("blue", 6)], rate=1)
    [found] = Locator().locate(tmp_path, "red, then blue", top=1, min_confidence=0.5)
    assert (found.video, found.span) == (str(tmp_path / "right.mp4"), Span(0, 312))


def test_the_ends_of_every_answer_rest_on_their_cuts_to_the_frame(tmp_path):
    scenes = [("blue", 5.12), ("yellow", 4.48), ("blue", 7.04), ("yellow", 5.6), ("blue", 4)]
    video, locator = write_colour_video(tmp_path / "a.mp4", scenes, rate=25), Locator(model=Sharp())
    for _ in range(2):
        found = sorted(moment.span for moment in locator.locate(video, "yellow", top=2))
        assert found == [Span(5.12, 9.6), Span(16.64, 22.24)]


class Sharp(ColourEncoder):
    """Its frames differ across a cut as much as a real model's do."""

    def encode_frames(self, frames):
        return unit(super().encode_frames(frames) * np.r_[np.ones(len(COLOURS)), 0.1, 0])


def test_any_model_gets_a_confidence_from_labels(cli, colours, tmp_path):
    random, rows = np.random.default_rng(0), ["video,query,start,end"]
    for number in range(8):
        *shown, absent = random.permutation(list(COLOURS))[:4]
        write_colour_video(tmp_path / f"{number}.mp4", [(colour, 6) for colour in shown], rate=1)
        rows += [f"{number}.mp4,{colour},{6 * at},{6 * at + 6}" for at, colour in enumerate(shown)]
        rows.append(f"{number}.mp4,{absent},,")
    (tmp_path / "few.csv").write_text("\n".join(rows[:5]))
    assert "a calibration needs 20" in cli("calibrate", "--dataset", tmp_path / "few.csv").stderr
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    assert "fitted to 32 queries" in cli("calibrate", "--dataset", tmp_path / "labels.csv").stdout

    video = write_colour_video(tmp_path / "new.mp4", [("grey", 8), ("red", 6), ("cyan", 8)], rate=1)
    assert (starts(cli("locate", video, "red", "--all")), cli("locate", video, "blue", "--all").exit_code) == ([8], 1)
    calibration_file("colours").write_text("[]")
    assert "not a calibration" in cli("locate", video, "red").stderr


def test_a_shot_list_uses_no_shot_twice_and_names_a_line_without_one(cli, calibrated, tmp_path):
    video = write_colour_video(tmp_path / "a.mp4", [("grey", 8), ("red", 6), ("grey", 8), ("red", 6), ("blue", 6)])
    (tmp_path / "shots.txt").write_text("red\nsomething red\nmagenta\nblue\n")
    arguments = "locate", video, "--queries", tmp_path / "shots.txt", "--top", 1, "--min-confidence", 0.5
    assert len(set(starts(cli(*arguments)))) == 2
    result = cli(*arguments, "--distinct")
    assert (sorted(starts(result)), "nothing found for 'magenta'" in result.stderr) == ([8, 22, 28], True)


@pytest.mark.parametrize("text", ["What happened last night?", "anything that moved", "any motion since yesterday"])
def test_a_sentence_that_names_nothing_asks_for_all_movement(text):
    request = Request(text)
    assert (request.motion, request.all, request.name, request.listens) == (True, True, text, False)
    assert not Request("what happened after the dog left").motion


def test_a_large_library_of_near_misses_is_not_searched_through():
    class Level(Method):
        """Each video's ceiling is a little above the best score, and only the first reaches that."""

        def ceilings(self, question, library):
            return np.linspace(2, 1.5, len(library))

        def sample(self, footage):
            return Timeline(np.ones(1), np.ones((1, 1)), Span(0, 2))

        def __call__(self, question, timeline, footage=None):
            return Answer(question.query, (Candidate(Span(0, 2), footage),))

    def search(top, least):
        scores = [1.0, *[0.5] * 498, 0.75]
        question = Question(Query.whole("red"), embed, top, calibration=CALIBRATION, least_score=least)
        ranking = Ranking(Level(), question, scores, scores)
        return [index for index, _ in ranking.best()], len(ranking.answers)

    found, asked = search(1, -np.inf)
    assert found == [0] and asked < 100
    assert search(5, 0.6) == ([0, 499], 500)
