"""Rewrite a pack: without the rows that no video uses any more, and at one byte a component if it had four."""

import mmap
import os
import shutil
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path

from zsvmr.notices import notify
from zsvmr.store.catalogue import Catalogue, Unwritable
from zsvmr.store.packs import PART_COLUMNS, Pack, Part, append_rows, as_rows, checksum, compact_row_bytes, new_pack_name

MARGIN_BYTES = 1 << 20
"""Room that a copy leaves for the catalogue's own writes."""


def compact(catalogue: Catalogue, series: str) -> None:
    """Copy the rows in use to a new pack. The old one stays whole until the catalogue points away from it."""
    try:
        _copy(catalogue, series, or_in_place=True)
    except Unwritable:
        _say_no_room(catalogue.folder)


def convert(catalogue: Catalogue, series: str) -> None:
    """Replace a pack of format 1 by a compact one. While the store is read-only or has no room, it is used as it is."""
    if catalogue.read("SELECT 1 FROM packs WHERE series = ? AND file LIKE '%.f32'", series):
        with suppress(Unwritable):
            catalogue.check_writable()
            _copy(catalogue, series, or_in_place=False)
            remove_unused_packs(catalogue)


def remove_unused_packs(catalogue: Catalogue) -> None:
    with catalogue.writing():
        catalogue.remove_packs(keep={name for (name,) in catalogue.read("SELECT file FROM packs")})


def listed_parts(catalogue: Catalogue, series: str) -> list[tuple[int, int, Part]]:
    """Each with its rowid and its checksum."""
    sql = f"SELECT rowid, checksum, {PART_COLUMNS} FROM scans WHERE series = ? ORDER BY fingerprint, part"
    return [(rowid, expected, Part.of(*part)) for rowid, expected, *part in catalogue.read(sql, series)]


def _copy(catalogue: Catalogue, series: str, *, or_in_place: bool) -> None:
    new = catalogue.folder / new_pack_name()
    try:
        with catalogue.writing() as database:
            for name, width in catalogue.read("SELECT file, width FROM packs WHERE series = ?", series):
                old, listed = Pack(catalogue.folder / name, width), listed_parts(catalogue, series)
                used = sum(part.length for *_, part in listed)
                if old.is_compact and used >= len(old.rows):
                    return
                if shutil.disk_usage(catalogue.folder).free < used * compact_row_bytes(width) + MARGIN_BYTES:
                    if or_in_place and used < len(old.rows):
                        _free_in_place(old.path, [part for *_, part in listed], old.row_bytes)
                    return
                _move(database, listed, old, new)
                database.execute("UPDATE packs SET file = ? WHERE series = ?", (new.name, series))
    except Unwritable:
        new.unlink(missing_ok=True)
        raise


def _move(database: sqlite3.Connection, listed: list[tuple[int, int, Part]], old: Pack, new: Path) -> None:
    """A damaged part is left without a checksum, so that it is still found to be damaged."""
    for rowid, expected, part in listed:
        if old.checksum(part) != expected:
            database.execute("UPDATE scans SET checksum = NULL WHERE rowid = ?", (rowid,))
        elif part.length:
            clock, rows = (part.clock, old.rows[part.rows]) if old.is_compact else as_rows(*old.frames([part]), new)
            moved = append_rows(new, rows), clock, checksum(clock, rows), rowid
            database.execute("UPDATE scans SET first_row = ?, times = ?, checksum = ? WHERE rowid = ?", moved)
    with open(os.open(new, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as written:
        os.fsync(written.fileno())


def _free_in_place(path: Path, parts: list[Part], row_bytes: int) -> None:
    """Make holes of the pages between the rows in use. No row moves, so processes that have it mapped are safe."""
    if sys.platform == "linux":
        with suppress(OSError), path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as pack:
            used = sorted((part.first_row * row_bytes, part.rows.stop * row_bytes) for part in parts)
            reached = 0
            for start, end in [*used, (len(pack), len(pack))]:
                first_page, last_page = -(-reached // mmap.PAGESIZE), min(start, len(pack)) // mmap.PAGESIZE
                if first_page < last_page:
                    pack.madvise(mmap.MADV_REMOVE, first_page * mmap.PAGESIZE, (last_page - first_page) * mmap.PAGESIZE)
                reached = max(reached, end)
            return
    _say_no_room(path.parent)


def _say_no_room(folder: Path) -> None:
    notify("store", "the disk is too full to copy the vectors that stay; prune again once there is room", folder)
