"""Broadcasts whose picture changes its stream id midway. Each stretch is opened as a file of its own.

FFmpeg's `merge_pmt_versions` follows only some such changes, and aborts the process on others.
"""

import re
from collections.abc import Generator, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import av
from av.container import InputContainer

from zsvmr.video.container import open_container, per_version, read_packets
from zsvmr.video.damage import SYNC_BYTE, TRANSPORT_PACKET_SIZES
from zsvmr.video.reader import ReadFailure

PROBES, PROBE_BYTES = 23, 1 << 18
"""How many places, spread over a file, are looked at to decide whether it must be read through."""
BLOCK_BYTES = 1 << 22
LEAST_FRAMES = 5
"""Pictures that are sent side by side take turns sooner than this."""

_UNIT_START = re.compile(rb"\x47(?=[\x40-\x5f].[\x10-\x1f\x30-\x3f])", re.DOTALL)
_PICTURE_HEADER = re.compile(rb"\x00\x00\x01[\xe0-\xef]")


class Stretch(NamedTuple):
    """The bytes from `start` to `end`, in which the picture has the stream id `pid`."""

    start: int
    end: int
    pid: int


class _FrameStart(NamedTuple):
    position: int
    pid: int


@per_version
def find_stretches(path: Path) -> list[Stretch]:
    """The stretches of a transport stream, or none if its picture keeps one id or it has several side by side."""
    size = path.stat().st_size
    with path.open("rb") as file:
        step = max(PROBE_BYTES, size // PROBES)
        places = [*range(0, size - PROBE_BYTES, step), max(0, size - PROBE_BYTES)]
        probed = sorted({start for place in places for start in _frame_starts(file, place, PROBE_BYTES)})
        if not 0 < sum(earlier.pid != later.pid for earlier, later in pairwise(probed)) < len(probed) / LEAST_FRAMES:
            return []
        starts = (start for place in range(0, size, BLOCK_BYTES) for start in _frame_starts(file, place, BLOCK_BYTES))
        turns = [(next(turn), 1 + sum(1 for _ in turn)) for _, turn in groupby(starts, attrgetter("pid"))]
    lasting = [first for first, frames in turns if frames >= LEAST_FRAMES]
    firsts = [next(turn) for _, turn in groupby(lasting, attrgetter("pid"))]
    if len(firsts) < 2 or len(turns) > 4 * len(firsts):
        return []
    borders = pairwise([0, *(first.position for first in firsts[1:]), size])
    return [Stretch(start, end, first.pid) for (start, end), first in zip(borders, firsts, strict=True)]


def read_stretches(
    path: Path, stretches: Sequence[Stretch], position: int, first: InputContainer
) -> Generator["av.Packet[Any]", None, None]:
    """The picture and sound from byte `position` on, as packets of the streams in `first`, the first stretch."""
    picture = next(stream for stream in first.streams if stream.id == stretches[0].pid)
    for start, end, pid in stretches:
        if position >= end:
            continue
        with open_container(path, (start, end)) as container:
            twins: dict[int, av.stream.Stream] = {each.index: picture for each in container.streams if each.id == pid}
            for sound, twin in zip(container.streams.audio, first.streams.audio, strict=False):
                if sound.codec_context and twin.codec_context and sound.codec_context.name == twin.codec_context.name:
                    twins[sound.index] = twin
            if position > start:
                container.seek(position, unsupported_byte_offset=True)
            for packet in read_packets(container, path):
                if packet.stream_index in twins:
                    packet.stream = twins[packet.stream_index]
                    yield packet


def lacks_pictures(path: Path, start: int, end: int) -> bool:
    """Whether the bytes between two frames are broken or hold other pictures, and so are more than padding."""
    try:
        with path.open("rb") as file:
            for place in range(start, end, BLOCK_BYTES):
                length = min(BLOCK_BYTES, end - place)
                if len(list(_frame_starts(file, place, length))) > LEAST_FRAMES:
                    return True
                file.seek(place)
                if not _keeps_step(file.read(length)):
                    return True
    except OSError as error:
        raise ReadFailure(path, error.strerror) from None
    return False


def _keeps_step(data: bytes) -> bool:
    return any(not data[first::size].strip(SYNC_BYTE) for size in TRANSPORT_PACKET_SIZES for first in range(size))


def _frame_starts(file: BinaryIO, place: int, length: int) -> Iterator[_FrameStart]:
    """The transport packets in `length` bytes from `place` that open a frame (ISO/IEC 13818-1, 2.4.3)."""
    file.seek(place)
    data = file.read(length + max(TRANSPORT_PACKET_SIZES) + 1)
    for match in _UNIT_START.finditer(data):
        at = match.start()
        if at < length and any(data[at + size : at + size + 1] == SYNC_BYTE for size in TRANSPORT_PACKET_SIZES):
            adaptation = 1 + data[at + 4] if data[at + 3] & 0x20 else 0
            if _PICTURE_HEADER.match(data, at + 4 + adaptation):
                yield _FrameStart(place + at, int.from_bytes(data[at + 1 : at + 3]) & 0x1FFF)
