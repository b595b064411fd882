"""Scanned vectors: rows of one append-only pack file for each series, listed part by part in the catalogue."""

import json
import math
import os
import sqlite3
import uuid
import zlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zsvmr.moments import Span, Timeline, Times, Vectors
from zsvmr.notices import notify
from zsvmr.store.catalogue import Catalogue, Unwritable
from zsvmr.store.files import Video, first_copies

PART_SECONDS = 120.0
"""A video is scanned and saved in parts of this length, so a crash loses little."""
ROW_TYPE, TIME_TYPE = np.dtype("<f4"), np.dtype("<f8")

_OF_VIDEOS = "series = ? AND fingerprint IN (SELECT value FROM json_each(?))"


class Part(NamedTuple):
    first_row: int
    times: Times

    @property
    def rows(self) -> slice:
        return slice(self.first_row, self.first_row + len(self.times))


class LoadedScans(NamedTuple):
    """A pack, memory-mapped, and by fingerprint the parts of each video that is whole in it."""

    pack: Vectors
    parts: dict[str, list[Part]]

    def timeline(self, video: Video) -> Timeline:
        parts = self.parts[video.fingerprint]
        vectors = np.concatenate([self.pack[part.rows] for part in parts])
        return Timeline(np.concatenate([part.times for part in parts]), vectors, Span(0.0, video.duration))


def part_count(video: Video) -> int:
    return max(1, math.ceil(video.duration / PART_SECONDS))


def new_pack_name() -> str:
    return f"zsvmr-{uuid.uuid4().hex}.f32"


def map_pack(path: Path, width: int) -> Vectors:
    rows = path.stat().st_size // (width * ROW_TYPE.itemsize) if path.exists() else 0
    return np.asarray(np.memmap(path, ROW_TYPE, "r", shape=(rows, width))) if rows else np.empty((0, width), ROW_TYPE)


def append_rows(path: Path, vectors: Vectors) -> int:
    """Write rows after the last whole one, and return the number of the first. Hold the catalogue's write lock."""
    row_bytes = vectors.shape[1] * ROW_TYPE.itemsize
    with open(os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "r+b") as file:
        first_row = file.seek(0, os.SEEK_END) // row_bytes
        file.seek(first_row * row_bytes)
        file.write(vectors.astype(ROW_TYPE).tobytes())
    return int(first_row)


def checksum(times: bytes, vectors: Vectors) -> int:
    return zlib.crc32(np.ascontiguousarray(vectors, ROW_TYPE).data if len(vectors) else b"", zlib.crc32(times))


class Scans:
    """The scans of one series: one model, reader and way of sampling."""

    def __init__(self, catalogue: Catalogue, series: str) -> None:
        self.catalogue, self.series = catalogue, series

    def missing(self, videos: Sequence[Video]) -> dict[Video, list[int]]:
        """The parts still to be encoded, for one copy of each video that lacks any."""
        saved = defaultdict(set)
        for fingerprint, part in self.catalogue.read(
            f"SELECT fingerprint, part FROM scans WHERE {_OF_VIDEOS}", *self._of(videos)
        ):
            saved[fingerprint].add(part)
        return {
            video: [part for part in range(part_count(video)) if part not in saved[video.fingerprint]]
            for video in first_copies(videos)
            if len(saved[video.fingerprint]) < part_count(video)
        }

    def save(self, video: Video, part: int, times: Times, vectors: Vectors, precision: str) -> None:
        """Keep a part, unless another process got there first. Its rows are written before it is listed."""
        key, clock = (self.series, video.fingerprint, part), times.astype(TIME_TYPE).tobytes()
        with self.catalogue.writing() as database:
            if database.execute(
                "SELECT 1 FROM scans WHERE series = ? AND fingerprint = ? AND part = ?", key
            ).fetchone():
                return
            first_row = 0
            if len(times):
                pack = (self.series, new_pack_name(), vectors.shape[1])
                database.execute("INSERT OR IGNORE INTO packs VALUES (?, ?, ?)", pack)
                first_row = append_rows(self._pack(database)[0], vectors)
            row = (*key, first_row, clock, checksum(clock, vectors), precision)
            database.execute("INSERT INTO scans VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def load(self, videos: Sequence[Video]) -> LoadedScans:
        """Map the pack and check these videos' parts. A damaged part is struck out, so that it counts as missing."""
        return self.catalogue.mending(lambda: self._load(videos))

    def _load(self, videos: Sequence[Video]) -> LoadedScans:
        with self.catalogue.using() as database, database:
            database.execute("BEGIN")
            pack = map_pack(*self._pack(database))
            sql = (
                "SELECT fingerprint, rowid, CAST(coalesce(first_row, 0) AS INTEGER), "
                f"CAST(coalesce(times, '') AS BLOB), checksum FROM scans WHERE {_OF_VIDEOS} ORDER BY part"
            )
            rows = database.execute(sql, self._of(videos)).fetchall()
        parts, damaged = defaultdict(list), []
        for fingerprint, rowid, first_row, clock, expected in rows:
            part = Part(first_row, np.frombuffer(clock, TIME_TYPE, len(clock) // TIME_TYPE.itemsize))
            if checksum(clock, pack[part.rows]) == expected:
                parts[fingerprint].append(part)
            else:
                damaged.append((rowid, expected, first_row))
        if damaged:
            notify("store", "some vectors were damaged, and will be encoded again", self.catalogue.folder)
            with suppress(Unwritable), self.catalogue.writing() as database:
                sql = "DELETE FROM scans WHERE rowid = ? AND checksum IS ? AND CAST(coalesce(first_row, 0) AS INT) = ?"
                database.executemany(sql, damaged)
        whole = (video.fingerprint for video in videos if len(parts[video.fingerprint]) == part_count(video))
        return LoadedScans(pack, {fingerprint: parts[fingerprint] for fingerprint in whole})

    def _of(self, videos: Sequence[Video]) -> tuple[str, str]:
        return self.series, json.dumps([video.fingerprint for video in videos])

    def _pack(self, database: sqlite3.Connection) -> tuple[Path, int]:
        row = database.execute("SELECT file, width FROM packs WHERE series = ?", (self.series,)).fetchone()
        name, width = row or (new_pack_name(), 1)
        return self.catalogue.folder / name, width
