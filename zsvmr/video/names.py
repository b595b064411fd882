"""What the names in a folder say: which entries are videos, and which only stand beside one."""

import re
from collections.abc import Iterable

EXTENSIONS = frozenset(
    {"264", "265", "3g2", "3gp", "asf", "avi", "dav", "divx", "dv", "f4v", "flv", "gif", "h264", "h265", "hevc", "m2t"}
    | {"m2ts", "m2v", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "mxf", "ogv", "qt", "rm", "rmvb", "ts", "vob"}
    | {"webm", "wmv", "wtv", "y4m"}
    | {"360", "3gpp", "insv", "lrf", "lrv", "m1v", "m2p", "mk3d", "mqv", "osv", "tod", "vro"}
)
NOT_VIDEO = frozenset(
    {"aac", "arw", "avif", "bmp", "cr2", "cr3", "csv", "dng", "flac", "heic", "heif", "html", "jpeg", "jpg", "json"}
    | {"m4a", "m4b", "md", "mka", "mp3", "nef", "npy", "npz", "opus", "pdf", "png", "py", "raf", "srt", "thm", "tif"}
    | {"tiff", "txt", "vtt", "wav", "webp", "wma", "xml", "xmp", "zip"}
    | {"doc", "docx", "dll", "exe", "gz", "iso", "js", "log", "ppt", "pptx", "psd", "pyc", "svg", "xls", "xlsx"}
)
"""Common enough to be worth not opening. A file with any other extension is told by its first bytes."""

_SYSTEM = re.compile(
    r"""\$recycle\.?bin | recycle[rd] | system\ volume\ information | lost\+found | __macosx  # desktops
    | [\#@]recycle | [\#@~]snapshots? | ~snapshtable | @recently-snapshot | @sharesnap | @eadir | @transcode
    | (network\ )?recycle\ bin(\ \d+)? | network\ trash\ folder | trashbox | temporary\ items
    | @gmt-\d{4}[-.\d]+ | [a-z]_\d{4}_\d\d_\d\d__\d\d_\d\d_\d\d  # dated snapshots, of Samba and of ReadyNAS
    """,
    re.VERBOSE,
)
_UNFINISHED = re.compile(r".+\.(part(-frag\d+)?|partial|crdownload|download|opdownload|ytdl|aria2|!qb|!ut)")
_PIECE = re.compile(r"(.+)\.(f\d{2,}(-[\w-]+|[av])?|f(hls|dash|http)[-_][\w=-]+|temp)\.\w+")
"""What yt-dlp fetches, and then merges."""
_PROXY = re.compile(r"lrv_.+|.+\.lr[vf]")
"""The small copy that GoPro, DJI and Insta360 cameras keep. It shares the long numbers in its original's name."""
_LONG_NUMBER = re.compile(r"\d{4,}")


def has_video_extension(name: str) -> bool:
    return extension(name) in EXTENSIONS


def extension(name: str) -> str:
    _, dot, ending = name.rpartition(".")
    return ending.lower() if dot else ""


def is_system_folder(name: str) -> bool:
    """Whether it holds snapshots, deleted files or a system's own."""
    return bool(_SYSTEM.fullmatch(name.lower()))


class Neighbours:
    """The names in one folder."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {name.lower() for name in names}
        videos = [name for name in self._names if has_video_extension(name) and not _PROXY.fullmatch(name)]
        self._stems = {name.rpartition(".")[0] for name in videos}
        self._numbers = {_numbers(name) for name in videos}
        self._pieces = {piece[1] for name in videos if (piece := _PIECE.fullmatch(name)) and piece[2] != "temp"}

    def why_not_wanted(self, name: str, *, is_empty: bool) -> str | None:
        """The reason not to search a file, if there is a better one beside it or to come."""
        name = name.lower()
        is_awaited = f"{name}.aria2" in self._names or (is_empty and f"{name}.part" in self._names)
        if is_awaited or _UNFINISHED.fullmatch(name):
            return "an unfinished download"
        if (piece := _PIECE.fullmatch(name)) and (
            piece[1] in self._stems or (piece[2] == "temp" and piece[1] in self._pieces)
        ):
            return "a downloader's leftover"
        if _PROXY.fullmatch(name) and _numbers(name) in self._numbers:
            return "a camera's small copy"
        return None


def _numbers(name: str) -> tuple[str, ...]:
    stem = name.rpartition(".")[0]
    return tuple(_LONG_NUMBER.findall(stem)) or (stem,)
