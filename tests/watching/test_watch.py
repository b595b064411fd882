import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cameras import calibrate, grow, lines, on_the_clock, record, room, stream_bytes, write_frames
from zsvmr import Locator, Request
from zsvmr.store import upkeep
from zsvmr.watching import Watch, Watched, ledger, report

VISITS = [(16, 26), (56, 66), (104, 112)]
MOTION, RED = Request(motion=True), Request("red")


@pytest.fixture
def door(tmp_path, colours, monkeypatch):
    """No wait runs out by itself."""
    calibrate(monkeypatch)
    monkeypatch.setattr(report, "STALL", 1e6)
    monkeypatch.setattr(report, "PATIENCE", (1e6, 1e6))
    (tmp_path / "door").mkdir()
    return tmp_path / "door"


def watching(folder, request=MOTION):
    """A function that does all that is due, and returns the new moments' seconds."""
    watch = Watch(Locator(), [folder], [Watched(request)], pytest.fail)

    def catch_up():
        found = []
        while watch.step(lambda moments: lambda: found.extend(moments)):
            pass
        return [pytest.approx(on_the_clock(moment), abs=2) for moment in found]

    return catch_up


@pytest.mark.parametrize("asked", [MOTION, RED], ids=["motion", "sentence"])
@pytest.mark.parametrize("restarts", [False, True])
def test_each_moment_comes_once_as_soon_as_it_has_ended(door, asked, restarts):
    record(door, range(-6, 0), [])
    catch_up, found = watching(door, asked), []
    for number in range(7):
        record(door, [number], VISITS)
        found.append((watching(door, asked) if restarts else catch_up)())
    assert found == [[], VISITS[:1], [], VISITS[1:2], [], VISITS[2:], []]


@pytest.mark.parametrize("suffix", [".ts", ".mkv", ".mp4"])
def test_a_visit_in_a_growing_file_comes_within_six_seconds_of_footage(door, suffix):
    content, sizes = stream_bytes(video := door / f"20260314_235900{suffix}", 80, VISITS)
    catch_up, found = watching(door), []
    for second in [0, *range(2, 81, 3)]:
        grow(video, content, sizes[second])
        found += [(second, span) for span in catch_up()]
    assert [span for _, span in found] == VISITS[:2]
    assert all(end < second <= end + 6 for (second, _), (_, end) in zip(found, VISITS, strict=False))


def test_a_moment_at_the_very_end_comes_when_the_recorder_has_stopped(door, monkeypatch):
    record(door, [0], VISITS)
    assert watching(door)() == []
    monkeypatch.setattr(report, "PATIENCE", (0, 0))
    assert watching(door)() == [(16, 20)]
    record(door, [1], VISITS)
    assert watching(door)() == []


def test_a_moment_that_could_not_be_delivered_comes_again(door):
    record(door, [0, 1], VISITS)
    with pytest.raises(ZeroDivisionError):
        Watch(Locator(), [door], [Watched(MOTION)], pytest.fail).step(lambda moments: lambda: 1 / 0)
    assert watching(door)() == VISITS[:1]


def test_a_drive_that_comes_and_goes_repeats_and_misses_nothing(door, colours):
    record(door, range(-6, 2), VISITS)
    catch_up = watching(door, RED)
    assert catch_up() == VISITS[:1]
    away = door.rename(door.with_name("away"))
    assert catch_up() == []
    door.mkdir()
    assert catch_up() == watching(door, RED)() == []
    assert upkeep.describe(Path(os.environ["ZSVMR_CACHE"])).videos
    record(away, [2, 3], VISITS)
    away.replace(door)
    assert catch_up() == VISITS[1:2]


def test_a_file_that_is_moved_is_not_new_but_one_recorded_over_is(door):
    first, second = record(door, [0, 1], [(4, 10)])
    catch_up = watching(door)
    assert catch_up() == [(4, 10)]
    (door / "kept").mkdir()
    first = first.rename(door / "kept" / first.name)
    assert catch_up() == []
    record(door, [1], [(24, 30)])
    os.utime(second, (0, 0))
    assert catch_up() == [(24, 30)]


def test_the_store_does_not_grow_with_deleted_footage(door, store_path, monkeypatch):
    monkeypatch.setattr(upkeep, "SPARE_ROWS", 0)
    monkeypatch.setattr(ledger, "REMEMBERED", 2)
    catch_up, kept, sizes = watching(door, RED), [], []
    for number in range(16):
        kept += record(door, [number], [(20 * number + 2, 20 * number + 6 + number / 5)])
        if len(kept) > 3:
            kept.pop(0).unlink()
        catch_up()
        catalogue = Locator().indexer.files.catalogue
        rows = [len(catalogue.read(f"SELECT 1 FROM {table}")) for table in ("files", "scans", "details", "watched")]
        sizes.append((*rows, sum(pack.stat().st_size for pack in store_path.glob("*.i8"))))
    assert all(late <= 1.5 * early for early, late in zip(sizes[6], sizes[-1], strict=True))


def test_the_command_takes_queries_and_a_start(door, cli, tmp_path):
    record(door, range(-6, 7), VISITS)
    (tmp_path / "asked.jsonl").write_text('{"id": "a", "query": "red"}\n{"id": "b", "motion": true}\n')
    asked = "watch", door, "--queries", tmp_path / "asked.jsonl", "--since", "2026-03-15 00:00:20", "--once"
    found = lines(cli(*asked))
    assert [(each["id"], on_the_clock(each)) for each in found] == [(i, pytest.approx(VISITS[2], abs=2)) for i in "ab"]
    assert cli(*asked).stdout == ""
    assert len(lines(cli("watch", door, "--motion", "--top", 2))) == 2


def test_kills_lose_and_repeat_nothing(door):
    visits = [(20 * number + 4, 20 * number + 10) for number in range(4)]
    command, printed = [sys.executable, "-m", "zsvmr", "watch", door, "--motion"], []
    for number in random.Random(0).sample(range(4), 4):
        record(door, [number], visits, name="cam_%Y%m%d_%H%M%S.mp4")
        with subprocess.Popen(command, stdout=subprocess.PIPE) as watch:
            printed.append(watch.stdout.readline())
            watch.kill()
            printed += watch.stdout.readlines()
    assert len(set(printed)) == len(printed) == 4
    assert subprocess.check_output([*command, "--once"]) == b""


@pytest.mark.skipif(not (shutil.which("ffmpeg") and shutil.which("bash")), reason="needs ffmpeg and bash")
def test_the_recipes_record_a_stream_and_send_an_alert(door, tmp_path):
    """The camera is a file played at its own speed, and the alert a script that notes its arguments."""
    page = Path(__file__).parents[2].joinpath("docs", "cameras.md").read_text("utf-8").partition("## Recipes")[2]
    recorder, alert = (block.removeprefix("sh\n") for block in page.split("```")[1:4:2])
    write_frames(tmp_path / "camera.ts", room(0, 8, [(0.5, 2)]))
    recorder = recorder.replace("-rtsp_transport tcp", "-re").replace("-segment_time 60", "-segment_time 4")
    (tmp_path / "send-alert").write_text('#!/bin/sh\nprintf "%s\\n" "$@" > sent\n')
    (tmp_path / "send-alert").chmod(0o755)
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])
    for script in (recorder, alert.replace('"a person" --since now', "--motion --top 1")):
        environment = os.environ | {"PATH": path, "CAMERA": "camera.ts"}
        subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=environment, check=True)
    assert len(list(door.glob("*.mkv"))) == 2
    assert (tmp_path / (tmp_path / "sent").read_text().strip()).stat().st_size > 100
