"""Write a file or folder so that it is either whole or absent."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT_PREFIX = ".zsvmr-draft-"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a draft path of the same name, and move what was written there onto `target` on success.

    Drafts that a killed process left beside `target` are removed.
    """
    target.parent.stat()  # Taking a lock would make a missing folder.
    _remove_abandoned(target.parent)
    folder = target.parent / f"{DRAFT_PREFIX}{secrets.token_hex(6)}"
    with _claiming(folder):
        # Not `mkdtemp`: on Windows its folder is for the owner alone, and so stays whatever is moved out of it.
        folder.mkdir()
        try:
            yield (draft := folder / target.name)
            for file in [draft] if draft.is_file() else filter(Path.is_file, draft.rglob("*")):
                with file.open("r+b") as written:
                    os.fsync(written.fileno())
            draft.replace(target)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    for folder in filter(os.path.isdir, list(parent.glob(f"{DRAFT_PREFIX}*"))):
        with _claiming(folder) as is_abandoned:
            if is_abandoned:
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _claiming(folder: Path) -> Iterator[bool]:
    """Try for a draft folder's lock, which ends with its holder. Without locks, drafts are written but not removed."""
    from filelock import FileLock

    lock = FileLock(file := folder.with_suffix(".lock"), blocking=False)
    with suppress(OSError, NotImplementedError):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()
        if not os.path.exists(folder):
            with suppress(OSError):
                file.unlink()
