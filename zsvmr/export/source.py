"""A video opened for cutting, on the same clock as the reader that found its moments."""

import logging
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from zsvmr.clock import format_time
from zsvmr.errors import VideoError
from zsvmr.moments import Span
from zsvmr.video.container import main_sound
from zsvmr.video.damage import Damage
from zsvmr.video.player import Player, Shown
from zsvmr.video.probe import probe
from zsvmr.video.reader import ROUNDING
from zsvmr.video.surveyed import open_track
from zsvmr.video.track import Track

SAMPLE_RATE = 48000
WARM_UP = 0.5
"""A sound decoder needs some packets before the first one that is heard."""
DRIFT = 0.03
"""Sound runs on without a seam until its timestamps stray this far from the count of its samples."""

Samples = NDArray[np.float32]


class Source:
    """Picture and sound are read from separate positions in the file. The caller closes it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.track, self.info, self.orientation = probe(path)
        self._sound_track: Track | None = None

    @cached_property
    def _player(self) -> Player:
        return Player(self.track)

    def pictures(self, span: Span) -> Iterator[Shown]:
        """Every frame that is on screen during `span`. There is at least one."""
        count = 0
        for shown in self._player.play(span.start):
            if shown.time >= span.end - ROUNDING and (count or shown.time > max(span.end, self.track.first)):
                break
            count += 1
            yield shown
        lost = [damage for damage in self.track.damage.spans if damage.overlap(span)]
        if not count or any(damage.overlap(span) >= span.length for damage in lost):
            raise VideoError(self.path, f"{format_time(span.start)} to {format_time(span.end)} is unreadable")
        for damage in lost:
            start, end = format_time(damage.start), format_time(damage.end)
            logging.getLogger(__name__).warning(
                "%s: %s to %s is unreadable, so the picture holds", self.path, start, end
            )

    def sound_stream(self) -> av.AudioStream | None:
        if self.info.has_audio and not self._sound_track:
            self._sound_track = open_track(self.path, Damage())
        return main_sound(self._sound_track.container) if self._sound_track else None

    def sound_packets(self, start: float, end: float) -> Iterator[tuple[float, "av.Packet[Any]"]]:
        stream = self.sound_stream()
        return self._sound_track.sound(stream.index, start, end) if stream and self._sound_track else iter(())

    def sound(self, start: float, count: int, layout: av.AudioLayout) -> Iterator[Samples]:
        """Exactly `count` samples from `start` on, in blocks, with silence wherever the file has no sound."""
        done = 0
        for place, block in self._placed(start, start + count / SAMPLE_RATE, layout):
            yield from _silence(min(place, count) - done, layout)
            done = max(done, min(place, count))
            if (block := block[:, max(0, done - place) : max(0, count - place)]).size:
                done += block.shape[1]
                yield block
        yield from _silence(count - done, layout)

    def _placed(self, start: float, end: float, layout: av.AudioLayout) -> Iterator[tuple[int, Samples]]:
        """Blocks of sound, each with the number of its first sample counted from `start`."""
        resampler, form, due, place = None, None, 0.0, 0
        for time, packet in self.sound_packets(start - WARM_UP, end + WARM_UP):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                continue
            for frame in frames:
                # A decoder that trims an encoder's lead-in says so by moving the frame's timestamp.
                heard = due if frame.pts is None else time + float((frame.pts - (packet.pts or 0)) * packet.time_base)
                latest_form = frame.format.name, frame.layout.name, frame.sample_rate
                if not resampler or latest_form != form or abs(heard - due) > DRIFT:
                    resampler, form = av.AudioResampler("fltp", layout, SAMPLE_RATE), latest_form
                    due, place = heard, round((heard - start) * SAMPLE_RATE)
                due += frame.samples / frame.sample_rate
                for block in resampler.resample(frame):
                    yield place, np.nan_to_num(np.asarray(block.to_ndarray(), np.float32), posinf=0, neginf=0)
                    place += block.samples

    def close(self) -> None:
        self.track.close()
        if self._sound_track:
            self._sound_track.close()


def _silence(count: int, layout: av.AudioLayout) -> Iterator[Samples]:
    for done in range(0, count, SAMPLE_RATE):
        yield np.zeros((layout.nb_channels, min(SAMPLE_RATE, count - done)), np.float32)
