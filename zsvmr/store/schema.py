"""The catalogue's tables, and the steps that bring an older store up to date. docs/store.md describes the format."""

import json
import sqlite3
from collections.abc import Callable

FORMAT = 2

OBJECTS = {
    "files": "TABLE files (path BLOB PRIMARY KEY, stamp TEXT, device TEXT, fingerprint TEXT) WITHOUT ROWID",
    "folders": "TABLE folders (path BLOB PRIMARY KEY) WITHOUT ROWID",
    "videos": """TABLE videos (fingerprint TEXT, reader TEXT, duration REAL, unreadable TEXT,
        PRIMARY KEY (fingerprint, reader)) WITHOUT ROWID""",
    "tracks": """TABLE tracks (fingerprint TEXT, reader TEXT, track INTEGER, refusal TEXT,
        PRIMARY KEY (fingerprint, reader)) WITHOUT ROWID""",
    "details": "TABLE details (fingerprint TEXT PRIMARY KEY, details TEXT, seal TEXT, growing INTEGER) WITHOUT ROWID",
    "files_by_content": "INDEX files_by_content ON files (fingerprint)",
    "activity": """TABLE activity (series TEXT, fingerprint TEXT, start REAL, end REAL, samples BLOB,
        PRIMARY KEY (series, fingerprint, start))""",
    "watched": "TABLE watched (watch TEXT, path BLOB, progress TEXT, PRIMARY KEY (watch, path)) WITHOUT ROWID",
    "packs": "TABLE packs (series TEXT PRIMARY KEY, file TEXT, width INTEGER)",
    "scans": """TABLE scans (series TEXT, fingerprint TEXT, part INTEGER, first_row INTEGER, times BLOB,
        checksum INTEGER, precision TEXT, PRIMARY KEY (series, fingerprint, part))""",
    "looks": """TABLE looks (series TEXT, fingerprint TEXT, asked TEXT, time REAL, vector BLOB,
        checksum INTEGER, precision TEXT, PRIMARY KEY (series, fingerprint, asked))""",
    "cuts": "TABLE cuts (fingerprint TEXT, asked TEXT, cuts TEXT, PRIMARY KEY (fingerprint, asked)) WITHOUT ROWID",
    "looks_by_time": "INDEX looks_by_time ON looks (series, fingerprint, time)",
    "heard": """TABLE heard (series TEXT, fingerprint TEXT, part INTEGER, words BLOB, checksum INTEGER,
        PRIMARY KEY (series, fingerprint, part))""",
    "transcripts": """TABLE transcripts (series TEXT, fingerprint TEXT, place BLOB, stamps TEXT, checksum INTEGER,
        rows BLOB, terms BLOB, words BLOB, problems BLOB, PRIMARY KEY (series, fingerprint, place))""",
}
"""A table added here needs no new format: it is made in any store that lacks it.

`cache clear` empties it, and if it has a `fingerprint` column, `cache prune` removes the rows of forgotten videos.
"""


def _key_closer_views(database: sqlite3.Connection) -> None:
    """Format 1 left out of a closer view's series the settings that it was cut with. These are those settings."""
    settings = {"share": 0.75, "later": 0.4, "block": 12, "floor": 0.001}
    for (series,) in database.execute("SELECT DISTINCT series FROM looks").fetchall():
        if (named := json.loads(series)).get("zoom") is True:
            database.execute(
                "UPDATE looks SET series = ? WHERE series = ?", (json.dumps(named | {"zoom": settings}), series)
            )


MIGRATIONS: dict[int, Callable[[sqlite3.Connection], None]] = {1: _key_closer_views}
"""By format, the step to the next. What needs the videos themselves waits until each is met: see `store.recheck`."""


def format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def bring_up_to_date(database: sqlite3.Connection) -> None:
    """Make what is missing and migrate the rest, in one transaction. A store that is current is not written to."""
    if format_of(database) == FORMAT and not _lacking(database):
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        for name in _lacking(database):
            database.execute(f"CREATE {OBJECTS[name]}")
        found = format_of(database)
        for older in range(found or FORMAT, FORMAT):
            MIGRATIONS[older](database)
        database.execute(f"PRAGMA user_version = {max(found, FORMAT)}")


def tables(database: sqlite3.Connection, *, having: str = "%") -> list[str]:
    """The tables that the store really holds, or those of them with the column `having`."""
    sql = (
        "SELECT DISTINCT own.name FROM sqlite_master AS own, pragma_table_info(own.name) AS field "
        "WHERE own.type = 'table' AND field.name LIKE ?"
    )
    return [name for (name,) in database.execute(sql, (having,)).fetchall()]


def _lacking(database: sqlite3.Connection) -> list[str]:
    present = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    return [name for name in OBJECTS if name not in present]
