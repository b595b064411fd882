"""Pass what the store holds of a file's start on to the longer file, and forget contents that no file has any more."""

import sqlite3
from collections.abc import Iterable

from zsvmr.store.catalogue import Catalogue
from zsvmr.store.scans import Scans
from zsvmr.store.schema import tables

KEYED_BY_SERIES = ("scans", "looks", "activity", "heard", "transcripts")


def hand_over(catalogue: Catalogue, database: sqlite3.Connection, old: str, new: str, until: float) -> None:
    """Give the fingerprint `new` what `old` has before the second `until`. `database` is in a transaction."""
    from zsvmr.speech.transcriber import count_parts  # PyAV would slow `zsvmr cache`.

    for series in _series(database, "scans"):
        Scans(catalogue, series).copy_start(database, old, new, until)
    for series in _series(database, "looks"):
        database.execute(
            "INSERT OR IGNORE INTO looks SELECT series, ?, asked, time, vector, checksum, precision FROM looks "
            "WHERE series = ? AND fingerprint = ? AND time < ? AND asked NOT LIKE '[%'",
            (new, series, old, until),
        )
    for series in _series(database, "heard"):
        database.execute(
            "INSERT OR IGNORE INTO heard SELECT series, ?, part, words, checksum FROM heard "
            "WHERE series = ? AND fingerprint = ? AND part < ?",
            (new, series, old, count_parts(until) - 1),
        )
    for series in _series(database, "activity"):
        database.execute(
            "INSERT OR IGNORE INTO activity SELECT series, ?, start, min(end, ?), samples FROM activity "
            "WHERE series = ? AND fingerprint = ? AND start < ?",
            (new, until, series, old, until),
        )


def forget_unheld(database: sqlite3.Connection, fingerprints: Iterable[str]) -> None:
    """Remove the rows of those contents that no path leads to. Their vectors stay in the packs until compaction."""
    sql = "SELECT 1 FROM files WHERE fingerprint = ?"
    unheld = [(each, f"{each}~") for each in {*fingerprints} if not database.execute(sql, (each,)).fetchone()]
    for table in {*tables(database, having="fingerprint")} - {"files"} if unheld else ():
        ours = f"DELETE FROM {table} WHERE fingerprint BETWEEN ? AND ?"
        if table in KEYED_BY_SERIES:
            for series in _series(database, table):
                database.executemany(f"{ours} AND series = ?", [(*pair, series) for pair in unheld])
        else:
            database.executemany(ours, unheld)


def _series(database: sqlite3.Connection, table: str) -> list[str]:
    """By hopping along the index. DISTINCT would read every row."""
    found = [""]
    while series := database.execute(f"SELECT min(series) FROM {table} WHERE series > ?", found[-1:]).fetchone()[0]:
        found.append(series)
    return found[1:]
