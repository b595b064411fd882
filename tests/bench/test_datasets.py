"""The benchmarks' formats and splits, on made-up annotations."""

import json

import pytest

from zsvmr.bench import Label, load_dataset
from zsvmr.bench.benchmarks import BENCHMARKS
from zsvmr.bench.corpus import VideoFiles
from zsvmr.bench.names import Names
from zsvmr.errors import InputError
from zsvmr.moments import Span


def write(folder, name, content=""):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=1))


def windows(dataset):
    return [label.windows[0] for label in dataset.labels]


def test_charades_is_clipped_to_its_table_and_delayed_by_the_split(tmp_path):
    write(tmp_path, "sta/charades_sta_test.txt", "AAAAA 2 22.5##a dog.\n\nAAAAA 21 25##late\nAAAAA 9 3##inverted\n")
    write(tmp_path, "Charades_v1_test.csv", 'id,script,length\nAAAAA,"one, two",20\n')
    dataset = load_dataset("charades", tmp_path)
    assert (dataset.labels, dataset.dropped) == ((Label("0", "AAAAA", "a dog.", (Span(2, 20),), 20),), 2)
    assert windows(load_dataset("charades", tmp_path, clip=False)) == [Span(2, 22.5), Span(21, 25)]
    assert windows(load_dataset("charades", tmp_path, split="ood-1")) == [Span(12, 30)]
    assert load_dataset("charades", tmp_path, split="OOD2").labels[0].duration == 35


def test_activitynet_loses_its_long_moments_out_of_distribution(tmp_path):
    video = {"duration": 100, "timestamps": [[0, 50], [1, 50]], "sentences": ["long", " short"]}
    write(tmp_path, "val_2.json", {"v_a": video})
    assert len(load_dataset("activitynet", tmp_path, split="test").labels) == 2
    assert windows(load_dataset("activitynet", tmp_path, split="ood-1")) == [Span(31, 80)]
    assert windows(load_dataset("activitynet", tmp_path, split="ood-2")) == [Span(61, 110)]


def test_tacos_counts_frames_and_ignores_another_benchmarks_file(tmp_path):
    write(tmp_path, "ActivityNet/test.json", "not this one")
    video = {"fps": 10, "num_frames": 500, "timestamps": [[20, 45]], "sentences": ["cut"]}
    write(tmp_path, "TACoS/test.json", {"s1-d2.avi": video})
    assert load_dataset("tacos", tmp_path).labels == (Label("s1-d2.avi#0", "s1-d2.avi", "cut", (Span(2, 4.5),), 50),)


def test_tempo_has_kinds_and_inclusive_segments(tmp_path):
    rows = [{"annotation_id": "then_1", "times": [[0, 0], [1, 5]]}, {"annotation_id": "7", "times": [2, 3]}]
    write(tmp_path, "tempoHL+didemo_val.json", [row | {"video": "a.mov", "description": "x"} for row in rows])
    found = [(label.kind, label.windows) for label in load_dataset("tempo", tmp_path).labels]
    assert found == [("then", (Span(0, 5), Span(5, 30))), ("didemo", (Span(10, 20),))]


@pytest.mark.parametrize(
    ("name", "file", "content", "complaint"),
    [
        ("charades", "charades_sta_test.txt", "A 1 2##ok\n\nA 1##bad\n", "line 3: expected VIDEO START END"),
        ("activitynet", "val_2.json", {"v_a": {"sentences": []}}, "line 2, in \"v_a\": no 'timestamps'"),
        ("didemo", "test_data.json", [{"annotation_id": 1, "video": "a", "description": "b", "times": [[0, 6]]}], "2"),
        ("didemo", "test_data.json", '[{"annotation_id": 1,\n"vid', "line 2: not valid JSON"),
        ("qvhighlights", "highlight_val_release.jsonl", '\n{"qid": 1}', "line 2: no 'relevant_windows'"),
    ],
)
def test_a_malformed_label_is_named(tmp_path, name, file, content, complaint):
    write(tmp_path, file, content)
    with pytest.raises(InputError, match=f"{file}, (line )?{complaint}"):
        load_dataset(name, tmp_path)


@pytest.mark.parametrize("name", BENCHMARKS)
def test_without_data_it_says_what_is_needed(tmp_path, name):
    for data in (None, tmp_path):
        with pytest.raises(InputError, match=rf"{name} needs \S+\.(txt|json|jsonl) \(from .*--data"):
            load_dataset(name, data)


@pytest.mark.parametrize(
    ("label", "file"),
    [
        ("3MSZA", "480/3MSZA.MKV"),
        ("1@N04_42_265c.m4v", "1@N04_42_265c.m4v.mp4"),
        ("1@N04_42_265c.", "1@N04_42_265c..mp4"),
        ("1@N04_42_265c.3gp", "1@N04_42_265c.mp4"),
        ("NUs_210.0_360.0", "NUs_210.0_360.0.mp4"),
        ("café", "cafe\u0301.mov"),
        ("trip.day1", "trip.day1.mp4"),
    ],
)
def test_videos_are_known_by_id(label, file):
    assert Names([file, "NUs_210.0_360.5.mp4", "trip.day2.mp4"], "").closest(label) == [file]


@pytest.mark.parametrize(
    ("name", "label", "file"),
    [("activitynet", "v_uqiMw7tQ1Cc", "uqiMw7tQ1Cc.webm"), ("tacos", "s30-d52.avi", "s30-d52-cam-002.avi")],
)
def test_a_benchmarks_spelling_of_ids_does_not_apply_to_own_files(tmp_path, name, label, file):
    captions = {label: {"sentences": ["a dog"], "timestamps": [[1, 2]], "duration": 5}}
    write(tmp_path, BENCHMARKS[name].files[BENCHMARKS[name].tested_on[0]], json.dumps(captions))
    write(tmp_path, "labels.csv", f"video,query,start,end\n{label},a dog,1,2\n")
    write(tmp_path, file)
    assert VideoFiles(load_dataset(name, tmp_path)).find(label) == tmp_path / file
    assert VideoFiles(load_dataset(tmp_path / "labels.csv")).find(label) is None


def test_a_label_never_gets_another_video_of_the_same_name(tmp_path):
    write(tmp_path, "labels.csv", "video,query,start,end\nx,a dog,1,2\n")
    for name in ("a/x.mp4", "b/x.mp4", "b/y.mov", "y.jpg", "z-cam-002.mp4", "trip.day2.mp4"):
        write(tmp_path, name)
    find = VideoFiles(load_dataset(tmp_path / "labels.csv")).find
    assert (find("a/x.mp4"), find("c/y.mov"), find("y")) == (tmp_path / "a/x.mp4", None, tmp_path / "b/y.mov")
    assert find("trip.day1.mp4") is find("z-cam-001.mp4") is None
    with pytest.raises(InputError, match="give its path"):
        find("x.mp4")
