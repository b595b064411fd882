"""What the store says is so: nothing is saved half read, called unchanged when it is lost, or left out unnamed."""

import ctypes
import errno
import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import pytest

from tests.fakes import ColourEncoder, write_colour_video
from tests.store.sql import run_sql
from tests.video.composed import combine
from tests.video.numbered import write
from zsvmr import Locator
from zsvmr.errors import VideoError
from zsvmr.notices import collecting
from zsvmr.store import absence, pipeline, schema, stamps, upkeep
from zsvmr.store.catalogue import NAME
from zsvmr.store.scans import Scans
from zsvmr.video import zoom

SCENES = [("grey", 11), ("red", 6), ("grey", 9)]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "videos").mkdir()
    write_colour_video(tmp_path / "videos" / "a.mp4", SCENES)
    return tmp_path / "videos"


def index(path):
    locator = Locator(model=ColourEncoder())
    return locator.index(path), locator.encoder.frames_encoded


def start_of(path, colour, encoder=None):
    return Locator(model=encoder or ColourEncoder()).locate(path, colour)[0].start


@pytest.mark.skipif(sys.platform != "linux", reason="finds the open file in /proc")
@pytest.mark.parametrize("is_brief", [False, True])
@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_part_that_the_system_failed_to_read_is_not_saved(tmp_path, monkeypatch, suffix, is_brief):
    """For good or for some frames, the decoder's descriptor is swapped for one that cannot be read."""
    path, seen, working = write(tmp_path / f"v.{suffix}", seconds=30, sound=None), [], {}

    def is_still(stillness, pixels):
        seen.append(pixels)
        if len(seen) == 3:
            for number in os.listdir("/proc/self/fd"):
                with suppress(OSError), open(os.devnull, "wb") as unreadable:
                    if Path("/proc/self/fd", number).readlink() == path:
                        working[int(number)] = os.dup(int(number))
                        os.dup2(unreadable.fileno(), int(number))
        while is_brief and len(seen) == 9 and working:
            number, copy = working.popitem()
            os.dup2(copy, number)
            os.close(copy)
        return False

    with monkeypatch.context() as patch:
        patch.setattr(pipeline.Stillness, "is_still", is_still)
        report, _ = index(path)
    for copy in working.values():
        os.close(copy)
    assert [error.reason for error in report.skipped] == [os.strerror(errno.EBADF)]
    report, encoded = index(path)
    assert (report.indexed, report.unreadable, encoded) == ((path,), {}, 15)


@pytest.mark.parametrize("is_the_files_own", [False, True])
def test_an_io_error_is_damage_only_if_the_readable_file_gives_it_again(folder, monkeypatch, is_the_files_own):
    """Demuxers give EIO for some bad data too. The error comes from a stand-in for the container."""
    real_open, failures = av.open, []

    class Failing:
        def __init__(self, *args, **options):
            self.real = real_open(*args, **options)

        def __getattr__(self, name):
            return getattr(self.real, name)

        def __enter__(self):
            return self

        def __exit__(self, *failure):
            self.real.close()

        def demux(self):
            for packet in self.real.demux():
                if packet.size and packet.pts * packet.time_base == 7 and (is_the_files_own or not failures):
                    failures.append(packet)
                    av.error.err_check(-errno.EIO)
                yield packet

    monkeypatch.setattr(av, "open", Failing)
    report, _ = index(folder)
    assert failures and (len(report.indexed), len(report.skipped)) == ((1, 0) if is_the_files_own else (0, 1))


@pytest.mark.parametrize("times", [1, 99])
def test_a_video_cleared_during_a_search_is_encoded_again_or_refused(folder, store_path, monkeypatch, times):
    save, cleared = Scans.save, []

    def save_and_lose(*args):
        save(*args)
        if len(cleared) < times:
            cleared.append(upkeep.clear(store_path))

    monkeypatch.setattr(Scans, "save", save_and_lose)
    if times == 1:
        assert start_of(folder, "red") == pytest.approx(11, abs=1)
    else:
        with pytest.raises(VideoError, match="vanishing"):
            start_of(folder, "red")


def overwrite_scans_page(store):
    run_sql(store, "PRAGMA wal_checkpoint(TRUNCATE)")
    [(page,)] = run_sql(store, "SELECT rootpage FROM sqlite_master WHERE name = 'scans'")
    [(size,)] = run_sql(store, "PRAGMA page_size")
    with (store / NAME).open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


@pytest.mark.parametrize(
    "damage",
    [
        lambda store: next(store.glob("*.i8")).unlink(),
        lambda store: run_sql(store, "UPDATE scans SET times = NULL, first_row = 'x'"),
        lambda store: run_sql(store, "UPDATE scans SET checksum = 1"),
        overwrite_scans_page,
    ],
)
def test_index_encodes_again_what_is_damaged(folder, store_path, damage):
    index(folder)
    damage(store_path)
    with collecting() as notices:
        report, encoded = index(folder)
    assert (len(report.indexed), encoded, [notice.kind for notice in notices]) == (1, 3, ["store"])
    assert index(folder)[1] == 0


def test_setting_an_attribute_during_indexing_is_no_change(folder):
    class Playing(ColourEncoder):
        def encode_frames(self, frames):
            (folder / "a.mp4").chmod(0o600 + self.frames_encoded % 2 * 0o40)  # Moves the change time, as xattrs do.
            return super().encode_frames(frames)

    assert start_of(folder, "red", Playing()) == pytest.approx(11, abs=1)
    assert index(folder)[1] == 0


def test_an_edit_behind_the_size_and_date_is_still_a_change(folder):
    video = Locator(model=ColourEncoder()).footage(folder / "a.mp4").video
    status = video.path.stat()
    video.path.write_bytes(video.path.read_bytes()[:-1] + b"!")
    os.utime(video.path, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(VideoError, match="changed"):
        video.check()


def test_the_change_time_comes_from_a_stand_in_for_windows(folder, monkeypatch):
    def describe(handle, kind, info, size):
        info[:4] = [1, 2, 3, 116_444_736_000_000_000 + 10**7]
        return size == ctypes.sizeof(ctypes.c_int64) * 5

    system = SimpleNamespace(CreateFileW=lambda *args: 7, GetFileInformationByHandleEx=describe, CloseHandle=id)
    monkeypatch.setattr(stamps, "_KERNEL32", system)
    assert stamps.Stamp.of(folder / "a.mp4").changed == 10**9


@pytest.mark.parametrize("asked", ["drive", "."])
def test_an_unplugged_drive_whose_mount_point_remains_is_out_of_reach(folder, store_path, asked):
    (folder / "drive" / "trips").mkdir(parents=True)
    away = write_colour_video(folder / "drive" / "trips" / "b.mp4", [("grey", 8), ("blue", 6), ("grey", 8)])
    index(folder)
    shutil.rmtree(away.parent)
    assert index(folder)[0].out_of_reach == ()
    run_sql(store_path, "UPDATE files SET device = 'another' WHERE CAST(path AS TEXT) LIKE '%b.mp4'")
    upkeep.prune(store_path)
    report, _ = index(folder / asked)
    assert (report.out_of_reach, report.skipped) == ((away,), ())
    assert start_of(folder / asked, "blue") == pytest.approx(8, abs=1)


@pytest.mark.parametrize("name", ["renamed.mp4", "sorted/2026/a.mp4"])
def test_prune_keeps_a_video_that_was_only_renamed(folder, store_path, name):
    (folder / "inbox").mkdir()
    (folder / "a.mp4").rename(folder / "inbox" / "a.mp4")
    index(folder)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / "inbox" / "a.mp4").rename(folder / name)
    upkeep.prune(store_path)
    assert index(folder)[1] == 0


def test_prune_forgets_a_changed_video_and_keeps_a_touched_one(folder, store_path):
    write_colour_video(folder / "b.mp4", SCENES[::-1])
    index(folder)
    write_colour_video(folder / "b.mp4", SCENES[:2])
    os.utime(folder / "a.mp4", (10**9, 10**9))
    upkeep.prune(store_path)
    assert (upkeep.describe(store_path).videos, index(folder / "a.mp4")[1]) == (1, 0)


def test_prune_lists_a_folder_no_more_often_for_more_missing_files(folder, store_path, monkeypatch):
    for number in range(30):
        shutil.copy(folder / "a.mp4", folder / f"{number}.mp4")
    index(folder)
    for number in range(30):
        (folder / f"{number}.mp4").unlink()
    listed = []
    for name, real in [("scandir", os.scandir), ("listdir", os.listdir)]:
        monkeypatch.setattr(absence.os, name, lambda path, real=real: (listed.append(path), real(path))[1])
    upkeep.prune(store_path)
    assert listed.count(folder) == 1 and run_sql(store_path, "SELECT count(*) FROM files") == [(1,)]


def test_a_table_added_to_the_schema_is_made_pruned_and_cleared(folder, store_path, monkeypatch):
    write_colour_video(folder / "b.mp4", SCENES[::-1])
    index(folder)
    monkeypatch.setitem(schema.OBJECTS, "words", "TABLE words (fingerprint TEXT)")
    index(folder)
    run_sql(store_path, "INSERT INTO words SELECT fingerprint FROM videos")
    (folder / "b.mp4").unlink()
    for action, left in [(upkeep.prune, 1), (upkeep.clear, 0)]:
        action(store_path)
        assert run_sql(store_path, "SELECT count(*) FROM words") == [(left,)]


def test_a_closer_view_cut_otherwise_is_encoded_anew(folder, monkeypatch):
    locator = Locator(model=ColourEncoder())
    for share in (0.75, 0.75, 0.5):
        monkeypatch.setattr(zoom, "LEAST_SHARE", share)
        locator.footage(folder / "a.mp4").zoom(np.array([12.0]))
    assert locator.encoder.frames_encoded == 2


def test_each_moving_picture_is_a_video_of_its_own(folder, store_path):
    rear = write_colour_video(folder.parent / "rear.mp4", [("grey", 4), ("blue", 6), ("grey", 12)])
    path = combine(folder / "dash.mp4", rear, (folder / "a.mp4").rename(folder.parent / "front.mp4"), default=(1,))
    assert index(folder)[0].indexed == (path,)
    upkeep.prune(store_path)
    report, encoded = index(folder)
    assert (report.unchanged, report.duplicates, encoded) == ((path,), {}, 0)
    videos = Locator(model=ColourEncoder()).library(folder).videos
    assert [(video.track, video.is_default, video.duration) for video in videos] == [(0, False, 22), (1, True, 26)]
    assert [start_of(folder, colour) for colour in ("blue", "red")] == pytest.approx([4, 11], abs=1)


def test_a_track_that_cannot_be_read_is_named_each_time(folder):
    path = combine(folder.parent / "two.mkv", folder / "a.mp4", folder / "a.mp4")
    head, _, tail = path.read_bytes().rpartition(b"V_MPEG4/ISO/AVC")
    path.write_bytes(head + b"V_MPEG4/ISO/XYZ" + tail)
    for _ in range(2):
        with collecting() as notices:
            assert start_of(path, "red") == pytest.approx(11, abs=1)
        assert [notice.text for notice in notices] == ["track 1 is not searched: no decoder for its video codec"]


def test_index_counts_what_it_passed_over_and_sound_alone_fails_nothing(folder, colours, cli):
    shutil.copy(folder / "a.mp4", folder / "a.f137.mp4")
    (folder / "notes.txt").touch()
    with av.open(str(folder / "song.f251.webm"), "w") as container:
        stream, silence = container.add_stream("libopus", 48000), av.AudioFrame("s16", "stereo", 4800)
        silence.sample_rate = 48000
        container.mux(stream.encode(silence) + stream.encode())
    result = cli("index", folder)
    assert result.exit_code == 0 and "1 passed over: a downloader's leftover" in result.stdout
    listed = json.loads(cli("index", folder, "--json").stdout)["passed_over"]
    assert {Path(entry["path"]).name for entry in listed} == {"a.f137.mp4", "notes.txt", "song.f251.webm"}
    assert cli("locate", folder, "red").exit_code == 0
    assert cli("index", folder / "song.f251.webm").exit_code == 2


def test_knowing_a_folder_takes_steps_in_proportion_to_its_videos(folder):
    files, content, steps = Locator(model=ColourEncoder()).indexer.files, (folder / "a.mp4").read_bytes(), []
    for count in (10, 40):
        for number in range(count):
            (folder / f"{number}.mp4").write_bytes(content + b"\0\0\0\x09free" + bytes([number]))
        files.identify([folder], pytest.fail)
        ticks = []
        with files.catalogue.using() as database:
            database.set_progress_handler(lambda ticks=ticks: ticks.append(1), 10)
            files.identify([folder], pytest.fail)
            database.set_progress_handler(None, 0)
        steps.append(len(ticks))
    assert steps[1] < 5 * steps[0]
