"""The SQLite database that says what the store holds."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from zsvmr.errors import StoreError
from zsvmr.notices import notify
from zsvmr.store.packs import ROW_TYPES
from zsvmr.store.schema import FORMAT, bring_up_to_date, format_of

Result = TypeVar("Result")

NAME = "zsvmr.sqlite"
PATIENCE = 120.0
"""Seconds to wait for another process's write."""
_CANNOT_WRITE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class DamagedCatalogue(StoreError):
    """SQLite cannot make sense of the file."""


class Unwritable(StoreError):
    """The store is read-only, or its disk is full."""


def packs_in(folder: Path) -> list[Path]:
    return [pack for suffix in ROW_TYPES for pack in folder.glob(f"zsvmr-{'[0-9a-f]' * 32}{suffix}")]


class Catalogue:
    """One connection, opened on first use, that threads take turns on. Any number of processes may share the file.

    A catalogue that cannot be written is copied into memory, so that it still answers. What is added is then not kept.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._database: sqlite3.Connection | None = None
        self._obstacle: str | None = None

    def read(self, sql: str, *values: Any) -> Sequence[Any]:
        with self.using() as database:
            return database.execute(sql, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that no other writer runs beside. It also guards the pack files."""
        with self.using() as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    @contextmanager
    def using(self) -> Iterator[sqlite3.Connection]:
        """The connection, with any failure of the disk or the database turned into one line."""
        with self._explaining(), self._lock:
            yield self._database or self._open()

    def check_writable(self) -> None:
        """Raise `Unwritable` unless what is written from now on is kept."""
        with self._lock:
            if self._obstacle:
                with suppress(OSError, sqlite3.Error):
                    self._adopt(self._connect(), None)
            with self.using():
                if self._obstacle:
                    raise Unwritable(self._cannot_use(self._obstacle))

    def mending(self, work: Callable[[], Result]) -> Result:
        """Do `work`. If it meets damage to the database, start the store afresh and do it again."""
        try:
            return work()
        except DamagedCatalogue:
            with self._explaining():
                self._start_afresh()
            return work()

    @contextmanager
    def without_journal(self) -> Iterator[None]:
        """Work on the file in place, which needs no free space, and shuts other processes out. It is not migrated."""
        with self._explaining(), self._lock:
            self.close()
            with closing(self._plain_connection()) as database:
                database.execute("PRAGMA locking_mode = EXCLUSIVE")
                self._check_format(database)
                database.execute("PRAGMA journal_mode = MEMORY")
                database.execute("PRAGMA secure_delete = ON")
                self._database = database
                try:
                    yield
                finally:
                    self._database = None
                    _start_logging_ahead(database)

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = self._obstacle = None

    def discard(self) -> None:
        """Remove the database and its packs. That needs no free space."""
        with self._explaining(), self._lock:
            self.close()
            for ending in ("", "-wal", "-shm"):
                (self.folder / f"{NAME}{ending}").unlink(missing_ok=True)
            self.remove_packs(keep=set())

    def remove_packs(self, *, keep: set[str]) -> None:
        for pack in packs_in(self.folder):
            if pack.name not in keep:
                with suppress(PermissionError):  # Windows, while another process has it mapped.
                    pack.unlink(missing_ok=True)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            if _is_damage(error):
                raise DamagedCatalogue(f"{self.folder / NAME} is damaged; `zsvmr cache clear` starts afresh") from error
            raise (Unwritable if _cannot_write(error) else StoreError)(self._cannot_use(_reason(error))) from error

    def _cannot_use(self, reason: str) -> str:
        return f"cannot use the store at {self.folder}: {reason}; ZSVMR_CACHE moves it"

    def _start_afresh(self) -> None:
        self.discard()
        notify("store", "was damaged, so videos will be encoded again", self.folder / NAME)

    def _open(self) -> sqlite3.Connection:
        try:
            return self._adopt(self._connect(), None)
        except (OSError, sqlite3.DatabaseError) as error:
            if _cannot_write(error) and os.path.exists(self.folder / NAME):
                return self._adopt(self._copy_into_memory(), _reason(error))
            if not _is_damage(error):
                raise
        self._start_afresh()
        return self._adopt(self._connect(), None)

    def _adopt(self, database: sqlite3.Connection, obstacle: str | None) -> sqlite3.Connection:
        self.close()
        weakref.finalize(self, database.close)
        self._database, self._obstacle = database, obstacle
        return database

    def _connect(self) -> sqlite3.Connection:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.folder / NAME
        if not path.exists():  # Closing a file that another connection holds would drop its locks.
            os.close(os.open(path, os.O_CREAT, 0o600))
        if not (os.access(path, os.W_OK) and os.access(self.folder, os.W_OK)):
            raise PermissionError("it is read-only")
        with ExitStack() as on_failure:
            database = on_failure.enter_context(closing(self._plain_connection()))
            self._check_format(database)
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("PRAGMA secure_delete = ON")
            _start_logging_ahead(database)
            bring_up_to_date(database)
            on_failure.pop_all()
        return database

    def _plain_connection(self) -> sqlite3.Connection:
        return sqlite3.connect(self.folder / NAME, timeout=PATIENCE, isolation_level=None, check_same_thread=False)

    def _copy_into_memory(self) -> sqlite3.Connection:
        """Reading a write-ahead log takes a shared file. Where that cannot be made, the main file is read alone."""
        copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)

        def fill(manner: str) -> None:
            with closing(sqlite3.connect(f"{(self.folder / NAME).absolute().as_uri()}?{manner}", uri=True)) as source:
                self._check_format(source)
                source.backup(copy)

        try:
            fill("mode=ro")
        except sqlite3.OperationalError:
            fill("immutable=1")
        bring_up_to_date(copy)
        return copy

    def _check_format(self, database: sqlite3.Connection) -> None:
        if (found := format_of(database)) > FORMAT:
            raise StoreError(
                f"the store at {self.folder} has format {found}, and this zsvmr reads up to {FORMAT}: "
                "upgrade zsvmr, or set ZSVMR_CACHE to another folder"
            )


def _start_logging_ahead(database: sqlite3.Connection) -> None:
    """Switch to WAL. If another process is doing the same, SQLite fails at once and does not wait."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_damage(error: Exception) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _cannot_write(error: Exception) -> bool:
    return isinstance(error, OSError) or _code(error) in _CANNOT_WRITE


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)
