"""`zsvmr bench` from end to end, on videos of plain colours."""

import json
import os
import shutil

import numpy as np
import pytest

from tests.fakes import write_colour_video
from tests.sample import SCENES
from zsvmr.bench import Videos, load_dataset
from zsvmr.bench.experiment import Experiment
from zsvmr.bench.staging import Delayed, Opening
from zsvmr.locator import Locator

VIDEOS = {
    "AAAAA": [("red", 8), ("blue", 8), ("grey", 16)],
    "BBBBB": [("grey", 16), ("green", 8), ("yellow", 8)],
}
ROWS = [("AAAAA", "red", 0, 8), ("AAAAA", "blue", 8, 16), ("BBBBB", "green", 16, 24), ("BBBBB", "yellow", 24, 32)]
PAPER = ("--method", "paper", "--no-bottom-up", "--k", 3)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    for name, scenes in VIDEOS.items():
        write_colour_video(folder / f"{name}.mp4", scenes)
    return folder


@pytest.fixture
def labels(originals, tmp_path):
    shutil.copytree(originals, tmp_path / "videos")
    lines = [f"videos/{video}.mp4,{query},{start},{end},{video[0]}" for video, query, start, end in ROWS]
    (tmp_path / "labels.csv").write_text("\n".join(["video,query,start,end,kind", *lines, ""]))
    return tmp_path / "labels.csv"


@pytest.fixture
def bench(cli, colours):
    def bench(dataset, *options, exit_code=0):
        result = cli("bench", "--dataset", dataset, *options, "--json")
        assert result.exit_code == exit_code, result.stderr
        return json.loads(result.stdout or "{}") | {"stderr": result.stderr}

    return bench


@pytest.mark.parametrize("method", ["adaptive", "window", "paper"])
def test_it_gives_the_answers_of_locate(bench, cli, labels, method):
    saved = labels.with_name("saved.jsonl")
    report = bench(labels, "--method", method, "--save", saved)
    assert (report["partial"], report["queries"], report["method"], report["model"]) == (False, 4, method, "colours")
    assert report["metrics"]["R1@0.3"] == 100
    located = cli("locate", labels.parent / "videos" / "AAAAA.mp4", "red", "--method", method).stdout.splitlines()
    lines = [json.loads(line) for line in saved.read_text().splitlines()]
    assert [line for line in lines if line.pop("id") == "0"] == list(map(json.loads, located))
    again = bench(labels, "--predictions", saved)
    assert all(again[key] == report[key] for key in ("metrics", "intervals", "baselines", "by_kind"))


def test_f1_counts_every_confident_answer_of_the_real_model(cli, tmp_path):
    write_colour_video(tmp_path / "a.mp4", [("grey", 6), ("red", 4)] * 7)
    label = {"video": "a.mp4", "query": "a red screen", "windows": [[10 * n + 6, 10 * n + 10] for n in range(7)]}
    (tmp_path / "labels.jsonl").write_text(json.dumps(label))
    options = ("bench", "--dataset", tmp_path / "labels.jsonl", "--min-confidence", 0, "--json")
    f1 = json.loads(cli(*options, "--effort", "fast", "--save", tmp_path / "saved").stdout)["metrics"]["F1"]
    answers = len((tmp_path / "saved").read_text().splitlines())
    assert f1 == round(200 * 7 / (answers + 7), 2)
    assert json.loads(cli(*options, "--predictions", tmp_path / "saved").stdout)["metrics"]["F1"] == f1


def test_the_real_model_on_the_sample_video(cli, sample_video, tmp_path):
    rows = [{"video": str(sample_video), "query": name, "windows": [window]} for name, *window in SCENES[2:4]]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    options = ("--method", "paper", "--snippets", 5, "--k", 5, "--by-verbs", "--json")
    report = json.loads(cli("bench", "--dataset", tmp_path / "labels.jsonl", *options).stdout)
    assert report["metrics"]["R1@0.5"] == 100
    assert report["by_simple_queries"]["1"]["queries"] == 2


@pytest.mark.parametrize(("split", "lead_in"), [("test", 0), ("ood-1", 10), ("ood-2", 15)])
def test_a_benchmark_with_missing_videos_is_partial(bench, cli, labels, split, lead_in):
    data, saved = labels.parent, labels.with_name("saved.jsonl")
    lines = [f"{video} {start} {end}##{query}" for video, query, start, end in [*ROWS, ("GONE1", "red", 0, 1)]]
    (data / "charades_sta_test.txt").write_text("\n".join(lines))
    options = ("--data", data, "--split", split, "--method", "window", "--seed", 3)
    report = bench("charades", *options, "--save", saved)
    assert (report["partial"], report["missing_videos"], report["queries"], report["seed"]) == (True, 1, 4, 3)
    assert report["metrics"]["R1@0.3"] == 100
    assert report["baselines"]["the whole video"]["metrics"]["mIoU"] == pytest.approx(800 / (32 + lead_in), abs=0.01)
    table = cli("bench", "--dataset", "charades", *options).stdout
    assert all(words in table for words in ("PARTIAL", "the first 45%", "published: Luo et al."))


@pytest.mark.parametrize("times", [np.array([1.0, 9, 11, 19]), np.array([[0.5, 1.5], [8, 10], [10, 12], [18, 20]])])
def test_random_video_is_put_in_front(labels, colours, times):
    footage = Videos(load_dataset(labels, split="ood-1"), Locator()).footage("videos/AAAAA.mp4")
    seen = footage.look(times)
    assert (footage.duration, seen.times) == (42, pytest.approx([1, 9, 11, 19]))
    # Noise is grey on average.
    assert (seen.vectors @ colours.encode_texts(["grey", "red", "blue"]).T).argmax(axis=1).tolist() == [0, 0, 1, 2]


def test_a_split_keeps_the_closer_views(labels, colours):
    real = Locator().footage(labels.parent / "videos" / "AAAAA.mp4")
    staged = Delayed(Opening(real, 30), 10, lambda frames: colours.encode_texts(["grey"] * 7))
    assert staged.zoom(np.array([1.0, 19])).vectors[1] == pytest.approx(real.zoom(np.array([9.0])).vectors[0])


def test_didemo_sees_only_the_first_thirty_seconds(bench, tmp_path):
    write_colour_video(tmp_path / "a.mov.mp4", [("grey", 10), ("red", 10), ("grey", 10), ("red", 30)])
    rows = [{"annotation_id": n, "video": "a.mov", "times": [[2, 3]] * 4} for n in range(2)]
    (tmp_path / "test_data.json").write_text(
        json.dumps([rows[0] | {"description": "red"}, rows[1] | {"description": ""}])
    )
    report = bench("didemo", "--data", tmp_path, *PAPER)
    assert (report["metrics"], report["unanswered"]) == ({"Rank@1": 50, "Rank@5": 50, "mIoU": 50}, 1)


def test_an_unreadable_video_is_named_and_the_rest_are_scored(bench, labels):
    (labels.parent / "videos" / "BBBBB.mp4").write_text("not a video")
    for options in ((), ("--library",)):
        report = bench(labels, *options, exit_code=2)
        assert (report["partial"], report["queries"], report["stderr"].count("BBBBB.mp4")) == (True, 2, 1)


def test_a_sweep_encodes_no_frame_twice(bench, cli, labels, colours):
    report = bench(labels, *PAPER, "--sweep", "k=1,3", "--sweep", "refinement", "--sweep", "proposals=abrupt")
    assert colours.frames_encoded <= 64
    assert list(report["sweep"]) == ["k=1", "refinement=off", "proposals=abrupt"]
    whole = report["baselines"]["the whole video"]["metrics"]["mIoU"]
    assert report["sweep"]["k=1"]["metrics"]["mIoU"] == whole
    assert report["sweep"]["k=1"]["gain"]["metrics"]["mIoU"] == pytest.approx(
        whole - report["metrics"]["mIoU"], abs=0.02
    )
    table = cli("bench", "--dataset", labels, "--sweep", "--method", "paper").stdout
    assert all(title in table for title in ("bottom-up=off", "lambda=0.1", "frames-per-snippet=2", "change in mIoU"))


def test_the_probe(bench, labels):
    assert bench(labels, *PAPER, "--probe")["metrics"] == {"Rt": 100, "Rs": 100}


def test_in_a_library_a_hit_needs_the_right_video(bench, labels):
    labels.write_text(labels.read_text() + "videos/BBBBB.mp4,red,0,8,B\n")
    saved = labels.with_name("saved.jsonl")
    assert bench(labels, "--library", "--save", saved)["metrics"]["R1@0.5"] == 80
    assert bench(labels, "--predictions", saved)["metrics"]["R1@0.5"] == 80


def test_ray_indexes_first(bench, labels, monkeypatch):
    calls = []
    monkeypatch.setattr(Locator, "index", lambda self, paths, ray: calls.append((len(paths), ray)))
    bench(labels, "--ray", "the-cluster")
    assert calls == [(2, "the-cluster")]


def rewrite_video(labels, monkeypatch):
    path = labels.parent / "videos" / "AAAAA.mp4"
    status = path.stat()
    path.write_bytes(path.read_bytes())
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns + 1000))


@pytest.mark.parametrize(
    ("change", "options", "asked_again"),
    [
        (None, (), False),
        (None, ("--context", 1), True),
        (None, ("--split", "ood-1"), True),
        (rewrite_video, (), True),
        (lambda labels, patch: labels.write_text(labels.read_text().replace("red", "so red")), (), True),
        (lambda labels, patch: patch.setattr("zsvmr.bench.journal._code", lambda: "newer"), (), True),
    ],
    ids=["nothing", "settings", "split", "video", "labels", "code"],
)
def test_a_run_resumes_unless_something_changed(bench, labels, monkeypatch, store_path, change, options, asked_again):
    asked, ask = [], Experiment._ask

    def interrupted_once(self, video, queries):
        asked.append(video)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return ask(self, video, queries)

    monkeypatch.setattr(Experiment, "_ask", interrupted_once)
    bench(labels, *PAPER, exit_code=130)
    [journal] = (store_path / "bench").iterdir()
    journal.write_text(journal.read_text() + '\n["half a li')
    if change:
        change(labels, monkeypatch)
    resumed = bench(labels, *PAPER, *options)
    assert len(asked) == 3 + asked_again
    assert resumed == bench(labels, *PAPER, *options)


@pytest.fixture
def features(tmp_path, colours):
    folder = tmp_path / "features"
    (folder / "video").mkdir(parents=True)
    (folder / "features.json").write_text('{"name": "mine", "clip_seconds": 2}')
    for name, scenes in VIDEOS.items():
        clips = colours.encode_texts([colour for colour, seconds in scenes for _ in range(seconds // 2)])
        np.savez(folder / "video" / name, features=clips)
    return folder


@pytest.mark.parametrize("split", ["iid", "ood-2"])
def test_features_stand_in_for_videos(bench, labels, features, split):
    shutil.rmtree(labels.parent / "videos")
    report = bench(labels, "--features", features, "--split", split, "--method", "window")
    assert (report["model"], report["metrics"]["R5@0.3"]) == ("mine", 100)


def test_text_features_stand_in_for_the_model(bench, labels, features, colours, monkeypatch):
    labels.write_text(labels.read_text().replace(",red,", ",it turns red and then it stays red,"))
    (features / "text").mkdir()
    for number, row in enumerate(ROWS):
        np.save(features / "text" / str(number), colours.encode_texts([row[1]])[0])
    monkeypatch.delattr(type(colours), "encode_texts")
    report = bench(labels, "--features", features, "--method", "paper", "--k", 3)
    assert (report["metrics"]["R1@0.7"], report["settings"]["parser"]) == (100, "whole")
    assert "not taken apart" in report["stderr"]


@pytest.mark.parametrize("split", ["iid", "ood-1"])
@pytest.mark.parametrize("scored_on", ["features", "videos"])
def test_one_set_clusters_and_another_scores(bench, labels, features, scored_on, split):
    if scored_on == "videos":
        shutil.rmtree(features / "video")
    (features / "cluster").mkdir()
    for name in VIDEOS:
        np.save(features / "cluster" / name, np.ones((5, 3)))
    options = ("--features", features, "--split", split, *PAPER, "--no-refinement", "--cluster-span", "hull")
    assert bench(labels, *options)["metrics"]["R1@0.5"] == 0  # Nothing tells the clips apart.


@pytest.mark.parametrize(
    ("array", "complaint"),
    [(np.ones((4, 3)), "are 3 wide"), (np.array([{}]), "not a readable NumPy file"), (np.array([np.nan]), "finite")],
)
def test_bad_features_are_named(bench, labels, features, array, complaint):
    np.savez(features / "video" / "AAAAA", features=array)
    assert complaint in bench(labels, "--features", features, exit_code=2)["stderr"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--save", "labels.csv"), "other than saved predictions"),
        (("--save", "nowhere/saved.jsonl"), "cannot write"),
        (("--predictions", "x", "--sweep", "k"), "do not go together"),
        (("--sweep", "colour=red"), "cannot sweep 'colour'"),
        (("--method", "paper", "--sweep", "k=0"), "k must be"),
        (("--split", "val"), "no split 'val'"),
        (("--split", "ood-1", "--library"), "whole videos"),
        (("--data", "videos"), "none of the videos is here"),
    ],
)
def test_bad_requests_get_one_line_before_any_work(bench, labels, colours, monkeypatch, options, complaint):
    monkeypatch.chdir(labels.parent)
    [line] = bench(labels, *options, exit_code=2)["stderr"].splitlines()
    assert complaint in line
    assert not colours.frames_encoded
