"""The evaluators, against cases worked out by hand."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from zsvmr.bench import Dataset, Label, score
from zsvmr.bench.predictions import Predictions, read_predictions
from zsvmr.bench.probe import probe_video
from zsvmr.bench.scoring import Scorer
from zsvmr.errors import InputError
from zsvmr.methods.base import Candidate
from zsvmr.moments import Span, Timeline


def dataset_of(*windows, rule="plain", videos=None, kinds=None, **options):
    labels = tuple(
        Label(str(n), str(videos[n] if videos else n), f"query {n}", tuple(Span(*each) for each in some))
        for n, some in enumerate(windows)
    )
    labels = tuple(label._replace(duration=20.0, kind=kinds and kinds[n]) for n, label in enumerate(labels))
    return Dataset("set", None, labels, Path(), rule, **options)


def answers_of(*spans):
    return {str(n): [Candidate(Span(*each), -rank) for rank, each in enumerate(some)] for n, some in enumerate(spans)}


def test_recall_takes_the_best_window_and_the_first_five_answers():
    dataset = dataset_of([(0, 10), (20, 30)], [(0, 10)], [(0, 10)], [(0, 10)])
    wrong = [(50, 60)]
    metrics = score(dataset, answers_of([(20, 26)], [*wrong * 4, (0, 8)], [*wrong * 5, (0, 10)], [])).metrics
    assert (metrics["R1@0.5"], metrics["R1@0.7"], metrics["R5@0.5"], metrics["R5@0.7"]) == (25, 0, 50, 25)
    assert metrics["mIoU"] == 15


def test_a_tie_follows_the_chosen_rule():
    dataset = dataset_of([(0.1, 0.7)])
    predictions = Predictions.of(dataset, answers_of([(0.1, 0.4)]))
    assert [Scorer(dataset, ties_hit=hit).score(predictions).metrics["R1@0.5"] for hit in (True, False)] == [100, 0]


def test_average_precision_by_hand():
    # Miss, hit, the same window again, hit at IoU 0.6. Precision is 1/2 at both hits.
    dataset = dataset_of([(0, 10), (20, 30)], rule="qvhighlights")
    metrics = score(dataset, answers_of([(40, 50), (0, 10), (0, 9), (20, 26)])).metrics
    assert (metrics["mAP@0.5"], metrics["mAP@0.75"], metrics["mAP"]) == (50, 25, (3 * 50 + 7 * 25) / 10)


def confident(*answers):
    return {
        str(n): [Candidate(Span(*span), -rank, confidence=sure) for rank, (*span, sure) in enumerate(some)]
        for n, some in enumerate(answers)
    }


def test_f1_by_hand():
    # Seven of eight windows are found, one twice. The eighth answer is unsure, and the absent event gets an answer.
    windows = [(10 * n, 10 * n + 5) for n in range(8)]
    found = [(*each, 0.9) for each in windows[:7]] + [(0, 4, 0.5), (*windows[7], 0.4)]
    dataset = dataset_of(windows, [])
    predictions = Predictions.of(dataset, confident(found, [(0, 5, 0.8)]))
    assert Scorer(dataset).score(predictions).metrics["F1"] == round(100 * 2 * 7 / (9 + 8), 2)
    assert Scorer(dataset, min_confidence=0.85).score(predictions).metrics["F1"] == round(100 * 2 * 7 / (7 + 8), 2)
    assert "F1" not in Scorer(dataset).score(predictions, np.array([False, True])).metrics
    assert "F1" not in score(dataset_of([(0, 5)]), confident([(0, 5, 0.9)])).metrics


SPANS = st.builds(lambda start, length: (start, start + length), st.integers(0, 8), st.integers(1, 8))
SURE_SPANS = st.builds(lambda span, sure: (*span, sure), SPANS, st.sampled_from([0.2, 0.5, 0.9]))


@given(st.lists(st.tuples(st.lists(SPANS, max_size=4), st.lists(SURE_SPANS, max_size=8)), max_size=3))
def test_f1_is_that_of_matching_one_by_one(queries):
    queries = [([(0, 2), (2, 4)], [(0, 4, 0.9), (0, 2, 0.9)]), *queries]
    matches = size = 0
    for windows, found in queries:
        left, reported = [Span(*each) for each in windows], [Span(*each[:2]) for each in found if each[2] >= 0.5]
        size += len(left) + len(reported)
        for span in reported:
            if left and span.iou(best := max(left, key=span.iou)) >= 0.3:
                left.remove(best)
                matches += 1
    windows, found = zip(*queries, strict=True)
    assert score(dataset_of(*windows), confident(*found)).metrics["F1"] == pytest.approx(200 * matches / size, abs=0.01)


def test_didemo_by_hand():
    agreed, split = [(0, 5)] * 3 + [(25, 30)], [(0, 5), (0, 5), (0, 10), (25, 30)]
    dataset = dataset_of(agreed, split, agreed, agreed, rule="didemo")
    far = [(25, 30), (20, 25), (15, 20), (10, 15), (20, 30), (15, 30), (10, 30), (0, 5)]
    # The three best ranks average 1, 4/3 and 17/3, and the last query has no answer.
    metrics = score(dataset, answers_of([(0.4, 5.5)], [(0, 5)], far, [])).metrics
    assert metrics == {"Rank@1": 25, "Rank@5": 50, "mIoU": round(100 * (1 + 2.5 / 3 + 1 / 3) / 4, 2)}


def test_tempo_weighs_each_kind_alike():
    dataset = dataset_of(*[[(0, 5)]] * 4, rule="didemo", kinds="aaab", equal_kinds=True)
    assert score(dataset, answers_of([(5, 10)], [(5, 10)], [(5, 10)], [(0, 5)])).metrics["Rank@1"] == 50


def test_false_alarms_and_misses():
    dataset = dataset_of([(0, 5)], [(0, 5)], [], [], [], [])
    sure = [0.9, 0.4, 0.5, 0.1, 0.2]
    metrics = score(dataset, {"5": []} | {str(n): [Candidate(Span(0, 5), 0, c)] for n, c in enumerate(sure)}).metrics
    assert (metrics["false_alarms"], metrics["misses"], metrics["AUROC"], metrics["R1@0.5"]) == (25, 50, 87.5, 100)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), max_size=8))
def test_auroc_of_scores_equals_scikit_learns(rows):
    present, values = zip((True, 1), (False, 2), *rows, strict=True)
    dataset = dataset_of(*([(0, 5)] * there for there in present), videos="v" * len(present))
    found = score(dataset, {str(n): [Candidate(Span(0, 5), value)] for n, value in enumerate(values)})
    assert found.metrics["AUROC"] == pytest.approx(100 * roc_auc_score(present, values), abs=0.006)
    assert not found.intervals


def test_intervals_resample_videos_not_queries():
    answers = answers_of(*[[(0, 5)]] * 200, *[[(9, 10)]] * 200)

    def half_width(videos):
        low, high = score(dataset_of(*[[(0, 5)]] * 400, videos=videos), answers).intervals["R1@0.5"]
        return (high - low) / 2

    assert half_width(range(400)) == pytest.approx(1.96 * 50 / 400**0.5, rel=0.1)
    assert half_width([n // 4 for n in range(400)]) == pytest.approx(1.96 * 50 / 100**0.5, rel=0.1)


def test_blind_answers():
    blind = Scorer(dataset_of([(0, 9)])).blind({})
    assert {name: each.metrics["mIoU"] for name, each in blind.items()} == {"the first 45%": 100, "the whole video": 45}
    [prior] = Scorer(dataset_of([(0, 5)], [(20, 25)], [(25, 30)], [(0, 10)], rule="didemo")).blind({}).values()
    assert (prior.metrics["Rank@1"], prior.metrics["Rank@5"]) == (25, 50)


def test_the_probe_by_hand():
    timeline = Timeline(np.array([1.0, 3, 5]), np.eye(3, dtype=np.float32), Span(0, 6))
    labels = dataset_of([(0, 4)], [(4, 6)], [(0, 6)]).labels
    marks = probe_video(timeline, labels, np.array([[3, 1, 1], [2, 2, 1.5], [0, 9, 9]]))
    np.testing.assert_equal(marks, {"Rt": [1, 0, np.nan], "Rs": [0.5, 1, 2 / 3]})


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("predictions") / "saved.jsonl"

    def read(dataset, *rows):
        path.write_text("\n".join(map(json.dumps, rows)))
        predictions = read_predictions(path, dataset)
        return Scorer(predictions.dataset).score(predictions)

    return read


RIGHT = {"start": 0, "end": 5}


@pytest.mark.parametrize(
    ("rows", "recall"),
    [
        ([{"id": 0} | RIGHT], 100),
        ([{"video": "/elsewhere/a/x.mkv", "query": "Query 0."} | RIGHT], 100),
        ([{"id": 0, "rank": 2} | RIGHT, {"id": 0, "rank": 1, "start": 8, "end": 9}], 0),
        ([{"id": 0, "score": 1, "start": 8, "end": 9}, {"id": 0, "score": 2} | RIGHT], 100),
        ([{"id": 0, "video": "b/x.mp4", "query": "query 0"} | RIGHT], 0),
        ([{"qid": 1, "vid": "a/x", "query": "query 0", "pred_relevant_windows": [[0, 5, 1]]}], 100),
    ],
)
def test_predictions_find_their_labels(read, rows, recall):
    found = read(dataset_of([(0, 5)], [(10, 15)], videos=["a/x.mp4", "b/x.mp4"]), *rows)
    assert (found.queries, found.metrics["R1@0.5"]) == (1, recall)


def test_a_query_left_unanswered_in_an_answered_video_is_a_miss(read):
    assert read(dataset_of([(0, 5)], [(0, 5)], videos="aa"), {"id": "0"} | RIGHT).metrics["R1@0.5"] == 50


@pytest.mark.parametrize(
    "row", [{"start": 5, "end": 1}, {"start": 1}, RIGHT | {"score": "x"}, {"pred_relevant_windows": [[1, 2]]}]
)
def test_a_bad_prediction_is_named_with_its_line(read, row):
    with pytest.raises(InputError, match=r"saved\.jsonl, line 2: "):
        read(dataset_of([(0, 5)]), {"id": 0} | RIGHT, {"id": 0} | row)


KEYS = st.sampled_from(["id", "video", "query", "rank", "start", "end", "score", "confidence", "pred_relevant_windows"])
PLAIN = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
VALUES = PLAIN | st.lists(PLAIN | st.lists(PLAIN, max_size=3), max_size=2)


@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_prediction_gives_figures_or_a_message(read, changes):
    with suppress(InputError):
        assert 0 <= read(dataset_of([(0, 5)]), {"id": 0, "qid": 0} | RIGHT | changes).metrics["mIoU"] <= 100
