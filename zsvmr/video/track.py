"""The packets of a file's video on a player's clock, from any time on."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, dropwhile, islice, pairwise
from pathlib import Path
from statistics import median
from typing import Any

import av
from av.container import InputContainer
from av.stream import Discard

from zsvmr.errors import VideoError
from zsvmr.video.broadcast import lacks_pictures
from zsvmr.video.container import open_container, ratio, read_packets
from zsvmr.video.damage import Damage, has_bad_length, length_prefix
from zsvmr.video.reader import ROUNDING
from zsvmr.video.streams import Choice

PRIMING = 0.25
"""Sound that starts no more than this before the picture is an encoder's lead-in, and does not move the clock."""
REORDERING = 1.0
"""Packets are stored no further than this from the order in which they are shown."""
INTERLEAVING = 5.0
"""Sound is stored no further than this from its picture."""
PAUSE = 0.5
"""A pause is a loss if bytes were skipped or broken as well. By itself, it is only a jump of the clock."""
BROADCAST_FORMATS = ("mpeg", "mpegts")
SUSPECT_RATE = 125


@dataclass(slots=True)
class Coded:
    """One undecoded frame. It is `hidden` if it is only there for others to refer to."""

    packet: "av.Packet[Any]"
    time: float
    key: bool
    hidden: bool


class Track:
    """One reading position in a file. Each call of `packets` or `sound` ends the one before."""

    def __init__(self, path: Path, container: InputContainer, damage: Damage, choice: Choice) -> None:
        self.path, self.damage, self.choice = path, damage, choice
        self.format = container.format.name.partition(",")[0]
        self._heard: int | None = None
        self._adopt(container)
        stream, context = self.stream, self.stream.codec_context
        self.codec = context.codec.canonical_name
        self.rate = self._nominal_rate()
        self.period = float(1 / self.rate)
        self.tick = ratio(stream.time_base, 1)
        self.labelled = not (self.format in ("avi", "asf", "h264", "hevc", "vvc") and context.has_b_frames)
        """Whether a packet tells when its frame is shown. If not, it tells only when it is decoded."""
        self._prefix = length_prefix(self.codec, context.extradata or b"")
        self._setup: Any = None
        self.reach = 0.0
        """The latest time seen so far in any other stream."""
        self.origin = 0.0
        """The timestamp, in seconds, at which a player's clock shows zero."""
        self.first = self._start_clock()
        """The time of the first picture."""
        if self.rate > SUSPECT_RATE:
            self._observe_rate()

    def packets(self, time: float) -> Iterator[Coded]:
        """Packets in decoding order, from a keyframe shown no later than `time`, or else from the first."""
        time = max(time, self.first) + ROUNDING
        back = 0.0
        while back < 2 * time + 2:
            if found := self._seek(time - back, time):
                return found
            back = 2 * back or 0.5
        self._rewind()
        return self._from_key(self.damage)

    def sound(self, index: int, start: float, end: float) -> Iterator[tuple[float, "av.Packet[Any]"]]:
        """The packets of the audio stream `index` that begin in [start, end), each with its time."""
        self._heard = index
        self.container.streams[index].discard = Discard.default
        if start - INTERLEAVING > self.first:
            self.packets(start - INTERLEAVING)
        else:
            self._rewind()
        for packet in self._read():
            if packet.pts is not None:
                time = float(packet.pts * packet.time_base) - self.origin
                if packet.stream_index == index and start <= time < end:
                    yield time, packet
                elif packet.stream_index == self.stream.index and time > end + INTERLEAVING:
                    return

    def close(self) -> None:
        self.container.close()

    def _adopt(self, container: InputContainer) -> None:
        self.container = container
        if not (streams := [each for each in container.streams.video if each.index == self.choice.stream]):
            raise VideoError(self.path, "changed while it was being read")
        self.stream = streams[0]
        self.stream.codec_context.thread_count = 1
        if self.format == "mov":
            for other in container.streams:
                other.discard = Discard.default if other.index in (self.stream.index, self._heard) else Discard.all

    def _rewind(self) -> None:
        self.container.close()
        self._adopt(open_container(self.path))

    def _nominal_rate(self) -> Fraction:
        """FFmpeg guesses from the first frames, which a camera may have shot at a reduced rate."""
        guessed, average = ratio(self.stream.guessed_rate, 25), ratio(self.stream.average_rate, 0)
        return average if self.format == "mov" and average > 1.1 * guessed else guessed

    def _observe_rate(self) -> None:
        """A recording that states no rate, such as a browser's, is credited with a frame for each tick of its clock."""
        times = sorted({coded.time for coded in islice(self.packets(0), 120)})
        if len(times) > 2 and (step := median(later - earlier for earlier, later in pairwise(times))) > 2 * self.period:
            self.rate = Fraction(max(1, round(1 / step)))
            self.period = float(1 / self.rate)

    def _start_clock(self) -> float:
        packets = self._from_key(Damage())
        opening = list(islice(packets, 1))
        if opening and opening[0].hidden:
            opening = list(islice((coded for coded in packets if not coded.hidden), 16))
        if not opening:
            raise VideoError(self.path, "no playable frame in this file")
        first = min(coded.time for coded in opening)
        start = first if self.container.start_time is None else self.container.start_time / av.time_base
        self.origin = start if first - start > PRIMING else first
        return first - self.origin

    def _seek(self, aim: float, latest: float) -> Iterator[Coded] | None:
        """Many demuxers land late or between keyframes, so look at where a seek has really gone."""
        try:
            self._jump(aim + self.origin)
        except av.FFmpegError:
            return None
        packets = self._demux(self.damage)
        for coded in packets:
            if coded.time > latest + (0 if coded.key else REORDERING):
                break
            if coded.key:
                return chain([coded], packets)
        return None

    def _jump(self, stamp: float) -> None:
        self.container.seek(int(stamp / self.tick), stream=self.stream)

    def _from_key(self, damage: Damage) -> Iterator[Coded]:
        return dropwhile(lambda coded: not coded.key, self._demux(damage))

    def _demux(self, damage: Damage) -> Iterator[Coded]:
        tick, index = float(self.tick), self.stream.index
        time = latest = None
        place = between = shift = 0
        torn = False
        for packet in self._read():
            torn |= packet.is_corrupt
            if packet.stream_index != index:
                if packet.pts is not None:
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base) - self.origin
                    self.reach = max(self.reach, end)
                between += packet.size + 32
                continue
            skipped = self.format != "mov" and (packet.pos or 0) - place > 1.05 * between + 2048
            before = place
            place, between = (packet.pos, packet.size) if packet.pos else (place, between + packet.size)
            torn |= skipped and self.format != "mpegts"  # It may be padded to a steady bit rate.
            if self.format == "avi":
                shift = self._recount(packet) if skipped else shift
                restamp(packet, shift)
            stamp = packet.pts if self.labelled and packet.pts is not None else packet.dts
            if stamp is not None:
                time = round(stamp * tick - self.origin, 6)
            elif time is not None:
                time += self.period
            else:
                continue
            # After a hole in a program stream, FFmpeg guesses wild showing times for the frames around it.
            progress = packet.dts * tick - self.origin if self.format == "mpeg" and packet.dts else time
            if latest is not None and progress - latest > max(PAUSE, 8 * self.period):
                # Where a broadcast is spliced, its packet counters break, and it starts again at a keyframe.
                is_splice = self.format in BROADCAST_FORMATS and packet.is_keyframe
                has_hole = skipped and (self.format != "mpegts" or lacks_pictures(self.path, before, place))
                if has_hole or (torn and not is_splice):
                    damage.add(latest + self.period, time)
            elif (packet.is_corrupt and self.format != "mpegts") or has_bad_length(packet, self._prefix):
                damage.add(time, time + self.period)
            latest = progress if latest is None else max(latest, progress)
            if packet.is_keyframe:
                torn = False
                self._carry_setup(packet)
            yield Coded(packet, time, packet.is_keyframe, packet.is_discard)

    def _read(self) -> Iterator["av.Packet[Any]"]:
        return read_packets(self.container, self.path)

    def _recount(self, packet: "av.Packet[Any]") -> int:
        """AVI times frames by counting them, so after a hole only the index knows how many were lost."""
        entries = self.stream.index_entries
        found = bisect_left(entries, (packet.pos or 0) - 8, key=lambda entry: entry.pos)
        return entries[found].timestamp - (packet.dts or 0) if found < len(entries) else 0

    def _carry_setup(self, packet: "av.Packet[Any]") -> None:
        """A change of codec settings is announced once, on a packet that may never be decoded. Repeat it."""
        if packet.has_sidedata("new_extradata"):
            self._setup = packet.get_sidedata("new_extradata")
        elif self._setup is not None:
            packet.set_sidedata(self._setup)


def restamp(packet: "av.Packet[Any]", ticks: int) -> None:
    """Move a packet in time."""
    if packet.pts is not None:
        packet.pts += ticks
    if packet.dts is not None:
        packet.dts += ticks
