import os
import shutil

import numpy as np
import pytest

from tests.fakes import ColourEncoder, write_colour_video
from zsvmr import Locator
from zsvmr.errors import VideoError
from zsvmr.store import upkeep

SCENES = [("grey", 11), ("red", 6), ("grey", 9), ("blue", 5), ("grey", 5)]


@pytest.fixture
def video(tmp_path):
    (tmp_path / "drive").mkdir()
    return write_colour_video(tmp_path / "drive" / "a.mp4", SCENES)


def ask(path, query="red", **options):
    """The moments' spans and scores from a fresh Locator, and how many frames it encoded."""
    locator = Locator(model=ColourEncoder(), **options)
    return [(each.span, each.score) for each in locator.locate(path, query)], locator.encoder.frames_encoded


@pytest.mark.parametrize("method", ["adaptive", "paper", "window"])
def test_a_repeat_or_a_rename_encodes_nothing(video, method):
    first, encoded = ask(video, method=method)
    assert encoded > 0
    assert ask(video, method=method) == (first, 0)
    moved = video.parent.rename(video.parent.with_name("moved")) / "a.mp4"
    assert ask(moved.rename(moved.with_name("b.MOV")), method=method) == (first, 0)


def test_one_query_does_not_change_the_answer_to_another(video, tmp_path):
    for query in ("blue", "grey", "red, then blue"):
        ask(video, query, effort="thorough")
    assert ask(video)[0] == ask(video, store=tmp_path / "other")[0]


def test_a_file_changed_behind_its_size_and_date_is_read_again(tmp_path):
    contents = [write_colour_video(tmp_path / "v.mp4", scenes).read_bytes() for scenes in (SCENES, SCENES[::-1])]
    starts = []
    for content in contents:
        (tmp_path / "v.mp4").write_bytes(content.ljust(max(map(len, contents)) + 64, b"\0"))
        os.utime(tmp_path / "v.mp4", ns=(10**18 + 1, 10**18 + 1))
        starts.append(ask(tmp_path / "v.mp4")[0][0][0].start)
    assert starts == pytest.approx([11, 19], abs=1)


def test_a_file_that_changes_during_indexing_is_not_saved(video):
    class Meddling(ColourEncoder):
        def encode_frames(self, frames):
            with video.open("ab") as file:
                file.write(b"\0")
            return super().encode_frames(frames)

    report = Locator(model=Meddling()).index(video)
    assert not report.indexed
    assert "changed while it was being read" in str(report.skipped[0])


def test_a_locator_keeps_its_library_only_while_the_files_are_unchanged(video):
    locator = Locator(model=ColourEncoder())
    first = locator.library(video.parent)
    assert locator.library(video.parent) is first
    assert locator.using("window").library(video.parent) is not first
    write_colour_video(video, SCENES[::-1])
    assert locator.locate(video.parent, "red")[0].start == pytest.approx(19, abs=1)


def test_vectors_are_kept_apart_by_model_and_sampling(video):
    other = ColourEncoder()
    other.identity = "other"
    ask(video)
    assert Locator(model=other).index(video).indexed
    assert ask(video, exact=True, effort="fast")[1] == 18


def test_still_frames_reuse_a_vector(video):
    assert ask(video, effort="fast")[1] == len(SCENES)


def test_the_account_of_a_folder(video):
    shutil.copy(video, video.with_name("copy.MP4"))
    video.with_name("broken.mp4").write_text("not a video")
    locator = Locator(model=ColourEncoder())
    report = locator.index(video.parent)
    assert (report.indexed, report.duplicates) == ((video,), {video.with_name("copy.MP4"): video})
    assert ["broken.mp4" in str(error) for error in report.skipped] == [True]
    assert locator.encoder.frames_encoded == len(SCENES)
    again = locator.index(video.parent)
    assert (again.indexed, again.unchanged) == ((), (video,))


def test_a_deleted_video_leaves_the_results_and_is_pruned(video, store_path):
    kept = write_colour_video(video.with_name("b.mp4"), SCENES[::-1])
    ask(video.parent)
    before = ask(kept)[0]
    video.unlink()
    assert {each.video for each in Locator(model=ColourEncoder()).locate(video.parent, "red")} == {str(kept)}
    with pytest.raises(VideoError, match="No such file"):
        ask(video)
    size = sum(pack.stat().st_size for pack in store_path.glob("*.i8"))
    upkeep.prune(store_path)
    assert upkeep.describe(store_path).videos == 1
    assert sum(pack.stat().st_size for pack in store_path.glob("*.i8")) == size / 2
    assert ask(kept) == (before, 0)


def test_an_unplugged_drive_keeps_its_vectors_and_answers_from_the_scan(video, store_path, caplog):
    scanned = ask(video, effort="fast")[0]
    video.parent.rename(video.parent.with_name("away"))
    upkeep.prune(store_path)
    assert ask(video) == ask(video.parent) == (scanned, 0)
    assert "out of reach, so the answer comes from the first scan alone" in caplog.text
    upkeep.prune(store_path, out_of_reach=True)
    assert upkeep.describe(store_path).videos == 0


def test_clear_touches_only_our_files(video, store_path):
    ask(video)
    theirs = [store_path / "notes.txt", store_path / "zsvmr-mine.i8"]
    for path in theirs:
        path.write_text("keep")
    upkeep.clear(store_path)
    assert upkeep.describe(store_path).vectors == {}
    assert sorted(path for path in store_path.iterdir() if "sqlite" not in path.name) == theirs


def test_looks_come_at_true_times_and_each_frame_is_encoded_once(video):
    locator = Locator(model=ColourEncoder())
    footage = locator.footage(video)
    assert footage.look(np.array([1.0, 1.05, 12.1])).times.tolist() == pytest.approx([1.0, 12.0])
    footage.look(np.array([1.1]))
    assert locator.encoder.frames_encoded == 2
    snippets = footage.look(np.array([[1.0, 2.0], [12.0, 13.0]]))
    assert (snippets.times.tolist(), snippets.vectors.shape) == ([1.5, 12.5], (2, 9))


def test_a_damaged_look_is_replaced(video):
    footage = Locator(model=ColourEncoder()).footage(video)
    sound = footage.look(np.array([12.0])).vectors
    with footage.indexer.files.catalogue.writing() as database:
        database.execute("UPDATE looks SET vector = zeroblob(36)")
    assert footage.look(np.array([12.0])).vectors.tolist() == sound.tolist()
