import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes import write_colour_video
from tests.training.generated import SMALL
from zsvmr.bench import Label
from zsvmr.methods.man.checkpoint import KIND
from zsvmr.methods.man.tensorfile import read_tensors
from zsvmr.moments import Span
from zsvmr.training import fit
from zsvmr.training.examples import label_ious
from zsvmr.training.recipe import Recipe


def refused(result, cause):
    assert result.exit_code == 2
    assert cause in result.stderr.splitlines()[-1]


def add_label(folder, **label):
    with (folder / "labels.jsonl").open("a") as file:
        file.write(json.dumps({"video": "0.mp4", "query": "someone jumps", "windows": [[0, 2]]} | label) + "\n")


def test_man_is_printed_beside_adaptive(train, folder, tmp_path):
    result = train(folder, tmp_path / "man")
    assert result.exit_code == 0
    assert "4 held-back videos" in result.stdout
    assert all(text in result.stdout for text in ("man - adaptive", "the whole video", "R1@0.5", "mIoU"))


def test_the_seed_decides_the_checkpoint(train, folder, tmp_path):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        train(folder, tmp_path / name, "--seed", seed)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes() != (tmp_path / "c").read_bytes()


def test_the_best_epoch_is_kept_and_scores_as_it_did_in_training(train, folder, tmp_path, monkeypatch):
    report = json.loads(train(folder, tmp_path / "a", "--epochs", 12, "--json").stdout)
    assert report["scores"]["man"]["metrics"]["mIoU"] == pytest.approx(
        max(epoch["mean_iou"] for epoch in report["epochs"]), abs=0.01
    )
    marks = iter([10, 30, 20, 5, 10, 30])
    monkeypatch.setattr(fit, "mean_iou", lambda *_: next(marks))
    assert "epoch 2 of 4" in train(folder, tmp_path / "b", "--epochs", 4).stdout
    train(folder, tmp_path / "c", "--epochs", 2)
    assert (tmp_path / "b").read_bytes() == (tmp_path / "c").read_bytes()


def test_an_interrupted_run_ends_as_an_unbroken_one(train, folder, tmp_path, monkeypatch):
    options = "--epochs", 4, "--batch", 8
    train(folder, tmp_path / "whole", *options)
    step, steps = fit._step, iter(range(5))

    def interrupted(*args):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return step(*args)

    with monkeypatch.context() as patch:
        patch.setattr(fit, "_step", interrupted)
        assert train(folder, tmp_path / "broken", *options).exit_code == 130
    assert "resuming after epoch 2" in train(folder, tmp_path / "broken", *options).stderr
    for suffix in "", ".resume":
        assert (tmp_path / f"broken{suffix}").read_bytes() == (tmp_path / f"whole{suffix}").read_bytes()


def test_another_runs_checkpoint_is_replaced_only_with_force(train, folder, tmp_path):
    output = tmp_path / "man"
    train(folder, output)
    before = output.read_bytes()
    refused(train(folder, output, "--cells", 1), "differs in cells")
    (tmp_path / "man.resume").unlink()
    refused(train(folder, output), "man.resume: no such file")
    add_label(folder)
    refused(train(folder, output), "labels; choose another --output")
    assert output.read_bytes() == before
    assert train(folder, output, "--force").exit_code == 0
    assert output.read_bytes() != before


def test_no_other_file_is_ever_replaced(train, folder):
    before = (folder / "labels.jsonl").read_bytes()
    refused(train(folder, folder / "labels.jsonl", "--force"), "was not written by `zsvmr train`")
    assert (folder / "labels.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    "options",
    [["--alignment", "sentence", "--cells", 0], ["--refinement"], ["--layout", "runs", "--cells", 2], ["--width", 8]],
)
def test_variants_train_and_are_recorded(train, folder, tmp_path, options):
    report = json.loads(train(folder, tmp_path / "man", *options, "--json").stdout)
    assert report["epochs"][1]["loss"] < report["epochs"][0]["loss"]
    assert read_tensors(tmp_path / "man", KIND)[0]["design"].items() <= report["settings"].items()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--epochs", 0], "epochs must be"),
        (["--learning-rate", "nan"], "learning-rate must be"),
        (["--validation", 20], "validation must be"),
        (["--glove", "nowhere.txt"], "nowhere.txt: No such file"),
        (["-o", "nowhere/man"], "cannot write a file here"),
        (["--segments", 1], "nothing to learn from"),
        (["--device", "cuda:99"], "not available"),
    ],
)
def test_bad_options_are_refused(train, folder, tmp_path, options, cause):
    refused(train(folder, tmp_path / "man", *options), cause)
    assert not (tmp_path / "man").exists()


def test_one_video_is_too_few(train, folder, tmp_path):
    (folder / "labels.jsonl").write_text("")
    add_label(folder)
    refused(train(folder, tmp_path / "man"), "at least 2 videos")


def test_what_is_left_out_is_reported(train, folder, tmp_path):
    add_label(folder, video="lost.mp4")
    add_label(folder, query="someone " * 16, windows=[[0, 0.5]])
    add_label(folder, query="someone falls", windows=[])
    (folder / "video" / "3.npy").write_bytes(b"broken")
    result = train(folder, tmp_path / "man")
    for notice in "1 of 21 videos are missing", "1 of 21 queries are cut", "1 of 21 labels have no candidate", "3.npy":
        assert notice in result.stderr
    assert result.exit_code == 2
    assert "held-back videos" in result.stdout


def test_features_that_the_text_model_cannot_score_train_without_the_comparison(train, folder, tmp_path):
    with np.load(folder / "text.npz") as saved:
        np.savez(folder / "text.npz", texts=saved["texts"], vectors=saved["vectors"][:, :3])
    result = train(folder, tmp_path / "man")
    assert result.exit_code == 0
    assert "no comparison with adaptive" in result.stderr


def test_didemo_gets_its_21_candidates(cli, folder, tmp_path):
    rows = [
        {"annotation_id": n, "video": f"{n}.mp4", "description": "someone sits", "times": [[1, 2]] * 3 + [[5, 5]]}
        | {"num_segments": 6}
        for n in range(20)
    ]
    (folder / "train_data.json").write_text(json.dumps(rows))
    data = "--dataset", "didemo", "--data", folder, "--features", folder
    result = cli("train", *data, "-o", tmp_path / "man", "--width", 16, "--learning-rate", 0.01, "--batch", 4, "--json")
    report = json.loads(result.stdout)
    assert (report["settings"]["clips"], report["settings"]["layout"]) == (240, "runs")
    assert report["scores"]["man"]["metrics"]["Rank@1"] == 100


def test_from_videos_to_locate_and_explain(cli, colours, tmp_path):
    names, rows = ["red", "green", "blue", "yellow"], ["video,query,start,end"]
    for number in range(8):
        order = np.random.default_rng(number).permutation(names)
        write_colour_video(tmp_path / f"{number}.mp4", [(name, 8) for name in order])
        rows += [f"{number}.mp4,a {name} wall,{8 * at},{8 * at + 8}" for at, name in enumerate(order)]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    options = "--segments", 4, "--epochs", 15, "--batch", 8
    assert cli("train", "--dataset", tmp_path / "labels.csv", "-o", tmp_path / "man", *SMALL, *options).exit_code == 0

    video = write_colour_video(tmp_path / "new.mp4", [(name, 6) for name in names])
    man = "--method", "man", "--checkpoint", tmp_path / "man"
    best = json.loads(cli("locate", video, "a blue wall", *man).stdout.splitlines()[0])
    assert (best["start"], best["end"]) == (12, 18)
    assert cli("explain", video, "a blue wall", *man, "-o", tmp_path / "why.svg").exit_code == 0
    assert "graph" in (tmp_path / "why.svg").read_text().lower()


def test_the_real_token_table_gives_word_vectors(train, folder, tmp_path, real_encoder):
    (folder / "words.txt").unlink()
    assert train(folder, tmp_path / "man").exit_code == 0
    assert read_tensors(tmp_path / "man", KIND)[0]["words"]["width"] == real_encoder.token_vectors("cat").shape[1]


def test_torch_is_not_imported_until_it_is_needed():
    code = "import sys, zsvmr.cli.train, zsvmr.training, zsvmr.methods.man; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_targets_follow_the_best_window_or_the_three_annotators_who_agree_most():
    label = Label("0", "v", "q", (Span(0, 5), Span(0, 10), Span(0, 5), Span(20, 25)))
    spans = Span(0, 5), Span(20, 25)
    assert label_ious(label, spans, opinions=False).tolist() == [1, 1]
    assert label_ious(label, spans, opinions=True) == pytest.approx([2.5 / 3, 1 / 3])


@given(st.lists(st.text(max_size=4), min_size=2, unique=True), st.floats(0.01, 0.99), st.integers(0, 9))
def test_some_videos_are_held_back_and_never_all(videos, share, seed):
    recipe = Recipe(validation=share, seed=seed)
    assert set() < recipe.hold_back(videos) == recipe.hold_back(videos[::-1] * 2) < set(videos)
