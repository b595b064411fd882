"""What an export leaves behind: threads, drafts, permissions, and the same bytes each time."""

import gc
import os
import subprocess
import sys

import av
import numpy as np
import pytest
from av.filter import Graph

from tests.export.test_clips import moment
from zsvmr.atomic import replacing
from zsvmr.export import export

DYING = """
import os, sys
from zsvmr.export import export
from zsvmr.moments import Moment
die = lambda task, done, total: done > 2 and os._exit(9)
export([Moment(sys.argv[1], "", 1, 0, 8, 0)], "reel", sys.argv[2], progress=die)
"""


@pytest.mark.parametrize("to", ["reel", "clips"])
def test_filters_and_their_threads_do_not_wait_for_the_garbage_collector(tmp_path, video, to):
    moments = [moment(video(kind), 1, 1.1) for kind in ["plain.mp4", "mpeg2.mpg", "vp9.webm"] * 2]
    gc.collect()
    gc.disable()
    try:
        before = sum(type(each) is Graph for each in gc.get_objects())
        export(moments, to, tmp_path)
        assert sum(type(each) is Graph for each in gc.get_objects()) == before
    finally:
        gc.enable()


def test_the_next_export_removes_the_draft_that_a_kill_left(tmp_path, video):
    assert subprocess.run([sys.executable, "-c", DYING, video(), tmp_path]).returncode == 9
    assert list(tmp_path.glob("*/moments.mp4"))
    assert export([moment(video(), 0, 1)], "csv", tmp_path) == list(tmp_path.iterdir())


def test_a_draft_that_is_being_written_is_left_alone(tmp_path, video):
    with replacing(tmp_path / "slow") as draft:
        draft.write_text("whole")
        (table,) = export([moment(video(), 0, 1)], "csv", tmp_path)
    assert sorted(tmp_path.iterdir()) == [table, tmp_path / "slow"] and (tmp_path / "slow").read_text() == "whole"


def test_drafts_inherit_permissions_as_a_stand_in_for_windows_shows(tmp_path, monkeypatch):
    """On Windows, Python gives a folder made with mode 0o700 an owner-only ACL, and any other its parent's."""
    modes, mkdir = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: (modes.append(mode), mkdir(path, mode)))
    with replacing(tmp_path / "file") as draft:
        draft.touch()
    assert set(modes) == {0o777}


def test_the_bytes_do_not_depend_on_what_memory_held_before(tmp_path):
    """This can fail only on a processor with AVX-512."""
    random, reels = np.random.default_rng(0), set()
    blocks = random.integers(0, 256, (18, 22, 3), np.uint8).repeat(8, 0).repeat(8, 1)
    with av.open(str(source := tmp_path / "pan.mp4"), "w") as container:
        stream = container.add_stream("mpeg4", 25, {"qmax": "3"}, width=176, height=144)
        for number in range(25):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(blocks, -3 * number, (0, 1)), "rgb24")))
        container.mux(stream.encode())
    for _ in range(10):
        litter = [random.bytes(size) for size in random.integers(600, 100_000, 300)][::3]
        reels.add(export([moment(source, 0, 1)], "reel", tmp_path, force=True)[0].read_bytes())
        litter.clear()
    assert len(reels) == 1
