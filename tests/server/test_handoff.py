import json
import os
import socket
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.fakes import COLOURS, write_colour_video
from zsvmr.cli import searcher
from zsvmr.locator import Locator
from zsvmr.methods.confidence import CALIBRATIONS
from zsvmr.notices import notify
from zsvmr.server.client import _as_typed
from zsvmr.server.discovery import HOST, INFO_FILES, ServerInfo, find_servers
from zsvmr.speech import DEFAULT_WHISPER


@pytest.fixture
def run(cli, folder, monkeypatch):
    """Run `locate` beside the folder. Returns all that a user sees, and whether it did its own work."""
    monkeypatch.chdir(folder.parent)
    built, build = [], searcher.build_locator
    monkeypatch.setattr(searcher, "build_locator", lambda *arguments: built.append(1) or build(*arguments))

    def run(*arguments, **options):
        built.clear()
        result = cli("locate", *arguments, **options)
        return (result.stdout, result.stderr, result.exit_code), bool(built)

    return run


@pytest.fixture
def compare(run, tmp_path):
    """Check a run against one on a store that has no server. Returns its output, and whether it was handed off."""

    def compare(*arguments):
        (seen, by_itself), (alone, _) = run(*arguments), run(*arguments, env={"ZSVMR_CACHE": str(tmp_path / "other")})
        assert seen == alone
        return seen, not by_itself

    return compare


def test_the_output_is_that_of_a_run_by_itself(server, compare, folder):
    Image.new("RGB", (50, 20), COLOURS["blue"]).save("blue.png")
    lines = [
        "red",
        "{broken",
        {"query": "blue", "video": "videos/b.mp4", "id": 7},
        {"query": "x", "video": "videos/no"},
    ]
    Path("queries.txt").write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
    (folder / "bad.mp4").write_text("no video")
    (folder / "empty").mkdir()
    for arguments, code in [
        (["videos/a.mp4", "red"], 0),
        ([folder / "a.mp4", "./videos/../videos/b.mp4", "blue, then grey", "--top", 2], 0),
        (["videos/a.mp4", "red", "--from", 20, "--to", "0:29", "--effort", "fast"], 0),
        (["videos/a.mp4", "red", "--from", 900], 1),
        (["videos/a.mp4", "red", "--method", "window"], 0),
        (["videos/b.mp4", "blue", "--method", "paper", "--k", 3], 0),
        (["videos/b.mp4", "--image", "blue.png"], 0),
        (["videos/a.mp4", "--queries", "queries.txt"], 2),
        (["videos", "blue"], 2),
        (["videos/empty", "videos/gone.mp4", "blue"], 2),
    ]:
        (_, _, exit_code), handed = compare(*arguments)
        assert (exit_code, handed) == (code, True), arguments
    os.chdir(folder)
    (stdout, stderr, _), handed = compare(".", "blue")
    assert (handed, '"video": "b.mp4"' in stdout, "error: bad.mp4: not a video" in stderr) == (True, True, True)


def test_min_confidence_and_notices_come_through_every_time(server, colours, compare, monkeypatch):
    encode = colours.encode_texts
    monkeypatch.setattr(colours, "encode_texts", lambda texts: notify("query", "a long query") or encode(texts))
    monkeypatch.setitem(CALIBRATIONS, "colours", next(iter(CALIBRATIONS.values())))
    for _ in range(2):
        assert compare("videos", "magenta", "--min-confidence", 1) == (("", "zsvmr: a long query\n", 1), True)
    (stdout, _, _), handed = compare("videos", "blue", "--min-confidence", 0.5)
    assert (handed, json.loads(stdout.splitlines()[0])["confidence"] >= 0.5) == (True, True)


def test_new_changed_and_deleted_files_count_at_once(gate, serve, folder, compare):
    serve(folder, wait=False)
    write_colour_video(folder / "c.mp4", [("grey", 6), ("cyan", 4)])
    write_colour_video(folder / "a.mp4", [("cyan", 4), ("grey", 8)])
    (folder / "b.mp4").unlink()
    (stdout, _, _), handed = compare("videos", "cyan", "--top", 50)
    assert handed
    assert {Path(json.loads(line)["video"]).name for line in stdout.splitlines()} == {"a.mp4", "c.mp4"}


def test_what_the_server_does_not_serve_runs_by_itself(server, colours, compare, folder, monkeypatch):
    for arguments in [
        ["private.mp4", "green"],
        [".", "green"],
        ["videos", folder / "a.mp4", "red"],
        ["videos", "red", "--precision", "fp32"],
        ["videos", "red", "--exact"],
        ["videos", "red", "--decoder", "decord"],
        ["videos", "red", "--k", 3],
        ["videos", "--image", "private.mp4"],
    ]:
        assert not compare(*arguments)[1], arguments
    monkeypatch.setattr(colours, "identity", "other weights")
    assert not compare("videos", "red")[1]


def test_the_server_that_has_the_path_is_found_among_several(colours, serve, folder, compare):
    serve(folder / "a.mp4")
    serve(folder / "b.mp4")
    assert [compare(path, "red")[1] for path in ("videos/a.mp4", "videos/b.mp4", "videos")] == [True, True, False]


def test_a_server_file_of_another_version_or_open_to_others_is_ignored(server, store_path, run):
    [path] = store_path.glob(INFO_FILES)
    info = path.read_text()
    for text in (json.dumps(json.loads(info) | {"version": "0.0.1"}), "", "[]", info[:-9]):
        path.write_text(text)
        assert run("videos", "red")[1]
    path.write_text(info)
    assert not run("videos", "red")[1]
    if sys.platform != "win32":
        assert path.stat().st_mode & 0o777 == 0o600
        path.chmod(0o666)
        assert run("videos", "red")[1]


@pytest.fixture
def stale(colours, store_path, monkeypatch):
    """A server file whose port is now this socket's. It does not listen yet."""
    monkeypatch.setattr("zsvmr.server.client.GREETING_SECONDS", 0.3)
    setup = {
        "model": "colours",
        "device": "auto",
        "precision": "auto",
        "decoder": "pyav",
        "exact": False,
        "whisper": DEFAULT_WHISPER,
    }
    with socket.socket() as other:
        other.bind((HOST, 0))
        with ServerInfo(other.getsockname()[1], "the-token", setup).posted(store_path):
            yield other


def test_a_server_file_whose_server_is_gone_is_removed(stale, compare, store_path):
    assert not compare("videos", "red")[1]
    assert sys.platform != "linux" or not find_servers(store_path)


def test_a_server_that_never_answers_does_not_hang_locate(stale, compare):
    stale.listen()
    assert not compare("videos", "red")[1]


def test_another_program_on_the_port_learns_nothing(stale, compare, store_path):
    [info], heard = find_servers(store_path).values(), []

    def answer():
        with stale.accept()[0] as connection:
            heard.append(connection.recv(9999))
            challenge = heard[0].split()[1].decode().partition("=")[2]
            proof = replace(info, secret="a guess").sign("hello", challenge).encode()
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 64\r\n\r\n" + proof)
            heard.append(connection.recv(9999))

    stale.listen()
    (thread := threading.Thread(target=answer)).start()
    assert not compare("videos", "crimson")[1]
    thread.join()
    assert heard[1] == b""
    assert not any(secret in heard[0].decode() for secret in (info.token, info.secret, "crimson", "videos"))


def test_a_batch_is_finished_here_if_the_server_sticks(server, compare, monkeypatch):
    monkeypatch.setattr("zsvmr.server.client.SILENCE_SECONDS", 0.5)
    monkeypatch.setattr("zsvmr.server.handoff.BEAT_SECONDS", 0.05)
    over, search = threading.Event(), Locator.run

    def sticking(self, library, request):
        if request.sentence == "blue" and threading.current_thread().name.startswith("zsvmr-handoff"):
            notify("query", "only the server says this")
            over.wait(60)
        return search(self, library, request)

    monkeypatch.setattr(Locator, "run", sticking)
    Path("queries.txt").write_text("red\nblue\ngrey\n")
    (stdout, _, _), handed = compare("videos", "--queries", "queries.txt", "--top", 1)
    over.set()
    assert (len(stdout.splitlines()), handed) == (3, False)


NAMES = st.lists(st.sampled_from(["a", "ab", "..", ".", "a b", "é"]), max_size=3)


@given(NAMES, NAMES)
def test_a_path_comes_back_as_it_was_typed(typed, below):
    root = Path(*typed)
    assert _as_typed(root.absolute().joinpath(*below), [root]) == root.joinpath(*below)
