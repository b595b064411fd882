import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes import write_colour_video
from zsvmr.errors import InputError
from zsvmr.export import read_moments
from zsvmr.server.selections import Selections

WRITER = """
import sys
from pathlib import Path
from zsvmr.server.selections import Selections
for number in range(10**6):
    entry = {"key": f"{sys.argv[2]} {number}", "video": "a.mp4", "start": number, "end": number + 1}
    Selections(Path(sys.argv[1])).change("shared", lambda entries: [*entries, entry])
    print(entry["key"], flush=True)
"""


def patch(server, *changes, name="mine"):
    return server.http.patch("/api/selection", params={"name": name}, json=list(changes))


def put(key, video, start, **more):
    return {"key": key, "moment": {"video": str(video), "start": start, "end": start + 1} | more}


def keys(response):
    return [each["key"] for each in response.json()["moments"]]


@given(st.text(max_size=30) | st.sampled_from(["../up", ".lock", "CON", "nul.txt", "a%2Fb", "a/b", "c:\\d", "\ud800"]))
def test_any_name_is_one_file_in_the_folder_or_is_refused(tmp_path_factory, name):
    selections = Selections(folder := tmp_path_factory.mktemp("names"))
    try:
        selections.change(name, list)
    except InputError:
        assert not name.strip() or "\ud800" in name
    else:
        assert (list(selections.stamps()), selections.path(name).parent) == ([name], folder)


def test_writers_that_are_killed_lose_nothing_that_was_saved(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path]
    writers = [subprocess.Popen([*command, name], stdout=subprocess.PIPE, text=True) for name in "ab"]
    saved = set()
    for writer in writers:
        with writer:
            saved |= {writer.stdout.readline().strip() for _ in range(20)}
            writer.kill()
    assert saved <= {each["key"] for each in Selections(tmp_path).read("shared")}


def test_pages_change_one_selection_at_once_without_losing_or_doubling(server, folder):
    with ThreadPoolExecutor(4) as pages:
        list(pages.map(lambda number: patch(server, put(str(number), folder / "a.mp4", number % 10)), range(20)))
    first, *middle, last = keys(patch(server))
    assert len(middle) == 8
    moved = patch(server, {"key": last, "before": first}, {"key": first, "remove": True}, {"key": "gone", "before": ""})
    assert keys(moved) == [last, *middle]
    assert patch(server, {"key": last, "remove": True}, put("bad", "a.mp4", -1)).status_code == 422
    assert keys(patch(server)) == [last, *middle]


def test_it_is_a_file_for_export_that_outlasts_the_cache_and_follows_a_rename(cli, serve, server, folder, tmp_path):
    path = patch(server, put("one", folder / "b.mp4", 5, note="mine")).json()["path"]
    server.stop()
    assert cli("cache", "clear", input="y\n").exit_code == 0
    (folder / "b.mp4").rename(folder / "new.mp4")
    server = serve(folder)
    while read_moments(path)[0].video != str(folder / "new.mp4"):
        assert server.get("selection", name="mine").json()["moments"][0]["file"]["name"] == "new.mp4"
    assert cli("export", path, "--to", "clips", "-o", tmp_path / "clips").exit_code == 0
    assert server.service.selections.read("mine")[0].items() >= {"format": 1, "note": "mine"}.items()
    write_colour_video(folder / "new.mp4", [("green", 9)])
    server.wait_until(seconds=45)
    assert server.get("selection", name="mine").json()["moments"][0]["changed"]


@pytest.mark.parametrize(("line", "reason"), [('{"format": 2}', "needs a newer zsvmr"), ('{"video": ', "not valid")])
def test_a_file_that_cannot_be_read_is_named_and_never_overwritten(server, folder, line, reason):
    patch(server)
    (path := server.service.selections.path("mine")).write_text(line)
    detail = patch(server, put("one", folder / "a.mp4", 1)).json()["detail"]
    assert detail.startswith(f"{path}, line 1: ")
    assert reason in detail
    assert path.read_text() == line


def test_a_rename_replaces_no_other_selection(server, folder):
    patch(server, put("one", folder / "a.mp4", 1), name="other")
    assert server.http.post("/api/selection/rename", params={"name": "mine", "to": "other"}).status_code == 422
    assert keys(patch(server, name="other")) == ["one"]


def test_the_output_of_locate_is_read_wherever_it_was_run(server, folder):
    names = ["videos/a.mp4", "../videos/b.mp4", "elsewhere/a.mp4", str(folder.parent / "private.mp4")]
    body = json.dumps([{"video": name, "start": 1, "end": 2} for name in names])
    found = server.http.post("/api/moments", params={"name": "found.json"}, content=body).json()
    assert [each["file"] and each["file"]["name"] for each in found] == ["a.mp4", "b.mp4", None, None]
    refused = server.http.post("/api/moments", params={"name": "found.json"}, content='\n{"video": "a.mp4"}')
    assert refused.json()["detail"] == 'found.json, line 2: "start" is missing'
