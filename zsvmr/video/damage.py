"""Keep account of what could not be read, and spot damage that demuxers pass over in silence."""

import os
from pathlib import Path
from typing import Any

import av

from zsvmr.moments import Span

NEARLY_TOUCHING = 0.25
TRANSPORT_PACKET_SIZES = (188, 192, 204)
SYNC_BYTE = b"\x47"


class Damage:
    """The stretches of a video that could not be read."""

    def __init__(self) -> None:
        self.spans: tuple[Span, ...] = ()

    def add(self, start: float, end: float) -> None:
        """Note a stretch, joining it to any that it nearly touches."""
        new = Span(round(max(0.0, start), 3), round(end, 3))
        apart = []
        for span in self.spans:
            if span.start - NEARLY_TOUCHING <= new.end and new.start <= span.end + NEARLY_TOUCHING:
                new = new.hull(span)
            else:
                apart.append(span)
        if new.length > 0:
            self.spans = tuple(sorted([*apart, new]))


def length_prefix(codec: str, extradata: bytes) -> int:
    """How many bytes state the length of each unit in an H.264 or HEVC packet, or 0 if none do."""
    place = {"h264": 4, "hevc": 21}.get(codec, len(extradata))
    return (extradata[place] & 3) + 1 if place < len(extradata) and extradata[0] == 1 else 0


def has_bad_length(packet: "av.Packet[Any]", prefix: int) -> bool:
    """Whether the first unit cannot fit the packet, which shows damage without any decoding."""
    return prefix > 0 and not 0 < int.from_bytes(memoryview(packet)[:prefix]) <= packet.size - prefix


def transport_cut(path: Path, pid: int) -> bool | None:
    """Whether an MPEG transport stream, which states no length, has lost its end. None means probably.

    A whole file holds whole transport packets, and nearly always pads the last one of its last picture.
    """
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - (1 << 18)))
        tail = file.read()
    for size in TRANSPORT_PACKET_SIZES:
        headers = range(len(tail) - (188 if size == 192 else size), -1, -size)
        if all(tail[at] == SYNC_BYTE[0] for at in headers[:8]):
            last = next((at for at in headers if int.from_bytes(tail[at + 1 : at + 3]) & 0x1FFF == pid), None)
            return False if last is None or tail[last + 3] & 0x20 else None
    return True
