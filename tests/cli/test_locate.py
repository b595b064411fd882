import json
import os
import subprocess
import sys

import pytest
from PIL import Image

from tests.fakes import COLOURS, write_colour_video
from zsvmr import Moment, Result, Step, __version__
from zsvmr.cli.results import print_table

WITH_COLOURS = (
    "import zsvmr.cli.options as options, tests.fakes as fakes; from zsvmr.cli.main import run;"
    "options.open_encoder = lambda *a, **k: fakes.ColourEncoder(); run()"
)


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    write_colour_video(folder / "a.mp4", [("grey", 10), ("red", 6), ("grey", 10), ("red", 4), ("grey", 6)])
    write_colour_video(folder / "b.mp4", [("grey", 4), ("blue", 8), ("grey", 12)])
    return folder


def moments(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def spans(result):
    return [(round(moment["start"]), round(moment["end"])) for moment in moments(result)]


def test_json_lines_follow_the_contract(cli, colours, videos):
    result = cli("locate", videos, "something blue", "--top", 2)
    first, second = moments(result)
    assert (result.exit_code, result.stderr) == (0, "")
    assert list(first) == ["video", "query", "rank", "start", "end", "score", "confidence", "steps", "source"]
    assert (first["video"], first["rank"], second["rank"], spans(result)[0]) == (str(videos / "b.mp4"), 1, 2, (4, 12))
    assert first["score"] > second["score"]
    assert first["steps"] == [{"text": "something blue", "start": first["start"], "end": first["end"]}]


def test_from_and_to_limit_the_search(cli, colours, videos):
    result = cli("locate", videos / "a.mp4", "red", "--from", "0:20", "--to", 29)
    assert spans(result)[0] == (26, 29)
    assert all(20 <= moment["start"] < moment["end"] <= 29 for moment in moments(result))
    assert cli("locate", videos / "a.mp4", "red", "--from", "1:00:00").exit_code == 1


def test_a_picture_is_a_query(cli, colours, videos, tmp_path):
    Image.new("RGB", (50, 20), COLOURS["blue"]).save(tmp_path / "blue.png")
    result = cli("locate", videos / "a.mp4", videos / "b.mp4", "--image", tmp_path / "blue.png")
    assert (spans(result)[0], moments(result)[0]["confidence"]) == ((4, 12), None)


def test_a_batch_names_what_is_bad_and_goes_on(cli, colours, videos, tmp_path):
    other = os.path.relpath(videos / "b.mp4", tmp_path)
    lines = ["red", "", "{broken", {"query": "blue", "video": other, "id": 0}, {"query": "red", "video": "gone.mp4"}]
    text = "\r\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    (tmp_path / "queries.txt").write_text(text, encoding="utf-8-sig")
    result = cli("locate", videos / "a.mp4", "--queries", tmp_path / "queries.txt", "--top", 1)
    assert [(moment["query"], moment.get("id")) for moment in moments(result)] == [("red", None), ("blue", 0)]
    assert os.path.samefile(moments(result)[1]["video"], videos / "b.mp4")
    assert result.exit_code == 2
    assert "queries.txt, line 3" in result.stderr
    assert "gone.mp4" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.mp4", "red"], "missing.mp4: No such file"),
        ([__file__, "red"], "test_locate.py"),
        (["a.mp4", "  "], "empty"),
        (["a.mp4", "red " * 1000], "characters"),
        (["a.mp4"], "then a query"),
        (["a.mp4", "b.mp4"], "must be the query"),
        (["a.mp4", "red", "--top", 0], "top must be"),
        (["a.mp4", "red", "--from", "soon"], "not a time"),
        (["a.mp4", "red", "--from", 9, "--to", 3], "forwards"),
        (["a.mp4", "red", "--min-confidence", 0.5], "not calibrated"),
        (["a.mp4", "red", "--k", 3], "--method paper"),
        (["a.mp4", "red", "--method", "man"], "--checkpoint"),
        (["a.mp4", "--queries", "missing.txt"], "missing.txt: No such file"),
        (["a.mp4", "--queries", "a.mp4"], "not UTF-8"),
        (["a.mp4", "--image", "b.mp4"], "not a picture"),
    ],
)
def test_bad_input_is_one_line(cli, colours, videos, monkeypatch, arguments, message):
    monkeypatch.chdir(videos)
    result = cli("locate", *arguments)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert message in result.stderr
    assert colours.frames_encoded == 0


def test_standard_input_is_answered_line_by_line_and_a_closed_pipe_is_quiet(videos, request):
    command = [sys.executable, "-c", WITH_COLOURS, "locate", videos, "--queries", "-", "--top", "1"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=request.config.rootpath, bufsize=0, **pipes) as process:
        for query in ("red", "blue"):
            process.stdin.write(f"{query}\n".encode())
            assert json.loads(process.stdout.readline())["query"] == query
        process.stdout.close()
        process.stdin.write(b"red\n")
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_the_table_doubts_aloud_and_keeps_text_as_text(capsys):
    steps = (Step("one", 1, 2), Step("two", 3, 4))
    print_table("[red]x\x1b[2J", Result([Moment("a.mp4", "x", 1, 61, 3700, 1.0, 0.2, steps)], 1), many_videos=False)
    table = capsys.readouterr().out
    assert all(part in table for part in ("[red]x\\x1b[2J", "1:01.0", "1:01:40.0", "unlikely 20%", "two"))
    assert "probably not in this video" in table


def test_help_imports_nothing_heavy():
    script = "import sys; from zsvmr.cli.main import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "locate" in words
    assert not words & {"torch", "spacy", "sklearn", "av", "matplotlib", "fastapi"}


def test_version_and_completion(cli):
    assert __version__ in cli("--version").stdout
    asking = {"_ZSVMR_COMPLETE": "bash_complete", "COMP_WORDS": "zsvmr locate --method pa", "COMP_CWORD": "3"}
    assert cli(env=asking).stdout == "plain,paper\n"


def test_index_and_cache(cli, colours, videos):
    result = cli("index", videos, "missing.mp4", "--json")
    account = json.loads(result.stdout)
    assert (result.exit_code, len(account["indexed"]), len(account["skipped"])) == (2, 2, 1)
    assert cli("index", videos).stdout == "0 indexed, 2 unchanged, 0 duplicates, 0 skipped\n"
    assert "2 kept" in cli("cache", "prune").stdout
    assert json.loads(cli("cache", "info", "--json").stdout)["vectors"] == {"fp32": 30}
    cli("cache", "clear")
    assert "videos   0" in cli("cache", "info").stdout
