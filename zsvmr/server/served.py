"""The paths that the server was given, and the rule that nothing outside them is read."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from zsvmr.errors import VideoError
from zsvmr.video import find_videos


class Served:
    """A file is inside if it is so after all links are followed."""

    def __init__(self, paths: Sequence[Path]) -> None:
        for path in paths:
            if not os.path.exists(path):
                raise VideoError(path, "No such file or directory")
        self.paths = tuple(paths)
        self._real = {Path(os.path.realpath(path)) for path in paths}

    def outside(self, files: Iterable[Path]) -> list[Path]:
        holds = cache(self._holds)

        def is_inside(file: Path) -> bool:
            is_plain = file.name != ".." and not file.is_symlink()
            return (is_plain and holds(file.parent)) or self._holds(file)

        return [file for file in files if not is_inside(file)]

    def videos(self, on_error: Callable[[VideoError], None]) -> list[Path]:
        files = find_videos(self.paths, on_error)
        for file in (strays := dict.fromkeys(self.outside(files))):
            on_error(VideoError(file, "a link that leaves the served paths; name it as a PATH to serve it"))
        return [file for file in files if file not in strays]

    def covers(self, paths: Sequence[Path]) -> bool:
        """Whether a search of `paths` would stay inside."""
        return not self.outside(paths) and not self.outside(find_videos(paths, lambda error: None))

    def _holds(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return not self._real.isdisjoint([real, *real.parents])
