"""What every reader offers, and the part of it that does not depend on the decoder."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Self

from zsvmr.errors import InputError, VideoError
from zsvmr.frames import Fit, Frame
from zsvmr.moments import Span
from zsvmr.video.sampling import grid_times

ROUNDING = 0.0015
"""A frame counts as on screen this early, because some containers round times to milliseconds."""


class NoPicture(VideoError):
    """The file is whole, but holds only sound or a still image."""


class ReadFailure(VideoError):
    """The system would not read the file. That says nothing about its content, and may pass."""


class Details(NamedTuple):
    """What tells when a file was recorded, and which others it belongs with."""

    width: int = 0
    height: int = 0
    created: str | None = None
    """As the file states it."""
    origin: float = 0.0
    """The timestamp of its start, which runs on from file to file where one stream was cut up."""
    is_phone: bool = False


@dataclass(frozen=True)
class VideoInfo:
    """A video as a player shows it. `duration` is where the pictures really end, whatever the header says."""

    duration: float
    width: int
    height: int
    rate: Fraction
    timecode: str | None
    has_audio: bool
    codec: str
    container: str
    pixel_format: str
    audio_codec: str | None = None
    audio_rate: int = 0
    audio_channels: int = 0
    track: int = 0
    """Which of the file's moving pictures this is, counted from 0 in the file's order."""
    tracks: int = 1
    comes_first: bool = True
    """Whether no other picture stream, moving or still, lies before it in the file."""
    details: Details = Details()  # noqa: RUF009


class Reader(ABC):
    """One open video. Use it from one thread at a time, and close it, as a `with` block does."""

    info: VideoInfo

    @property
    @abstractmethod
    def unreadable(self) -> tuple[Span, ...]:
        """The stretches found unreadable so far. The lost tail of a cut file lies beyond `info.duration`."""

    @abstractmethod
    def at(self, times: Iterable[float], *, fit: Fit) -> Iterator[Frame | None]:
        """For each of the rising `times`, the frame on screen with its true time, or None if it is unreadable.

        A time before the first frame or after the last gives that frame.
        """

    @abstractmethod
    def close(self) -> None:
        """Let go of the file."""

    def scan(self, span: Span, *, gap: float, fit: Fit, exact: bool = False) -> Iterator[Frame]:
        """Frames in [span.start, span.end), at most `gap` apart to within a frame, also across adjoining spans.

        They depend on the file and the arguments alone. With `exact` they are those on screen at (k + 0.5) * gap;
        otherwise the reader may choose times that are cheaper to reach. A picture that stays on screen for
        several sample times, as in a screen recording, comes again at each of them.
        """
        if not gap > 0:
            raise InputError(f"the gap between frames must be positive, not {gap}")
        times = grid_times(span, gap, self.info.duration) if exact else self._sample_times(span, gap)
        latest = -1.0
        for time, frame in zip(times, self.at(times, fit=fit), strict=True):
            if frame:
                is_new = latest < frame.time <= time + ROUNDING and span.start <= frame.time < span.end
                latest = frame.time if is_new else time
                yield Frame(latest, frame.pixels)

    def _sample_times(self, span: Span, gap: float) -> Sequence[float]:
        return grid_times(span, gap, self.info.duration)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()
