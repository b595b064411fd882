"""Give back the space of the rows in a pack that no video uses any more."""

import mmap
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zsvmr.notices import notify
from zsvmr.store.catalogue import Catalogue, Unwritable
from zsvmr.store.scans import ROW_TYPE, TIME_TYPE, append_rows, map_pack, new_pack_name

MARGIN_BYTES = 1 << 20
"""Room that a copy leaves for the catalogue's own writes."""


class _Rows(NamedTuple):
    rowid: int
    first: int
    length: int


def compact(catalogue: Catalogue, series: str) -> None:
    """Copy the rows in use to a new pack. The old one stays whole until the catalogue points away from it."""
    new = catalogue.folder / new_pack_name()
    try:
        with catalogue.writing() as database:
            packs = catalogue.read("SELECT file, width FROM packs WHERE series = ?", series)
            if not packs:
                return
            path, width = catalogue.folder / packs[0][0], packs[0][1]
            sql = f"SELECT rowid, first_row, length(times) / {TIME_TYPE.itemsize} FROM scans WHERE series = ?"
            parts = [_Rows(*row) for row in catalogue.read(f"{sql} ORDER BY fingerprint, part", series)]
            old, used, row_bytes = map_pack(path, width), sum(part.length for part in parts), width * ROW_TYPE.itemsize
            if used >= len(old):
                return
            if shutil.disk_usage(catalogue.folder).free < used * row_bytes + MARGIN_BYTES:
                _free_in_place(path, parts, row_bytes)
                return
            for part in parts:
                moved = append_rows(new, old[part.first : part.first + part.length])
                database.execute("UPDATE scans SET first_row = ? WHERE rowid = ?", (moved, part.rowid))
            with new.open("ab") as written:
                os.fsync(written.fileno())
            database.execute("UPDATE packs SET file = ? WHERE series = ?", (new.name, series))
    except Unwritable:
        new.unlink(missing_ok=True)
        _say_no_room(catalogue.folder)


def _free_in_place(path: Path, parts: list[_Rows], row_bytes: int) -> None:
    """Make holes of the pages between the rows in use. No row moves, so processes that have it mapped are safe."""
    if sys.platform == "linux":
        with suppress(OSError), path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as pack:
            used = sorted((part.first * row_bytes, (part.first + part.length) * row_bytes) for part in parts)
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
