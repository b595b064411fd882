"""Turn the files and folders that a user names into a list of videos."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from pathlib import Path

from zsvmr.errors import VideoError

EXTENSIONS = frozenset(
    {"264", "265", "3g2", "3gp", "asf", "avi", "dav", "divx", "dv", "f4v", "flv", "gif", "h264", "h265", "hevc", "m2t"}
    | {"m2ts", "m2v", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "mxf", "ogv", "qt", "rm", "rmvb", "ts", "vob"}
    | {"webm", "wmv", "wtv", "y4m"}
)
SYSTEM_NAMES = frozenset(
    {"$recycle.bin", "recycler", "system volume information", "lost+found", "__macosx", "@eadir", "#recycle"}
)

OnError = Callable[[VideoError], None]
Identity = tuple[int, int] | str


def find_videos(paths: Iterable[Path | str], on_error: OnError) -> list[Path]:
    """List each real file once, in the form given: named files whatever they are called, and the videos in folders.

    A missing or unreadable path, or a folder with no video in it, goes to `on_error`.
    """
    found: dict[Identity, Path] = {}
    for path in map(Path, paths):
        try:
            status = path.stat()
        except (OSError, ValueError) as error:
            on_error(_failure(path, error))
            continue
        files = list(_walk(path, on_error)) if stat.S_ISDIR(status.st_mode) else [(_identity(path, status), path)]
        if not files and os.access(path, os.R_OK):
            on_error(VideoError(path, "no video in this folder"))
        for identity, file in files:
            found.setdefault(identity, file)
    return list(found.values())


def _walk(top: Path, on_error: OnError) -> Iterator[tuple[Identity, Path]]:
    """Each folder's files by name, then its subfolders. Links to folders come last, so that real paths win."""
    visited: set[Identity] = set()
    folders, links = [top], list[Path]()
    while folders or links:
        folder = folders.pop() if folders else links.pop(0)
        try:
            if (identity := _identity(folder, folder.stat())) in visited:
                continue
            visited.add(identity)
            with os.scandir(folder) as listing:
                entries = sorted(filter(_is_visible, listing), key=attrgetter("name"))
        except OSError as error:
            on_error(_failure(folder, error))
            continue
        below: list[Path] = []
        for entry in entries:
            _, dot, extension = entry.name.lower().rpartition(".")
            is_video = dot and extension in EXTENSIONS
            try:
                if entry.is_dir():
                    (links if entry.is_symlink() else below).append(folder / entry.name)
                elif is_video and stat.S_ISREG((status := entry.stat()).st_mode):
                    file = folder / entry.name
                    yield _identity(file, status), file
            except OSError as error:
                if is_video:
                    on_error(_failure(folder / entry.name, error))
        folders += reversed(below)


def _is_visible(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(".") or entry.name.lower() in SYSTEM_NAMES:
        return False
    attributes = getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0) if os.name == "nt" else 0
    return not attributes & stat.FILE_ATTRIBUTE_HIDDEN


def _identity(path: Path, status: os.stat_result) -> Identity:
    # Windows leaves the inode out of a listing, and some network drives have none at all.
    status = status if status.st_ino else path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _failure(path: Path, error: Exception) -> VideoError:
    return VideoError(path, f"{getattr(error, 'strerror', None) or error}")
