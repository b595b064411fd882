"""decord, for reproducing research pipelines. It gives wrong frames on many ordinary files, so those are refused."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import av

from zsvmr.errors import InputError, VideoError
from zsvmr.frames import Fit, Frame
from zsvmr.moments import Span
from zsvmr.video.gops import Gops
from zsvmr.video.picture import Orientation, Painter
from zsvmr.video.probe import probe
from zsvmr.video.reader import ROUNDING, Reader
from zsvmr.video.skim import stands_alone
from zsvmr.video.track import Track

CODECS = {
    "mov": ("h264", "hevc", "mpeg4", "vp9"),
    "matroska": ("h264", "hevc", "vp8", "vp9"),
    "avi": ("mjpeg", "mpeg4"),
}


class DecordReader(Reader):
    """decord counts frames. Their true times, and the checks, come from the packets."""

    def __init__(self, path: Path, track: int | None) -> None:
        try:
            import decord
        except ImportError:
            raise InputError("decord is not installed: pip install 'zsvmr[decord]'") from None
        self._path, self._failures = path, (decord.DECORDError, RuntimeError)
        opened, self.info, orientation = probe(path, track)
        with closing(opened):
            self._times = self._checked_times(opened, orientation)
        try:
            self._video = decord.VideoReader(str(path.absolute()), num_threads=1)
        except self._failures:
            raise self._refusal("this file") from None
        if len(self._video) != len(self._times):
            raise self._refusal("this file")
        # decord turns frames upright itself, but leaves their pixels as wide as they were stored.
        self._painter = Painter(Orientation(orientation.pixel_aspect ** (-1 if orientation.transpose else 1)))

    def _checked_times(self, track: Track, orientation: Orientation) -> list[float]:
        if track.codec not in CODECS.get(track.format, ()):
            raise self._refusal(f"{track.codec} in {track.format} files")
        if self.info.tracks > 1:
            raise self._refusal("files with several moving pictures")
        if not track.labelled:
            raise self._refusal("AVI files with B-frames")
        if orientation.transpose ^ orientation.hflip ^ orientation.vflip:
            raise self._refusal("mirrored video")
        times, key = [], 0.0
        for coded in track.packets(0):
            key = coded.time if coded.key else key
            if coded.hidden:
                raise self._refusal("files trimmed with an edit list")
            if coded.time < key:
                raise self._refusal("video with open groups of pictures")
            times.append(coded.time)
        if track.damage.spans:
            raise self._refusal("damaged files")
        if not stands_alone(track, Gops(track).at(self.info.duration)):
            raise self._refusal("video whose keyframes are not whole pictures")
        return sorted(times)

    def _refusal(self, kind: str) -> VideoError:
        return VideoError(self._path, f"decord cannot be trusted with {kind}; use the default decoder, pyav")

    @property
    def unreadable(self) -> tuple[Span, ...]:
        return ()

    def at(self, times: Iterable[float], *, fit: Fit) -> Iterator[Frame | None]:
        shown, frame = -1, None
        for time in times:
            if (index := max(0, bisect_right(self._times, time + ROUNDING) - 1)) != shown:
                try:
                    picture = av.VideoFrame.from_ndarray(self._video[index].asnumpy(), format="rgb24")
                except self._failures:
                    raise self._refusal("this file") from None
                shown, frame = index, Frame(self._times[index], self._painter.paint(picture, fit))
            yield frame

    def close(self) -> None:
        self._video = None
