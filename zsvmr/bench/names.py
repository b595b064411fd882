"""Tell which video a name means, whatever its folder and extension."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from zsvmr.video.names import EXTENSIONS

_EXTENSIONS = EXTENSIONS | {"npy", "npz", ""}


def video_id(name: str, affix: str) -> str:
    """A file's name without its folders and extensions, of which DiDeMo's downloads have two, and without `affix`."""
    stem, *rest = _parts(name)[-1].split(".")
    while rest and rest[-1].lower() in _EXTENSIONS:
        rest.pop()
    return ".".join([re.sub(affix, "", stem), *rest])


class Names:
    """Some names of videos, to be looked up by other spellings."""

    def __init__(self, names: Iterable[str], affix: str) -> None:
        self._affix = affix
        self._by_id: dict[str, list[str]] = {}
        for name in names:
            self._by_id.setdefault(video_id(name, self._affix), []).append(name)

    def closest(self, name: str) -> list[str]:
        """Those with the same id and, of these, the ones whose paths end most like this one."""
        found = self._by_id.get(video_id(name, self._affix), [])
        if len(found) > 1:
            likeness = [_likeness(name, other) for other in found]
            best = max(likeness)
            return [other for other, value in zip(found, likeness, strict=True) if value == best]
        return found


def _parts(name: str) -> list[str]:
    return normalize("NFC", name).replace("\\", "/").split("/")


def _likeness(one: str, other: str) -> tuple[int, bool, bool]:
    """How many of the last folders agree, whether all that both name do, and whether the extensions do."""
    (file, *folders), (other_file, *other_folders) = _parts(one)[::-1], _parts(other)[::-1]
    agree = [a == b for a, b in zip(folders, other_folders, strict=False)]
    return ([*agree, False].index(False), False not in agree, file == other_file)
