"""Decode the sound of a video, on the clock that its pictures have. Memory does not grow with the length read."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from numpy.typing import NDArray

from zsvmr.clock import format_time
from zsvmr.moments import Span
from zsvmr.notices import notify
from zsvmr.video.container import blaming
from zsvmr.video.damage import Damage
from zsvmr.video.filters import release
from zsvmr.video.sound_tracks import Mix, SoundTrack, mixes, sound_tracks
from zsvmr.video.surveyed import open_track
from zsvmr.video.track import Track

WARM_UP = 0.5
"""A sound decoder needs some packets before the first one that is heard."""
LONGEST_PACKET = 2.0
"""Seconds. Old formats store uncompressed sound in long pieces."""
DRIFT = 0.03
"""Sound runs on without a seam until its timestamps stray this far from the count of its samples."""
LAYOUTS = {1: "mono", 2: "stereo"}

Samples = NDArray[np.float32]
"""A row for each channel."""


class SoundReader:
    """The sound of one video, with a reading position for each track. Close it, as a `with` block does.

    `picture` is the `track` of `open_video`, and says whose clock counts.
    """

    def __init__(self, path: Path, picture: int | None = None) -> None:
        self._path, self._picture = path, picture
        self._positions: dict[int, Track] = {}
        self._unused = [self._open()]
        container = self._unused[0].container
        self.tracks = sound_tracks(container)
        self.undecodable = len(container.streams.audio) - len(self.tracks)
        """How many more sound tracks the file has."""
        self.mixes = mixes(self.tracks)

    def read(
        self, span: Span, *, rate: int, channels: int = 1, chunk: int | None = None, mix: Mix | None = None
    ) -> Iterator[Samples]:
        """`span` in mono or stereo at `rate`, in chunks of `chunk` samples (a second) but for the last.

        Sample n is heard at `span.start + n / rate`: there is silence wherever the file has no sound. `mix` is one of
        `mixes`, the first by default, or `Mix((track,))` for one of `tracks` alone. A call ends any earlier one
        that reads the same track.
        """
        count, chunk = round(span.length * rate), chunk or rate
        if not (mix := mix or next(iter(self.mixes), None)):
            yield from _chunks((), count, channels, chunk)
        elif len(mix.tracks) == 1:
            yield from _chunks(self._decoded(mix.tracks[0], span, rate, channels), count, channels, chunk)
        else:
            gains = np.array(mix.stereo_gains(), np.float32).T
            gains = gains if channels == 2 else gains.mean(axis=0, keepdims=True)
            parts = [_chunks(self._decoded(track, span, rate, 1), count, 1, chunk) for track in mix.tracks]
            for rows in zip(*parts, strict=True):
                yield gains @ np.concatenate(rows)

    def stream(self, track: SoundTrack) -> av.AudioStream:
        """It is valid until the track is next read."""
        stream = self._position(track).container.streams[track.index]
        assert isinstance(stream, av.AudioStream)
        return stream

    def packets(self, track: SoundTrack, span: Span) -> Iterator[tuple[float, "av.Packet[Any]"]]:
        """The undecoded packets that are heard during `span`, each with the time at which it begins."""
        with blaming(self._path):
            for time, packet in self._position(track).sound(track.index, span.start - LONGEST_PACKET, span.end):
                if time >= span.start or _end(time, packet) > span.start:
                    yield time, packet

    def close(self) -> None:
        for position in (*self._unused, *self._positions.values()):
            position.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _open(self) -> Track:
        with blaming(self._path):
            return open_track(self._path, Damage(), self._picture)

    def _position(self, track: SoundTrack) -> Track:
        if track.index not in self._positions:
            self._positions[track.index] = self._unused.pop() if self._unused else self._open()
        return self._positions[track.index]

    def _decoded(self, track: SoundTrack, span: Span, rate: int, channels: int) -> Iterator[tuple[int, Samples]]:
        """Blocks of sound, each with the number of its first sample counted from the start of `span`."""
        resampler, form, due, place = av.AudioResampler(), None, 0.0, 0
        try:
            for time, frame in self._frames(track, span):
                heard = due if time is None else time
                latest_form = frame.format.name, frame.layout.name, frame.sample_rate
                if latest_form != form or abs(heard - due) > DRIFT:
                    release(resampler)
                    resampler, form = av.AudioResampler("fltp", LAYOUTS[channels], rate), latest_form
                    due, place = heard, round((heard - span.start) * rate)
                due += frame.samples / frame.sample_rate
                with blaming(self._path):
                    blocks = resampler.resample(frame)
                for block in blocks:
                    yield place, np.nan_to_num(np.asarray(block.to_ndarray(), np.float32), posinf=0, neginf=0)
                    place += block.samples
        finally:
            release(resampler)

    def _frames(self, track: SoundTrack, span: Span) -> Iterator[tuple[float | None, av.AudioFrame]]:
        damage = Damage()
        for time, packet in self.packets(track, Span(span.start - WARM_UP, span.end + WARM_UP)):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                if span.start <= time < span.end:
                    damage.add(time, _end(time, packet))
                continue
            for frame in frames:
                # A decoder that trims an encoder's lead-in says so by moving the frame's timestamp.
                lead_in = None if frame.pts is None else float((frame.pts - (packet.pts or 0)) * packet.time_base)
                yield None if lead_in is None else time + lead_in, frame
        for lost in damage.spans:
            stretch = f"{format_time(lost.start)} to {format_time(lost.end)}"
            notify("unreadable", f"the sound from {stretch} is unreadable", self._path)


def _end(time: float, packet: "av.Packet[Any]") -> float:
    return time + float((packet.duration or 0) * packet.time_base)


def _chunks(blocks: Iterable[tuple[int, Samples]], count: int, channels: int, size: int) -> Iterator[Samples]:
    """Lay blocks at their places on `count` samples of silence. Where two overlap, the first counts."""
    blocks, filled = iter(blocks), 0
    waiting = next(blocks, None)
    for first in range(0, count, size):
        stop = min(first + size, count)
        chunk = np.zeros((channels, stop - first), np.float32)
        while waiting and waiting[0] < stop:
            place, block = waiting
            start, end = max(place, filled, first), min(place + block.shape[1], stop)
            if start < end:
                chunk[:, start - first : end - first], filled = block[:, start - place : end - place], end
            if place + block.shape[1] > stop and stop < count:
                break
            waiting = next(blocks, None)
        if stop == count:
            for _ in blocks:  # Reading to the end gives the notices.
                pass
        yield chunk
