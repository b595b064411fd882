"""Open a file as a video and as nothing else."""

import errno
import stat
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, TypeVar

import av
from av.container import InputContainer
from av.stream import Disposition

from zsvmr.errors import VideoError
from zsvmr.video.reader import ReadFailure

Result = TypeVar("Result")

MAX_PIXELS = 8192 * 8192

FORMATS = (
    *("h264", "hevc", "m4v", "mpegvideo", "obu", "vc1", "vvc"),
    *("apng", "asf", "avi", "dhav", "dv", "flv", "gif", "ivf", "live_flv", "matroska", "mov", "mpeg", "mpegts"),
    *("mxf", "nut", "ogg", "rm", "wtv", "yuv4mpegpipe"),
)
"""The demuxers allowed. Playlists, scripts and image patterns are left out: they would open other files or URLs."""
DEMUXER_ERRORS = (errno.EIO, errno.EPERM, errno.EAGAIN)
"""The system's error numbers that demuxers also give for bad data."""
MAX_READ_ERRORS = 100
RESYNC_BYTES = 1 << 16
"""In a hole, a transport stream gives one more error for each stretch of this size."""
REMEMBERED_FILES = 16

# PyAV 18 fails on a title that is not UTF-8 unless told otherwise. PyAV 19 does not, and has no such argument.
_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Report any failure of FFmpeg's as a fault of this file."""
    try:
        yield
    except av.FFmpegError as error:
        raise VideoError(path, error.strerror) from None


def per_version(work: Callable[[Path], Result]) -> Callable[[Path], Result]:
    """Remember what was worked out from the latest few files, while they keep their size and date."""

    @lru_cache(maxsize=REMEMBERED_FILES)
    def remembered(path: Path, size: int, modified: int) -> Result:
        return work(path)

    @wraps(work)
    def recall(path: Path) -> Result:
        try:
            status = path.stat()
            return remembered(path, status.st_size, status.st_mtime_ns)
        except OSError as error:
            raise ReadFailure(path, error.strerror) from None

    return recall


def open_container(path: Path, within: tuple[int, int] | None = None) -> InputContainer:
    """Open a local file whatever its name looks like, with only the demuxers in `FORMATS`.

    `within` keeps to a range of its bytes.
    """
    url = f"file:{path.absolute()}"
    options = {"format_whitelist": ",".join(FORMATS), "protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)}
    if within:
        url = f"subfile,,start,0,end,{within[1]},,:{url}"
        options |= {"protocol_whitelist": "file,subfile", "skip_initial_bytes": str(within[0])}
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise VideoError(path, "not a regular file")
        if not status.st_size:
            raise VideoError(path, "the file is empty")
        container: InputContainer = av.open(url, "r", "mpegts" if within else None, options=options, **_LENIENT)
    except (av.FFmpegError, OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno not in DEMUXER_ERRORS:
            raise ReadFailure(path, error.strerror) from None
        raise VideoError(path, "not a video, or too damaged to open") from None
    return container


def read_packets(container: InputContainer, path: Path) -> Iterator["av.Packet[Any]"]:
    """Every stream's packets from where the container stands, reading on past damage but not past a failing drive."""
    for _ in range(MAX_READ_ERRORS + max(container.size or 0, 0) // RESYNC_BYTES):
        try:
            yield from (packet for packet in container.demux() if packet.size)
            return
        except IndexError:
            return  # PyAV trips at the very end of a file in which a stream appeared late.
        except av.FFmpegError as error:
            is_demuxers = not isinstance(error, OSError) or error.errno == errno.EAGAIN
            if not (is_demuxers or (error.errno in DEMUXER_ERRORS and _upsets_its_demuxer(path))):
                raise ReadFailure(path, error.strerror) from None


@per_version
def _upsets_its_demuxer(path: Path) -> bool:
    """Whether a file that the system reads in full still gives an error of the system's kind, as damage may."""
    with path.open("rb") as file:
        while file.read(RESYNC_BYTES):
            pass
    with open_container(path) as container:
        for _ in range(MAX_READ_ERRORS):
            try:
                deque(container.demux(), maxlen=0)
                break
            except IndexError:
                break
            except av.FFmpegError as error:
                if isinstance(error, OSError) and error.errno != errno.EAGAIN:
                    return True
    return False


def main_sound(container: InputContainer) -> av.AudioStream | None:
    """The sound that a player would choose, of those that can be decoded."""
    contexts = {stream: stream.codec_context for stream in container.streams.audio}
    playable = [stream for stream, context in contexts.items() if context and context.sample_rate and context.channels]
    return max(playable, key=is_default, default=None)


def is_default(stream: av.stream.Stream) -> bool:
    return bool(stream.disposition & Disposition.default)


def ratio(stated: Any, default: int) -> Fraction:
    """A stream's rate, time base or aspect, which PyAV gives in a type that depends on its version."""
    return Fraction(stated or default)
