"""Open a file as a video and as nothing else."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from zsvmr.errors import VideoError

MAX_PIXELS = 8192 * 8192

FORMATS = (
    *("h264", "hevc", "m4v", "mpegvideo", "obu", "vc1", "vvc"),
    *("apng", "asf", "avi", "dhav", "dv", "flv", "gif", "ivf", "live_flv", "matroska", "mov", "mpeg", "mpegts"),
    *("mxf", "nut", "ogg", "rm", "wtv", "yuv4mpegpipe"),
)
"""The demuxers allowed. Playlists, scripts and image patterns are left out: they would open other files or URLs."""
PHOTO_BRANDS = ("avif", "heic", "heix", "mif1")

# PyAV 18 fails on a title that is not UTF-8 unless told otherwise. PyAV 19 does not, and has no such argument.
_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Report any failure of FFmpeg's as a fault of this file."""
    try:
        yield
    except av.FFmpegError as error:
        raise VideoError(path, error.strerror) from None


def open_container(path: Path) -> InputContainer:
    """Open a local file whatever its name looks like, with only the demuxers in `FORMATS`."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise VideoError(path, "not a regular file")
        if not status.st_size:
            raise VideoError(path, "the file is empty")
        guards = {"format_whitelist": ",".join(FORMATS), "protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)}
        container: InputContainer = av.open(f"file:{path.absolute()}", "r", options=guards, **_LENIENT)
    except (FileNotFoundError, PermissionError, NotADirectoryError) as error:
        raise VideoError(path, error.strerror) from None
    except (av.FFmpegError, OSError, ValueError):
        raise VideoError(path, "not a video, or too damaged to open") from None
    return container


def main_stream(container: InputContainer, path: Path) -> av.VideoStream:
    """The video that a player would show: never cover art, and the default one of several."""
    if container.metadata.get("major_brand") in PHOTO_BRANDS:
        raise VideoError(path, "a still image, not a video")
    pictures = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
    streams = [stream for stream in container.streams.video if not stream.disposition & pictures]
    if not streams:
        raise VideoError(path, "no video in this file" + (", only sound" if container.streams.audio else ""))
    if not (streams := [stream for stream in streams if stream.codec_context]):
        raise VideoError(path, "no decoder for its video codec")
    stream = max(streams, key=lambda each: (_is_default(each), each.codec_context.width * each.codec_context.height))
    if (width := stream.codec_context.width) * (height := stream.codec_context.height) > MAX_PIXELS:
        raise VideoError(path, f"frames of {width}x{height} are past the limit of 8192x8192 pixels")
    return stream


def main_sound(container: InputContainer) -> av.AudioStream | None:
    """The sound that a player would choose, of those that can be decoded."""
    contexts = {stream: stream.codec_context for stream in container.streams.audio}
    playable = [stream for stream, context in contexts.items() if context and context.sample_rate and context.channels]
    return max(playable, key=_is_default, default=None)


def _is_default(stream: av.stream.Stream) -> bool:
    return bool(stream.disposition & Disposition.default)


def ratio(stated: Any, default: int) -> Fraction:
    """A stream's rate, time base or aspect, which PyAV gives in a type that depends on its version."""
    return Fraction(stated or default)
