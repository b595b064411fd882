"""Describe, prune and clear a store. Only zsvmr's own files are ever touched, and a full disk stops none of it."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from zsvmr.store.catalogue import NAME, Catalogue, DamagedCatalogue, Unwritable, packs_in
from zsvmr.store.compact import compact, listed_parts, remove_unused_packs
from zsvmr.store.files import path_key
from zsvmr.store.handover import forget_unheld
from zsvmr.store.packs import TIME_TYPE, Pack
from zsvmr.store.schema import FORMAT, tables
from zsvmr.store.stamps import DIGEST_LENGTH
from zsvmr.store.stocktake import Changes, take_stock

BLOCK_BYTES = 512
SLACK, SPARE_ROWS = 1.5, 256
"""A pack may have this many times the rows in use, and this many more, before `tidy` copies it."""


@dataclass(frozen=True)
class Summary:
    folder: str
    format: int
    bytes: int
    videos: int
    seconds: float
    vectors: dict[str, int]
    """How many there are of each precision."""


def describe(folder: Path) -> Summary:
    if not (folder / NAME).exists():
        return Summary(str(folder), FORMAT, 0, 0, 0.0, {})
    with closing(Catalogue(folder)) as catalogue:
        [(videos, seconds)] = catalogue.read(
            "SELECT count(*), total(duration) FROM (SELECT max(duration) AS duration FROM videos GROUP BY fingerprint)"
        )
        scanned = f"SELECT precision, sum(length(times)) / {TIME_TYPE.itemsize} FROM scans GROUP BY precision"
        looked = "SELECT precision, count(DISTINCT series || fingerprint || time) FROM looks GROUP BY precision"
        vectors = Counter(dict(catalogue.read(scanned))) + Counter(dict(catalogue.read(looked)))
    size = sum(map(_size_on_disk, [*packs_in(folder), folder / NAME]))
    return Summary(str(folder), FORMAT, size, videos, seconds, dict(vectors))


def prune(folder: Path, *, out_of_reach: bool = False) -> None:
    """Forget deleted and changed files, and with `out_of_reach` also those whose drive or folder is not there now."""
    if not (folder / NAME).exists():
        return
    with closing(Catalogue(folder)) as catalogue:
        changes = take_stock(catalogue, out_of_reach=out_of_reach)
        try:
            catalogue.check_writable()
            _prune(catalogue, changes)
        except Unwritable:
            if not os.access(folder / NAME, os.W_OK) or not os.access(folder, os.W_OK):
                raise
            with catalogue.without_journal():
                _prune(catalogue, changes)


def clear(folder: Path) -> None:
    """Forget every video, and the notes from which an interrupted `bench` would resume."""
    if (folder / NAME).exists():
        with closing(Catalogue(folder)) as catalogue:
            try:
                catalogue.check_writable()
                with catalogue.writing() as database:
                    for table in tables(database):
                        database.execute(f"DELETE FROM {table}")
                remove_unused_packs(catalogue)
                _shrink(catalogue)
            except (DamagedCatalogue, Unwritable):
                catalogue.discard()
    for notes in (folder / "bench").glob("[0-9a-f]" * 32 + ".jsonl"):
        notes.unlink()


def forget(catalogue: Catalogue, paths: Iterable[Path]) -> None:
    """Forget files that are known to be deleted. `tidy` gives back the space of their vectors."""
    with catalogue.writing() as database:
        sql = "DELETE FROM files WHERE path = ? RETURNING fingerprint"
        forget_unheld(
            database, [each for path in paths for (each,) in database.execute(sql, (path_key(path),)).fetchall()]
        )


def tidy(catalogue: Catalogue) -> None:
    """Compact each pack of which a good share is unused. The work is thus in proportion to what was added."""
    for series, name, width in catalogue.read("SELECT series, file, width FROM packs"):
        used = sum(part.length for *_, part in listed_parts(catalogue, series))
        if len(Pack(catalogue.folder / name, width).rows) > SLACK * used + SPARE_ROWS:
            compact(catalogue, series)
            remove_unused_packs(catalogue)
    catalogue.read("PRAGMA wal_checkpoint(PASSIVE)")


def _prune(catalogue: Catalogue, changes: Changes) -> None:
    remove_unused_packs(catalogue)
    with catalogue.writing() as database:
        database.executemany("DELETE FROM files WHERE path = ? AND stamp = ?", changes.gone)
        database.executemany("REPLACE INTO files VALUES (?, ?, ?, ?)", changes.found)
        kept = f"substr(fingerprint, 1, {DIGEST_LENGTH}) IN (SELECT fingerprint FROM files)"
        for table in {*tables(database, having="fingerprint")} - {"files"}:
            database.execute(f"DELETE FROM {table} WHERE NOT {kept}")
        database.execute("DELETE FROM packs WHERE series NOT IN (SELECT series FROM scans)")
        if changes.gone_folders and "folders" in tables(database):
            database.executemany("DELETE FROM folders WHERE path = ?", changes.gone_folders)
    for (series,) in catalogue.read("SELECT series FROM packs"):
        remove_unused_packs(catalogue)
        compact(catalogue, series)
    remove_unused_packs(catalogue)
    with suppress(Unwritable):  # The free pages are used again in any case.
        _shrink(catalogue)


def _shrink(catalogue: Catalogue) -> None:
    """Give the catalogue's free pages back."""
    try:
        catalogue.read("VACUUM")
    finally:
        catalogue.read("PRAGMA wal_checkpoint(TRUNCATE)")


def _size_on_disk(file: Path) -> int:
    """Less than its length where holes were made in it."""
    status = file.stat()
    return status.st_size if os.name == "nt" else min(status.st_size, status.st_blocks * BLOCK_BYTES)
