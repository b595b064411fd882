import io
import json
import os
import shutil
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest
from PIL import Image

from tests.fakes import COLOURS, write_colour_video
from zsvmr.export import FORMATS


def printed(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def colour_of(pixels):
    mean = np.asarray(pixels).mean(axis=(0, 1))
    return min(COLOURS, key=lambda name: np.linalg.norm(mean - COLOURS[name]))


def test_locate_gives_the_moments_of_the_command_line(cli, colours, serve, folder):
    plain = printed(cli("locate", folder, "something blue"))
    limited = printed(cli("locate", folder, "red", "--top", 2, "--from", "0:20", "--to", 29))
    server = serve(folder)
    assert server.get("locate", q="something blue").json() == plain != []
    assert server.get("locate", **{"q": "red", "top": 2, "from": "0:20", "to": 29}).json() == limited != []


def test_a_frame_is_a_query_and_curves_peak_where_it_is(server, folder):
    asked = {"like": str(folder / "a.mp4"), "at": "0:12"}
    found = server.get("locate", **asked, top=2).json()
    assert sorted(round(moment["start"] / 2) * 2 for moment in found) == [10, 26]
    assert (found[0]["query"], found[0]["confidence"]) == ("a.mp4 at 0:12.0", None)
    curve = server.get("curves", q="blue", video=str(folder / "b.mp4")).json()[0]
    assert 4 <= curve["times"][np.argmax(curve["scores"])] <= 12


def test_a_bad_request_gets_one_line(server, folder):
    video = str(folder / "a.mp4")
    for route, asked, reason in [
        ("locate", {}, "either q"),
        ("locate", {"q": " "}, "empty"),
        ("locate", {"q": "red " * 600}, "limit is 2,000"),
        ("locate", {"q": "red", "top": 0}, "top must be"),
        ("locate", {"q": "red", "top": "many"}, "top: "),
        ("locate", {"q": "red", "from": "soon"}, "not a time"),
        ("locate", {"q": "red", "start": 3}, "start: "),
        ("locate", {"q": "red", "min_confidence": 0.5}, "not calibrated"),
        ("frame", {"video": video, "at": "nan"}, "at.0: "),
        ("frame", {"video": video, "at": 1, "size": 9999}, "size: "),
        ("preview", {"video": video, "start": 0, "end": 61}, "at most 60"),
        ("preview", {"video": video, "start": "nan", "end": 1}, "start: "),
        ("preview", {"video": video, "start": 50, "end": 55}, "video ends"),
    ]:
        response = server.get(route, **asked)
        assert response.status_code == 422, asked
        assert reason in response.json()["detail"]


def test_the_schema_describes_the_api_and_no_page_needs_the_internet(server):
    schema = server.http.get("/openapi.json").json()
    locate = schema["paths"]["/api/locate"]["get"]
    assert {"q", "top", "min_confidence", "from", "to"} <= {each["name"] for each in locate["parameters"]}
    assert locate["security"] == [{"HTTPBearer": []}]
    moment = locate["responses"]["200"]["content"]["application/json"]["schema"]["items"]["$ref"].rpartition("/")[2]
    assert "confidence" in schema["components"]["schemas"][moment]["properties"]
    assert server.http.get("/docs").status_code == 404


def test_video_comes_in_byte_ranges(server, folder):
    response = server.http.get("/api/video", params={"video": str(folder / "a.mp4")}, headers={"Range": "bytes=10-99"})
    assert (response.status_code, response.headers["content-type"]) == (206, "video/mp4")
    assert response.content == (folder / "a.mp4").read_bytes()[10:100]


def test_frames_stand_side_by_side(server, folder):
    strip = np.asarray(Image.open(io.BytesIO(server.get("frame", video=str(folder / "a.mp4"), at=[1, 12]).content)))
    assert [colour_of(half) for half in np.hsplit(strip, 2)] == ["grey", "red"]


@pytest.mark.parametrize(("kind", "codec"), [("mp4", "h264"), ("webm", "vp8")])
def test_what_browsers_cannot_play_is_converted(colours, serve, tmp_path, monkeypatch, kind, codec):
    monkeypatch.setattr("zsvmr.server.previews.KEPT", 2)
    video = str(write_colour_video(tmp_path / "old.avi", [("grey", 4), ("blue", 2), ("red", 4)]))
    server = serve(tmp_path)
    assert server.get("info", video=video).json().items() >= {"width": 64, "height": 48, "type": None}.items()
    for start in (0, 1, 2, 4):
        response = server.get("preview", video=video, start=start, end=8, kind=kind)
    with av.open(io.BytesIO(response.content)) as clip:
        seen = {round(frame.time, 1): colour_of(frame.to_ndarray(format="rgb24")) for frame in clip.decode(video=0)}
        assert clip.streams.video[0].codec_context.codec.canonical_name == codec
    assert (seen[0], seen[1.8], seen[2], max(seen)) == ("blue", "blue", "red", 3.8)
    assert len(list(server.service.scratch.iterdir())) == 2


def test_every_format_exports_what_the_command_writes(cli, server, tmp_path):
    moments = server.get("locate", q="red", top=2).json()
    (listed := tmp_path / "found.json").write_text(json.dumps(moments))
    for to in FORMATS:
        response = server.http.post("/api/export", json={"moments": moments, "to": to, "pad": 0.5})
        result = cli("export", listed, "--to", to, "--pad", 0.5, "-o", f"{tmp_path / to}/")
        assert result.stderr == "".join(f"zsvmr: {each}\n" for each in json.loads(response.headers["zsvmr-notices"]))
        written = {path.name: path.read_bytes() for path in (tmp_path / to).iterdir()}
        if to == "clips":
            assert sorted(zipfile.ZipFile(io.BytesIO(response.content)).namelist()) == sorted(written)
        else:
            assert response.content == written[f"moments{FORMATS[to].suffix}"]
    refused = server.http.post("/api/export", json={"moments": moments, "to": "gif"})
    assert (refused.status_code, "unknown format" in refused.text) == (422, True)
    deadline = time.monotonic() + 60
    while list(server.service.scratch.iterdir()):  # A download is removed after its last byte has been sent.
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_files_that_come_change_and_go_are_noticed(server, folder):
    write_colour_video(folder / "c.mp4", [("grey", 6), ("cyan", 4)])
    (folder / "broken.mp4").write_text("no video")
    status = server.wait_until(ready=3, waiting=0, problem_count=1)
    assert status["problems"][0].startswith(f"{folder / 'broken.mp4'}: not a video")
    assert server.get("locate", q="cyan").json()[0]["video"] == str(folder / "c.mp4")
    write_colour_video(folder / "broken.mp4", [("grey", 6), ("yellow", 4)])
    server.wait_until(ready=4, problem_count=0)
    (folder / "c.mp4").unlink()
    assert str(folder / "c.mp4") not in {moment["video"] for moment in server.get("locate", q="cyan", top=50).json()}


def test_copies_count_once_and_the_second_takes_over(colours, serve, folder):
    shutil.copy(folder / "b.mp4", folder / "copy.mp4")
    server = serve(folder)
    assert server.wait_until(ready=2)["problem_count"] == 0
    (folder / "b.mp4").unlink()
    assert server.get("locate", q="blue").json()[0]["video"] == str(folder / "copy.mp4")


def test_eight_clients_search_what_is_ready_during_indexing(cli, gate, serve, folder):
    cli("index", folder / "a.mp4")
    server = serve(folder, wait=False)
    with ThreadPoolExecutor(8) as clients:
        responses = list(clients.map(lambda number: server.get("locate", q=f"red {number}", top=1), range(40)))
    gate.set()
    assert {(each.json()[0]["video"], each.headers["zsvmr-waiting"]) for each in responses} == {
        (str(folder / "a.mp4"), "1")
    }
    server.wait_until(ready=2, waiting=0)


def test_the_first_answer_waits_for_the_first_video(colours, serve, folder):
    assert serve(folder / "b.mp4", wait=False).get("locate", q="blue").json()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems insist on Unicode names")
def test_a_name_that_is_not_text_is_served_by_its_id(colours, serve, folder):
    (folder / "b.mp4").rename(odd := folder / os.fsdecode(b"caf\xe9.mp4"))
    server = serve(folder)
    best = server.get("search", q="blue").json()["moments"][0]
    assert (best["video"], best["file"]["name"]) == (str(odd), "caf\ufffd.mp4")
    assert server.get("video", video=best["file"]["id"]).content == odd.read_bytes()
    assert server.get("locate", like=best["file"]["id"], at=5).json()[0]["video"] == str(odd)
