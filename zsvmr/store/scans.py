"""Scanned vectors: rows of one append-only pack file for each series, listed part by part in the catalogue."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from zsvmr.moments import ALL_TIME, Span, Timeline, Times, Vectors
from zsvmr.notices import notify
from zsvmr.store.catalogue import Catalogue, Unwritable
from zsvmr.store.compact import convert
from zsvmr.store.files import Video, first_copies
from zsvmr.store.packs import PART_COLUMNS, Pack, Part, append_rows, as_rows, checksum, new_pack_name

PART_SECONDS = 120.0
"""A video is scanned and saved in parts of this length, so a crash loses little."""
SLICE_SECONDS = 6.0
"""A part of which only some is wanted, or is there yet, is saved in slices. They are numbered -1, -2 and so on."""
MARGIN = 2.0
"""A stretch is scanned with this many seconds more at each end, for the frames whose cells reach into it."""

Wanted = Mapping[str, Span]
"""By fingerprint, the stretch of a video that is needed, where that is not all of it."""
WHOLE: Wanted = {}

_OF_VIDEOS = "series = ? AND fingerprint IN (SELECT value FROM json_each(?))"


class LoadedScans(NamedTuple):
    """A pack, memory-mapped, and by fingerprint the parts of each video that has all that is wanted of it."""

    pack: Pack
    parts: dict[str, list[Part]]

    def timeline(self, video: Video) -> Timeline:
        return Timeline(*self.pack.frames(self.parts[video.fingerprint]), Span(0.0, video.duration))


def part_count(video: Video) -> int:
    return max(1, math.ceil(video.duration / PART_SECONDS))


def span_of(part: int) -> Span:
    """The seconds of a part or a slice."""
    number, length = (part, PART_SECONDS) if part >= 0 else (-1 - part, SLICE_SECONDS)
    return Span(number * length, (number + 1) * length)


def needed(video: Video, saved: Container[int], wanted: Span = ALL_TIME) -> list[int]:
    """The parts and slices that make up the stretch, in order, using those that are `saved` wherever it can."""
    start, end = max(0.0, wanted.start - MARGIN), min(video.duration, wanted.end + MARGIN)
    if start >= end and wanted != ALL_TIME:
        return []
    numbers = []
    for part in range(int(start // PART_SECONDS), max(1, math.ceil(end / PART_SECONDS))):
        if part in saved:
            numbers.append(part)
            continue
        span = span_of(part)
        every = _slices(Span(span.start, min(span.end, video.duration)))
        some = _slices(Span(max(span.start, start), min(span.end, end)))
        numbers += [part] if some == every and not any(each in saved for each in some) else some
    return numbers


def _slices(span: Span) -> range:
    return range(-1 - int(span.start // SLICE_SECONDS), -1 - math.ceil(span.end / SLICE_SECONDS), -1)


class Scans:
    """The scans of one series: one model, reader and way of sampling."""

    def __init__(self, catalogue: Catalogue, series: str) -> None:
        self.catalogue, self.series = catalogue, series

    def missing(self, videos: Sequence[Video], wanted: Wanted = WHOLE) -> dict[Video, list[int]]:
        """The parts still to be encoded, for one copy of each video that lacks any."""
        saved = defaultdict(set)
        for fingerprint, part in self.catalogue.read(
            f"SELECT fingerprint, part FROM scans WHERE {_OF_VIDEOS}", *self._of(videos)
        ):
            saved[fingerprint].add(part)
        lacking = {}
        for video in first_copies(videos):
            have = saved[video.fingerprint]
            lacking[video] = [n for n in needed(video, have, wanted.get(video.fingerprint, ALL_TIME)) if n not in have]
        return {video: parts for video, parts in lacking.items() if parts}

    def save(self, video: Video, part: int, times: Times, vectors: Vectors, precision: str) -> None:
        """Keep a part, unless another process got there first. Its rows are written before it is listed."""
        key = self.series, video.fingerprint, part
        with self.catalogue.writing() as database:
            if database.execute(
                "SELECT 1 FROM scans WHERE series = ? AND fingerprint = ? AND part = ?", key
            ).fetchone():
                return
            first_row, clock, rows = 0, b"", vectors
            if len(times):
                pack = (self.series, new_pack_name(), vectors.shape[1])
                database.execute("INSERT OR IGNORE INTO packs VALUES (?, ?, ?)", pack)
                path, _ = self._pack(database)
                clock, rows = as_rows(times, vectors, path)
                first_row = append_rows(path, rows)
            row = (*key, first_row, clock, checksum(clock, rows), precision)
            database.execute("INSERT INTO scans VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def copy_start(self, database: sqlite3.Connection, old: str, new: str, until: float) -> None:
        """List under `new` the rows that `old` has before `until`. A part that runs past it gives its first slices."""
        sql = "SELECT part, first_row, times, checksum, precision FROM scans WHERE series = ? AND fingerprint = ?"
        rows, pack = [], Pack(*self._pack(database))
        for number, first_row, clock, expected, precision in database.execute(sql, (self.series, old)).fetchall():
            part, span = Part.of(first_row, clock), span_of(number)
            if span.end <= until:
                rows.append((number, first_row, clock, expected, precision))
            elif number >= 0 and pack.checksum(part) == expected:
                for each in (each for each in _slices(span) if span_of(each).end <= until):
                    piece = part.between(span_of(each).start, span_of(each).end)
                    rows.append((each, piece.first_row, piece.clock, pack.checksum(piece), precision))
        database.executemany(
            "INSERT OR IGNORE INTO scans VALUES (?, ?, ?, ?, ?, ?, ?)", [(self.series, new, *row) for row in rows]
        )

    def load(self, videos: Sequence[Video], wanted: Wanted = WHOLE) -> LoadedScans:
        """Map the pack and check the parts wanted. A damaged part is struck out, so that it counts as missing."""
        return self.catalogue.mending(lambda: self._load(videos, wanted))

    def _load(self, videos: Sequence[Video], wanted: Wanted) -> LoadedScans:
        convert(self.catalogue, self.series)
        with self.catalogue.using() as database, database:
            database.execute("BEGIN")
            pack = Pack(*self._pack(database))
            sql = f"SELECT fingerprint, part, rowid, {PART_COLUMNS}, checksum FROM scans WHERE {_OF_VIDEOS}"
            saved = defaultdict[str, dict[int, Any]](dict)
            for fingerprint, number, *row in database.execute(sql, self._of(videos)):
                saved[fingerprint][number] = row
        whole, damaged = {}, []
        for video in first_copies(videos):
            rows, parts = saved[video.fingerprint], []
            numbers = needed(video, rows, wanted.get(video.fingerprint, ALL_TIME))
            for rowid, first_row, clock, expected in (rows[number] for number in numbers if number in rows):
                if pack.checksum(part := Part.of(first_row, clock)) == expected:
                    parts.append(part)
                else:
                    damaged.append((rowid, expected, first_row))
            if len(parts) == len(numbers):
                whole[video.fingerprint] = parts
        if damaged:
            notify("store", "some vectors were damaged, and will be encoded again", self.catalogue.folder)
            with suppress(Unwritable), self.catalogue.writing() as database:
                sql = "DELETE FROM scans WHERE rowid = ? AND checksum IS ? AND CAST(coalesce(first_row, 0) AS INT) = ?"
                database.executemany(sql, damaged)
        return LoadedScans(pack, whole)

    def _of(self, videos: Sequence[Video]) -> tuple[str, str]:
        return self.series, json.dumps([video.fingerprint for video in videos])

    def _pack(self, database: sqlite3.Connection) -> tuple[Path, int]:
        row = database.execute("SELECT file, width FROM packs WHERE series = ?", (self.series,)).fetchone()
        name, width = row or (new_pack_name(), 1)
        return self.catalogue.folder / name, width
