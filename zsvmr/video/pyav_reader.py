"""The default reader. It skims where it can, and plays every frame where skimming gives no sure answer."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import av

from zsvmr.frames import Fit, Frame
from zsvmr.moments import Span
from zsvmr.video.container import blaming
from zsvmr.video.gops import Gop, Gops
from zsvmr.video.hardware import HardwareDecoder
from zsvmr.video.picture import Painter
from zsvmr.video.player import Player
from zsvmr.video.probe import probe
from zsvmr.video.reader import ROUNDING, Reader
from zsvmr.video.sampling import cheap_times
from zsvmr.video.skim import on_screen, skim
from zsvmr.video.surveyed import open_track

CHEAP_PIXELS = 1024 * 576
"""Frames up to standard definition decode so fast that they are sampled on the fixed grid."""
HARDWARE_SECONDS = 60
"""A shorter video is not worth setting up a hardware decoder for."""


class PyAVReader(Reader):
    def __init__(self, path: Path, track: int | None, device: str) -> None:
        self._track, self.info, orientation = probe(path, track)
        self._gops = Gops(self._track)
        self._painter = Painter(orientation)
        self._player: Player | None = None
        self._is_large = self.info.width * self.info.height > CHEAP_PIXELS
        self._device = device
        self._hardware: HardwareDecoder | None = None

    @property
    def unreadable(self) -> tuple[Span, ...]:
        return self._track.damage.spans

    def at(self, times: Iterable[float], *, fit: Fit) -> Iterator[Frame | None]:
        waiting = deque(min(max(0.0, float(time)), self.info.duration) for time in times)
        with blaming(self._track.path):
            while waiting:
                gop = self._gops.at(waiting[0])
                batch = [waiting.popleft()]
                while waiting and batch[-1] <= waiting[0] and gop.holds(waiting[0]):
                    batch.append(waiting.popleft())
                for time, skimmed in zip(batch, self._skim(gop, batch, fit) or [None] * len(batch), strict=True):
                    frame = skimmed or self._play(gop, time, fit)
                    yield None if frame and self._is_stale(frame, time) else frame

    def scan(self, span: Span, *, gap: float, fit: Fit, exact: bool = False) -> Iterator[Frame]:
        known = self.unreadable
        for frame in super().scan(span, gap=gap, fit=fit, exact=exact):
            if frame.time + ROUNDING >= self._track.first or self.info.tracks == 1:
                yield frame
        if self.unreadable != known:
            self._rule_out_the_drive()

    def _rule_out_the_drive(self) -> None:
        """A demuxer takes a brief failure of the drive for damage, and reports the error only at the file's end."""
        for track in (self._track, *([self._player.track] if self._player else ())):
            deque(track.packets(self.info.duration), maxlen=0)
        self._gops = Gops(self._track)
        self._player = self._player and Player(self._player.track)

    def _is_stale(self, frame: Frame, time: float) -> bool:
        """Whether the frame is on screen only because those that should have followed it were lost."""
        is_overdue = time + ROUNDING >= frame.time + self._track.period
        return is_overdue and any(span.start <= time < span.end for span in self.unreadable)

    def _sample_times(self, span: Span, gap: float) -> Sequence[float]:
        if not self._is_large or not self._track.labelled or self._track.stream.codec_context.codec.intra_only:
            return super()._sample_times(span, gap)
        return cheap_times(span, gap, self.info.duration, self._gops.keyframes(span.start, span.end + gap))

    def _skim(self, gop: Gop, times: list[float], fit: Fit) -> list[Frame | None]:
        if not self._track.labelled or not (wanted := on_screen(gop, times)):
            return []
        frames: dict[float, Frame] = {}
        for context in (self._hardware_context(), self._track.stream.codec_context):
            if context and (missing := [coded for coded in wanted if coded.time not in frames]):
                for time, frame in skim(context, gop, missing):
                    frames[time] = Frame(time, self._painter.paint(frame, fit))
        return [frames.get(coded.time) for coded in wanted]

    def _play(self, gop: Gop, time: float, fit: Fit) -> Frame | None:
        self._player = self._player or Player(open_track(self._track.path, self._track.damage, self.info.track))
        shown = self._player.at(time, gop.start)
        return Frame(shown.time, self._painter.paint(shown.frame, fit)) if shown else None

    def _hardware_context(self) -> av.VideoCodecContext | None:
        if not self._hardware and self._is_large and self.info.duration >= HARDWARE_SECONDS:
            self._hardware = HardwareDecoder(self._track, self._device)
        return self._hardware.context if self._hardware else None

    def close(self) -> None:
        if self._hardware:
            self._hardware.close()
        self._track.close()
        if self._player:
            self._player.track.close()
