"""Find video files and read upright frames from them at true times. No decoder is imported until a file is opened."""

from pathlib import Path

from zsvmr.errors import InputError
from zsvmr.video.find import find_videos
from zsvmr.video.reader import Reader, VideoInfo
from zsvmr.video.still import Stillness

__all__ = ["READERS", "Reader", "Stillness", "VideoInfo", "find_videos", "open_video"]

READERS = ("pyav", "decord")


def open_video(path: Path | str, decoder: str = "pyav", track: int | None = None, *, device: str = "cpu") -> Reader:
    """Open a file with one of `READERS`. Raises `VideoError` if it holds no playable video or is past the limits.

    `track` counts the file's moving pictures from 0, and None is the one that a player would show.
    `device` is as for `--device`, and says which video hardware may help.
    """
    if decoder == "pyav":
        from zsvmr.video.pyav_reader import PyAVReader

        return PyAVReader(Path(path), track, device)
    if decoder == "decord":
        from zsvmr.video.decord_reader import DecordReader

        return DecordReader(Path(path), track)
    raise InputError(f"unknown decoder {decoder!r}: choose from {', '.join(READERS)}")
