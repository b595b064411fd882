import io

import numpy as np
from PIL import Image

from tests.fakes import write_colour_video

TS_PACKET = 188


def test_an_item_keeps_its_id_and_clock_while_files_come_and_go(colours, serve, camera):
    server = serve(camera)
    [before] = server.get("items").json()
    blue = server.get("search", q="blue").json()["moments"][0]
    (camera / "2026-03-14_22-00-00.mp4").unlink()
    write_colour_video(camera / "2026-03-14_22-01-00.mp4", [("yellow", 5), ("grey", 6)])
    server.wait_until(seconds=41, waiting=0)
    [after] = server.get("items").json()
    assert (after["id"], after["start"], after["duration"]) == (before["id"], 10, 71)
    assert blue["start"] >= 50

    moment = {"video": "any", "start": 25, "end": 65, "item": after["id"]}
    answer = server.http.patch("/api/selection", params={"name": "a"}, json=[{"key": "k", "moment": moment}]).json()
    assert [(each["start"], each["end"]) for each in answer["moments"]] == [(25, 65)]
    [kept] = server.service.selections.read("a")
    assert [(each["start"], each["end"]) for each in kept["parts"]] == [(5, 10), (0, 10), (0, 5)]
    assert (kept["clock_start"], kept["clock_end"]) == ("2026-03-14T22:00:25.000", "2026-03-14T22:01:05.000")


def test_frames_curves_and_activity_are_on_the_clock_of_the_whole(colours, serve, camera, monkeypatch):
    monkeypatch.setattr("zsvmr.server.activity.WORK_SECONDS", -1)
    server = serve(camera)
    video = server.get("items").json()[0]["id"]
    strip = Image.open(io.BytesIO(server.get("frame", video=video, at=[11, 27, 40, 51]).content))
    means = [part.mean(axis=(0, 1)) for part in np.hsplit(np.asarray(strip), 4)]
    assert [int(each.argmax()) if each.max() > 30 else None for each in means] == [0, 1, None, 2]
    curve = server.get("item/curves", video=video, q="blue", since="2026-03-14 22:00:21").json()[0]
    assert 50 <= curve["times"][np.argmax(curve["scores"])] <= 54
    assert [server.get("measure", since="2026-03-14 22:00:21").json() for _ in range(2)] == [0.5, 1]
    activity = server.get("item/activity", video=video).json()
    assert activity["measured"] == 0.75
    assert activity["times"][-1] >= 59
    assert server.get("items", since="2026-03-15").json() == []


def test_a_file_that_grows_stays_the_same_item(colours, serve, tmp_path):
    whole = write_colour_video(tmp_path / "whole.ts", [("grey", 10), ("red", 10), ("grey", 20)]).read_bytes()
    half = len(whole) // (2 * TS_PACKET) * TS_PACKET
    (live := tmp_path / "live.ts").write_bytes(whole[:half])
    server = serve(live)
    [before] = server.get("items").json()
    with live.open("ab") as file:
        file.write(whole[half:])
    while not (after := server.get("items").json()) or after[0]["duration"] == before["duration"]:
        server.wait_until(waiting=0)
    assert after[0]["id"] == before["id"]
