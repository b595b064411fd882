"""Which files `--exclude` leaves out."""

import glob
import os
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from zsvmr.notices import notify
from zsvmr.video.find import OnError

if TYPE_CHECKING:
    from zsvmr.store.files import Video


def anchored(pattern: str) -> str:
    """The pattern, made to mean the same in any working folder."""
    pattern = pattern.replace(os.sep, "/")
    return _absolute(Path(pattern)).as_posix() if pattern.startswith(("./", "../")) else pattern


def is_excluded(path: Path, patterns: Sequence[str]) -> bool:
    """A pattern matches the file's name, or, with a slash or with no wildcard, any run of whole names in its path."""
    return any(_matches(_absolute(path), pattern) for pattern in patterns)


def _absolute(path: Path) -> Path:
    """Links are not followed: a pattern is about the names that the user sees."""
    return Path(os.path.normpath(path.absolute()))


def _matches(path: Path, pattern: str) -> bool:
    if "/" not in pattern:
        return pattern in path.parts or fnmatch(path.name, pattern)
    whole, inner = f"/{path.as_posix().lstrip('/')}/", pattern.strip("/")
    start, rest = "/" if Path(pattern).is_absolute() else "*/", "?*" if pattern.endswith("/") else "*"
    return any(fnmatch(whole, f"{start}{each}/{rest}") for each in (inner, glob.escape(inner)))


def not_excluded(
    identify: Callable[[OnError], list["Video"]], patterns: Sequence[str], on_error: OnError
) -> list["Video"]:
    """The videos that `identify` gives. A bad file that is excluded is no error."""
    found = identify(lambda error: None if is_excluded(error.path, patterns) else on_error(error))
    kept = [video for video in found if not is_excluded(video.path, patterns)]
    if found and not kept:
        notify("results", "exclude leaves no video to search")
    return kept
