"""Why a file is not where it was: it was deleted, its folder was removed, or its drive is unplugged."""

import os
from enum import Enum, auto
from functools import cache
from pathlib import Path


class Absence(Enum):
    DELETED = auto()
    FOLDER_GONE = auto()
    """It may have been renamed, and may come back."""
    UNPLUGGED = auto()


class Absences:
    """Looks at each folder once, so make a new one for each pass."""

    def __init__(self) -> None:
        self._look = cache(_look)

    def why(self, path: Path, device: str) -> Absence:
        """`device` is the drive that the missing file lay on."""
        for folder in path.parents:
            if found := self._look(folder):
                device_now, is_empty = found
                if folder == path.parent:
                    # A drive may get a new number each time that it is mounted, but a bare mount point is empty.
                    return Absence.UNPLUGGED if device_now != device and is_empty else Absence.DELETED
                return Absence.FOLDER_GONE if device_now == device else Absence.UNPLUGGED
        return Absence.UNPLUGGED


def _look(folder: Path) -> tuple[str, bool] | None:
    """A folder's drive, and whether it is empty."""
    try:
        with os.scandir(folder) as entries:
            return str(folder.stat().st_dev), next(entries, None) is None
    except OSError:
        return None
