"""Open a store that commit da2b651 wrote. format-1/make.py says how it was made."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.fakes import ColourEncoder
from tests.store.sql import run_sql
from zsvmr import Locator
from zsvmr.store import compact, files, upkeep
from zsvmr.store.catalogue import NAME
from zsvmr.store.stamps import Stamp


@pytest.fixture
def old(tmp_path):
    """The store and its videos, with each file recorded where it now lies."""
    shutil.unpack_archive(Path(__file__).with_name("format-1") / "store.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "store" / NAME)) as database, database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
        for (key,) in database.execute("SELECT path FROM files").fetchall():
            path = tmp_path / "videos" / Path(os.fsdecode(key)).name
            row = os.fsencode(path), str(Stamp.of(path)), str(path.stat().st_dev), key
            database.execute("UPDATE files SET path = ?, stamp = ?, device = ? WHERE path = ?", row)
    return tmp_path


def open_old(old):
    return Locator(model=ColourEncoder(), store=old / "store")


def test_vectors_are_kept_and_nothing_is_encoded_or_hashed_again(old, monkeypatch):
    monkeypatch.setattr(files, "digest", None)
    cut_then = {"share": 0.75, "later": 0.4, "block": 12, "floor": 0.001}
    monkeypatch.setattr("zsvmr.store.indexer.zoom_settings", lambda: cut_then)
    locator, times = open_old(old), np.array([9.5, 12.0])
    for name, expected in json.loads((old / "vectors.json").read_text()).items():
        video = next(each for each in locator.indexer.files.identify([old / "videos" / name], None) if each.is_default)
        indexer = locator.indexer
        scan = indexer.load_scans([video], 2, None).timeline(video)
        kept = [scan, *(indexer.looks(zoom=zoom).look(video, times) for zoom in (False, True))]
        assert scan.vectors == pytest.approx(np.array(expected[0]), abs=1 / 254)
        assert [each.vectors.tolist() for each in kept[1:]] == expected[1:]
    assert locator.encoder.frames_encoded == 0
    assert run_sql(old / "store", "PRAGMA user_version") == [(2,)]
    assert [pack.suffix for pack in (old / "store").glob("zsvmr-*")] == [".i8"]


def test_without_room_for_a_compact_pack_the_old_one_answers(old, monkeypatch):
    monkeypatch.setattr(compact, "MARGIN_BYTES", 1 << 60)
    locator, expected = open_old(old), json.loads((old / "vectors.json").read_text())["plain.mp4"][0]
    assert locator.timeline(old / "videos" / "plain.mp4").vectors.tolist() == expected
    assert locator.encoder.frames_encoded == 0
    assert locator.locate(old / "videos" / "two.mp4", "blue")[0].start == pytest.approx(4, abs=1)
    assert [pack.suffix for pack in (old / "store").glob("zsvmr-*")] == [".f32"]


def test_damage_to_an_old_pack_is_not_made_to_look_whole(old, caplog):
    [pack] = (old / "store").glob("*.f32")
    pack.write_bytes(pack.read_bytes()[::-1])
    assert open_old(old).locate(old / "videos" / "plain.mp4", "red")[0].start == pytest.approx(10, abs=1)
    assert "damaged" in caplog.text


def test_only_what_was_stored_wrongly_or_not_at_all_is_encoded(old):
    upkeep.prune(old / "store")
    locator = open_old(old)
    report = locator.index(old / "videos")
    assert ([path.name for path in report.unchanged], report.skipped, report.unreadable) == (["plain.mp4"], (), {})
    assert locator.locate(old / "videos" / "photo.mp4", "red")[0].start == pytest.approx(10, abs=1)
    assert locator.locate(old / "videos" / "two.mp4", "blue")[0].start == pytest.approx(4, abs=1)
    assert locator.timeline(old / "videos" / "broadcast.ts").times.tolist() == pytest.approx([1, 3])
    assert len(open_old(old).index(old / "videos").unchanged) == 5


def test_a_video_that_is_out_of_reach_still_answers(old):
    (old / "videos").rename(old / "away")
    locator = open_old(old)
    assert locator.locate(old / "videos" / "plain.mp4", "red")[0].start == pytest.approx(10, abs=1)
    assert locator.encoder.frames_encoded == 0
