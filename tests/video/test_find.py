import os
from pathlib import Path

import pytest

from zsvmr.video import find_videos


@pytest.fixture(autouse=True)
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    videos = ["b.mp4", "a.MOV", "trip/2/c.mkv", "trip/1/d.Mts"]
    others = ["notes.txt", "._b.mp4", ".cache/e.mp4", "$RECYCLE.BIN/f.mp4", "photos/g.jpg", "mp4"]
    for name in videos + others:
        Path("lib", name).parent.mkdir(parents=True, exist_ok=True)
        Path("lib", name).touch()
    return ["lib/a.MOV", "lib/b.mp4", "lib/trip/1/d.Mts", "lib/trip/2/c.mkv"]


def find(*paths):
    errors = []
    return [path.as_posix() for path in find_videos(paths, errors.append)], list(map(str, errors))


def test_folders_give_their_videos_in_order(library):
    assert find("lib") == (library, [])


def test_named_files_are_always_taken_and_each_file_only_once(library):
    named = ["lib/notes.txt", "lib/._b.mp4", "lib/trip/../a.MOV"]
    assert find(*named, "lib", "lib/trip") == (named + library[1:], [])


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_links_are_followed_without_looping(library, tmp_path):
    Path("elsewhere").mkdir()
    Path("elsewhere/h.mp4").touch()
    for name, target in {"trip/loop": "lib", "alias": "lib/trip", "out": "elsewhere", "z.mp4": "lib/b.mp4"}.items():
        Path("lib", name).symlink_to(tmp_path / target)
    Path("lib/self").symlink_to("self")
    Path("lib/gone.mp4").symlink_to("nowhere")
    os.mkfifo("lib/pipe.mp4")
    assert find("lib") == ([*library, "lib/out/h.mp4"], ["lib/gone.mp4: No such file or directory"])


def test_problems_are_reported_and_the_rest_is_found(library, monkeypatch):
    listing = os.scandir

    def guarded(folder):
        if folder.name == "2":
            raise PermissionError(13, "Permission denied")
        return listing(folder)

    monkeypatch.setattr(os, "scandir", guarded)
    found, errors = find("missing", "lib/photos", "lib")
    assert found == library[:3]
    assert errors[0].startswith("missing: ") and errors[1].endswith("photos: no video in this folder")
    assert errors[2].endswith("2: Permission denied") and len(errors) == 3


def passed_over(folder):
    reasons = {}
    found = find_videos([folder], pytest.fail, lambda path, reason: reasons.update({path.name: reason}))
    return [path.name for path in found], reasons


def touch(folder, *names, content=b"x"):
    for name in names:
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)


def test_snapshots_and_recycle_bins_are_passed_over():
    bins = ["#snapshot", "#recycle", "@Recently-Snapshot", "@Recycle", "~snapshot", "Network Recycle Bin 1", "trashbox"]
    bins += [".zfs", ".snapshot", "@GMT-2026.01.01-00.00.00", "c_2026_01_01__00_00_00", "Network Trash Folder"]
    touch("nas", "snapshot/a.mp4", "recycle/b.mp4", *(f"{name}/old.mp4" for name in bins))
    found, reasons = passed_over("nas")
    assert (found, set(reasons)) == (["b.mp4", "a.mp4"], set(bins))


def test_leftovers_are_passed_over_only_beside_something_better():
    kept = ["GL010002.LRV", "GX010001.MP4", "alone.f137.mp4", "talk.final.mp4", "talk.mkv"]
    left = ["talk.f137.mp4", "talk.f251-drc.webm", "talk.fhls-720p.mp4", "talk.temp.mkv", "alone.temp.mp4"]
    left += ["GL010001.LRV", "next.mp4.part", "big.mkv", "big.mkv.aria2"]
    touch("downloads", *kept, *left)
    touch("downloads", "next.mp4", content=b"")
    found, reasons = passed_over("downloads")
    assert (found, set(reasons)) == (kept, {*left, "next.mp4"})


@pytest.mark.parametrize("kind", ["plain.mp4", "mpeg2.mpg", "late_start.ts", "h264.mkv", "mjpeg.avi", "bare.h264"])
def test_video_is_found_under_a_makers_own_extension(video, kind):
    touch("card", "MOV001.MOD", "clip.xyz", content=video(kind).read_bytes())
    touch("card", "go.mod", content=b"module example\n")
    assert passed_over("card") == (["MOV001.MOD", "clip.xyz"], {"go.mod": "not a video"})
