"""Turn the files and folders that a user names into a list of videos."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from zsvmr.errors import VideoError
from zsvmr.video.names import NOT_VIDEO, Neighbours, extension, has_video_extension, is_system_folder
from zsvmr.video.signature import looks_like_video

OnError = Callable[[VideoError], None]
OnPassOver = Callable[[Path, str], None]
"""Takes an entry of a folder that is not searched, and the reason."""
Identity = tuple[int, int] | str

NO_VIDEO = "not a video"


class EmptyFolder(VideoError):
    """A folder that was named holds no video."""


class Entries(NamedTuple):
    files: list[tuple[Path, os.stat_result]]
    below: list[Path]
    links: list[Path]
    """To folders."""


def find_videos(paths: Iterable[Path | str], on_error: OnError, on_pass_over: OnPassOver | None = None) -> list[Path]:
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
        if stat.S_ISDIR(status.st_mode):
            files = list(_walk(path, on_error, on_pass_over))
        else:
            files = [(_identity(path, status), path)]
        if not files and os.access(path, os.R_OK):
            on_error(EmptyFolder(path, "no video in this folder"))
        for identity, file in files:
            found.setdefault(identity, file)
    return list(found.values())


def _walk(top: Path, on_error: OnError, on_pass_over: OnPassOver | None) -> Iterator[tuple[Identity, Path]]:
    """Each folder's files by name, then its subfolders. Links to folders come last, so that real paths win."""
    visited: set[Identity] = set()
    folders, links = [top], list[Path]()
    while folders or links:
        folder = folders.pop() if folders else links.pop(0)
        try:
            if (identity := _identity(folder, folder.stat())) in visited:
                continue
            visited.add(identity)
        except OSError as error:
            on_error(_failure(folder, error))
            continue
        found = list_folder(folder, on_error, on_pass_over)
        for file, status in found.files:
            try:
                yield _identity(file, status), file
            except OSError as error:
                on_error(_failure(file, error))
        links += found.links
        folders += reversed(found.below)


def list_folder(folder: Path, on_error: OnError, on_pass_over: OnPassOver | None = None) -> Entries:
    """The videos and folders that lie directly in it, by name."""
    found = Entries([], [], [])
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=attrgetter("name"))
    except OSError as error:
        on_error(_failure(folder, error))
        return found
    neighbours = Neighbours(entry.name for entry in entries)
    for entry in entries:
        try:
            if reason := _why_passed_over(entry, neighbours):
                if on_pass_over:
                    on_pass_over(folder / entry.name, reason)
            elif entry.is_dir():
                (found.links if entry.is_symlink() else found.below).append(folder / entry.name)
            else:
                found.files.append((folder / entry.name, entry.stat()))
        except OSError as error:
            if has_video_extension(entry.name):
                on_error(_failure(folder / entry.name, error))
            elif on_pass_over:
                on_pass_over(folder / entry.name, _failure(folder, error).reason)
    return found


def _why_passed_over(entry: os.DirEntry[str], neighbours: Neighbours) -> str | None:
    attributes = getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0) if os.name == "nt" else 0
    if entry.name.startswith(".") or attributes & stat.FILE_ATTRIBUTE_HIDDEN:
        return "hidden"
    if entry.is_dir():
        return "a snapshot, recycle bin or system folder" if is_system_folder(entry.name) else None
    if extension(entry.name) in NOT_VIDEO or not stat.S_ISREG((status := entry.stat()).st_mode):
        return NO_VIDEO
    if reason := neighbours.why_not_wanted(entry.name, is_empty=not status.st_size):
        return reason
    if has_video_extension(entry.name) or looks_like_video(Path(entry.path), status.st_size, status.st_mtime_ns):
        return None
    return NO_VIDEO


def _identity(path: Path, status: os.stat_result) -> Identity:
    # Windows leaves the inode out of a listing, and some network drives have none at all.
    status = status if status.st_ino else path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _failure(path: Path, error: Exception) -> VideoError:
    return VideoError(path, f"{getattr(error, 'strerror', None) or error}")
