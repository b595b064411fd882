import errno
import os
import random
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.fakes import ColourEncoder
from tests.store.sql import run_sql
from zsvmr import Locator
from zsvmr.errors import StoreError
from zsvmr.store import indexer, pipeline, scans, upkeep
from zsvmr.store.catalogue import NAME


def start_writer(folder, pause):
    command = [sys.executable, "-m", "tests.store.writer", str(folder), str(pause)]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE)


def index(folder, encoder=None):
    locator = Locator(model=encoder or ColourEncoder(), exact=True)
    return locator.index(folder), locator.encoder.frames_encoded


def test_twenty_kills_end_in_the_same_answers(footage_folder, store_path, contents, clean):
    rng = random.Random(0)
    for _ in range(20):
        with start_writer(footage_folder, 0.01) as writer:
            writer.stdout.readline()
            time.sleep(rng.uniform(0, 0.45))
            writer.kill()
    assert contents(store_path)[:2] == clean
    assert run_sql(store_path, "PRAGMA integrity_check") == [("ok",)]


def test_four_writers_end_in_the_same_answers(footage_folder, store_path, contents, clean):
    for writer in [start_writer(footage_folder, 0.001) for _ in range(4)]:
        writer.communicate()
        assert writer.returncode == 0
    assert contents(store_path) == (*clean, 0)


def test_an_interrupted_video_resumes_in_its_middle(footage_folder, store_path, contents, clean, monkeypatch):
    monkeypatch.setattr(indexer, "DECODERS", 1)
    monkeypatch.setattr(pipeline, "DECODERS", 1)

    class Interrupted(ColourEncoder):
        def encode_frames(self, frames):
            if self.frames_encoded > 130:
                raise KeyboardInterrupt
            return super().encode_frames(frames)

    with pytest.raises(KeyboardInterrupt):
        index(footage_folder / "0.mp4", Interrupted())
    assert index(footage_folder / "0.mp4")[1] == 187 - 120
    assert contents(store_path)[:2] == clean


def test_a_full_disk_is_one_line_and_loses_nothing(footage_folder, store_path, contents, clean, monkeypatch):
    index(footage_folder / "0.mp4")

    def write_half(path, vectors):
        with path.open("ab") as file:
            file.write(vectors.tobytes()[:11])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(scans, "append_rows", write_half)
        with pytest.raises(StoreError, match=r"cannot use the store at .*No space left"):
            index(footage_folder)
    assert index(footage_folder / "0.mp4")[1] == 0
    assert contents(store_path)[:2] == clean


def zero_some_bytes(pack):
    with pack.open("r+b") as file:
        file.seek(100)
        file.write(bytes(range(64)))


@pytest.mark.parametrize("damage", [zero_some_bytes, Path.unlink, lambda pack: os.truncate(pack, 101)])
def test_damaged_vectors_are_encoded_again(footage_folder, store_path, contents, clean, damage, caplog):
    index(footage_folder)
    damage(next(store_path.glob("*.i8")))
    assert contents(store_path)[:2] == clean
    assert "damaged" in caplog.text


def test_a_damaged_catalogue_is_started_afresh(footage_folder, store_path, contents, clean):
    store_path.mkdir()
    (store_path / NAME).write_bytes(b"not a database" * 500)
    assert contents(store_path)[:2] == clean


def test_a_newer_format_is_refused_and_left_alone(footage_folder, store_path):
    index(footage_folder / "0.mp4")
    run_sql(store_path, "PRAGMA user_version = 99")
    for action in (lambda: index(footage_folder), lambda: upkeep.clear(store_path), lambda: upkeep.prune(store_path)):
        with pytest.raises(StoreError, match=r"format 99.*upgrade"):
            action()
    assert run_sql(store_path, "SELECT count(*) FROM scans") == [(4,)]


def test_a_store_that_cannot_be_made_is_one_line(footage_folder, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="ZSVMR_CACHE"):
        Locator(model=ColourEncoder(), store=tmp_path / "file" / "store").index(footage_folder)


def test_the_store_is_private(footage_folder, store_path):
    locator = Locator(model=ColourEncoder())
    locator.index(footage_folder / "0.mp4")
    others = {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [store_path, *store_path.iterdir()]}
    assert others == {0} or os.name == "nt"
