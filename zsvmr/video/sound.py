"""Decode one sound track of a video, on the clock that its pictures have."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from zsvmr.video.container import main_sound
from zsvmr.video.damage import Damage
from zsvmr.video.surveyed import open_track

WARM_UP = 0.5
"""A sound decoder needs some packets before the first one that is heard."""
DRIFT = 0.03
"""Sound runs on without a seam until its timestamps stray this far from the count of its samples."""

Samples = NDArray[np.float32]
"""A row for each channel."""


class SoundReader:
    """One reading position in a file that has sound. The caller closes it."""

    def __init__(self, path: Path) -> None:
        self._track = open_track(path, Damage())

    @property
    def stream(self) -> av.AudioStream:
        stream = main_sound(self._track.container)
        assert stream
        return stream

    def packets(self, start: float, end: float) -> Iterator[tuple[float, "av.Packet[Any]"]]:
        return self._track.sound(self.stream.index, start, end)

    def samples(self, start: float, count: int, rate: int, layout: av.AudioLayout) -> Iterator[Samples]:
        """Exactly `count` samples from `start` on, in blocks, with silence wherever the file has no sound."""
        done = 0
        for place, block in self._placed(start, start + count / rate, rate, layout):
            yield from silence(min(place, count) - done, rate, layout)
            done = max(done, min(place, count))
            if (block := block[:, max(0, done - place) : max(0, count - place)]).size:
                done += block.shape[1]
                yield block
        yield from silence(count - done, rate, layout)

    def _placed(self, start: float, end: float, rate: int, layout: av.AudioLayout) -> Iterator[tuple[int, Samples]]:
        """Blocks of sound, each with the number of its first sample counted from `start`."""
        resampler, form, due, place = None, None, 0.0, 0
        for time, packet in self.packets(start - WARM_UP, end + WARM_UP):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                continue
            for frame in frames:
                # A decoder that trims an encoder's lead-in says so by moving the frame's timestamp.
                heard = due if frame.pts is None else time + float((frame.pts - (packet.pts or 0)) * packet.time_base)
                latest_form = frame.format.name, frame.layout.name, frame.sample_rate
                if not resampler or latest_form != form or abs(heard - due) > DRIFT:
                    resampler, form = av.AudioResampler("fltp", layout, rate), latest_form
                    due, place = heard, round((heard - start) * rate)
                due += frame.samples / frame.sample_rate
                for block in resampler.resample(frame):
                    yield place, np.nan_to_num(np.asarray(block.to_ndarray(), np.float32), posinf=0, neginf=0)
                    place += block.samples

    def close(self) -> None:
        self._track.close()


def silence(count: int, rate: int, layout: av.AudioLayout) -> Iterator[Samples]:
    for done in range(0, count, rate):
        yield np.zeros((layout.nb_channels, min(rate, count - done)), np.float32)
