"""Tracks whose timestamps are no guide to seeking. They are read through once, and then reached by byte position."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice, pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import av
from av.container import InputContainer

from zsvmr.video.broadcast import PROBE_BYTES, PROBES, find_stretches, read_stretches
from zsvmr.video.container import open_container, per_version, read_packets
from zsvmr.video.damage import Damage
from zsvmr.video.streams import Choice, choose
from zsvmr.video.track import BROADCAST_FORMATS, Track, restamp

UNSTAMPED_FORMATS = ("h264", "hevc", "vvc")
JUMP = 10.0
"""Between joined recordings, a longer step of the clock is closed up."""


class Mark(NamedTuple):
    """A place in the file: its true time, and what turns the timestamps from there on into true ones."""

    position: int
    time: float
    shift: float


def open_track(path: Path, damage: Damage, track: int | None = None) -> Track:
    """Open one of a file's moving pictures with the kind of track that it needs. The caller closes it."""
    with ExitStack() as on_failure:
        container = on_failure.enter_context(open_container(path))
        kind = Track
        if container.format.name == "mpegts" and (stretches := find_stretches(path)):
            container.close()
            container = on_failure.enter_context(open_container(path, stretches[0][:2]))
            kind, choice = RenumberedTrack, choose(container, path, track, pid=stretches[0].pid)
        else:
            choice = choose(container, path, track)
            if container.format.name in UNSTAMPED_FORMATS:
                kind = BareTrack
            elif container.format.name in BROADCAST_FORMATS and _is_joined(container, path, choice.stream):
                kind = JoinedTrack
        opened = kind(path, container, damage, choice)
        on_failure.pop_all()
    return opened


class SurveyedTrack(Track):
    def __init__(self, path: Path, container: InputContainer, damage: Damage, choice: Choice) -> None:
        self._marks = _survey(path)[choice.stream]
        self._mark = self._marks[0]
        super().__init__(path, container, damage, choice)

    def _jump(self, stamp: float) -> None:
        self._mark = self._marks[max(0, bisect_right(self._marks, stamp, key=lambda mark: mark.time) - 1)]
        self._go_to(self._mark.position)

    def _go_to(self, position: int) -> None:
        self.container.seek(position, unsupported_byte_offset=True)

    def _rewind(self) -> None:
        super()._rewind()
        self._mark = self._marks[0]


class BareTrack(SurveyedTrack):
    """A stream with no container, as security cameras save it: frames are counted at the rate that it states."""

    def _read(self) -> Iterator["av.Packet[Any]"]:
        time = self._mark.time
        for packet in super()._read():
            packet.pts = packet.dts = round(time / self.tick)
            time += _seconds(packet)
            yield packet


class JoinedTrack(SurveyedTrack):
    """Recordings written end to end, each with its own clock: every part follows on from the one before."""

    def _read(self) -> Iterator["av.Packet[Any]"]:
        mark = self._mark
        for packet in self._read_as_stamped():
            if packet.pos:
                mark = self._marks[bisect_right(self._marks, packet.pos, key=lambda mark: mark.position) - 1]
            restamp(packet, round(mark.shift / packet.time_base))
            yield packet

    def _read_as_stamped(self) -> Iterator["av.Packet[Any]"]:
        return super()._read()


class RenumberedTrack(JoinedTrack):
    """A broadcast whose streams change their ids. `container` is its first stretch, and only describes the streams."""

    def __init__(self, path: Path, container: InputContainer, damage: Damage, choice: Choice) -> None:
        self._stretches = find_stretches(path)
        self._following = read_stretches(path, self._stretches, 0, container)
        super().__init__(path, container, damage, choice)

    def _go_to(self, position: int) -> None:
        self._following.close()
        self._following = read_stretches(self.path, self._stretches, position, self.container)

    def _rewind(self) -> None:
        self._mark = self._marks[0]
        self._go_to(0)

    def _read_as_stamped(self) -> Iterator["av.Packet[Any]"]:
        return self._following

    def close(self) -> None:
        self._following.close()
        super().close()


class _Clock:
    """Follows one stream, and marks its start, every keyframe and every jump of its timestamps."""

    def __init__(self, is_stamped: bool) -> None:
        self.marks, self._is_stamped = [Mark(0, 0.0, 0.0)], is_stamped
        self._due = self._shift = 0.0
        self._has_begun = False

    def follow(self, packet: "av.Packet[Any]") -> None:
        jumped = False
        if self._is_stamped and packet.dts is not None:
            stamp = float(packet.dts * packet.time_base)
            jumped = self._has_begun and not -0.5 < stamp + self._shift - self._due < JUMP
            self._shift = self._due - stamp if jumped else self._shift
            self._due = stamp + self._shift
        if packet.pos and (jumped or packet.is_keyframe):
            self.marks.append(Mark(packet.pos, self._due, self._shift))
        self._due += _seconds(packet)
        self._has_begun = True


@per_version
def _survey(path: Path) -> dict[int, list[Mark]]:
    """By index, the marks of each picture stream."""
    with ExitStack() as stack:
        container = stack.enter_context(open_container(path))
        packets: Iterator[av.Packet[Any]] = read_packets(container, path)
        if container.format.name == "mpegts" and (stretches := find_stretches(path)):
            container = stack.enter_context(open_container(path, stretches[0][:2]))
            packets = read_stretches(path, stretches, 0, container)
        clocks = {
            each.index: _Clock(container.format.name not in UNSTAMPED_FORMATS) for each in container.streams.video
        }
        for packet in packets:
            if clock := clocks.get(packet.stream_index):
                clock.follow(packet)
    return {index: clock.marks for index, clock in clocks.items()}


def _seconds(packet: "av.Packet[Any]") -> float:
    return float((packet.duration or 0) * packet.time_base) or 1 / 25


def _is_joined(container: InputContainer, path: Path, index: int) -> bool:
    """Whether the clock runs back, or leaps ahead by hours, between some places spread over the file."""
    size = container.size or 0
    stamps = []
    for position in sorted([*(size * step // PROBES for step in range(PROBES)), max(0, size - PROBE_BYTES)]):
        container.seek(position, unsupported_byte_offset=True)
        packets = islice(read_packets(container, path), 500)
        for packet in islice((each for each in packets if each.stream_index == index and each.dts is not None), 1):
            stamps.append(float((packet.dts or 0) * packet.time_base))
    container.seek(0, unsupported_byte_offset=True)
    steps = [later - earlier for earlier, later in pairwise(stamps)]
    return any(not -0.5 < step < 3600 + 20 * median(steps) for step in steps)
