"""Cut a track into groups of pictures (GOPs), each from one keyframe to the next, that decode on their own."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from zsvmr.video.reader import ROUNDING
from zsvmr.video.track import REORDERING, Coded, Track

MAX_PACKETS, MAX_BYTES = 1200, 128 << 20


@dataclass(frozen=True)
class Gop:
    """All that is needed to show the times from the keyframe at `start` until `end`.

    A GOP too long to hold comes in several parts with the same start, and with no packets.
    """

    start: float
    end: float
    packets: list[Coded]

    def holds(self, time: float) -> bool:
        return time + ROUNDING < self.end


class Gops:
    """Finds the GOP for a time, by reading on if it is near and by seeking if not."""

    def __init__(self, track: Track) -> None:
        self._track = track
        self._current: Gop | None = None
        self._following: Iterator[Gop] = iter(())

    def at(self, time: float) -> Gop:
        gop = self._current
        if gop is None or not gop.start <= max(time, self._track.first) + ROUNDING < gop.end + 2 * (
            gop.end - gop.start
        ):
            self._following, gop = _split(self._track.packets(time)), None
        while gop is None or not gop.holds(time):
            gop = next(self._following)
        self._current = gop
        return gop

    def keyframes(self, start: float, end: float) -> list[float]:
        """The times of the keyframes in [start, end)."""
        self._current = None
        times = set()
        for coded in self._track.packets(start):
            if coded.time > end + REORDERING:
                break
            if coded.key and not coded.hidden and start <= coded.time < end:
                times.add(coded.time)
        return sorted(times)


def _split(packets: Iterator[Coded]) -> Iterator[Gop]:
    """The last GOP never ends. Frames stored after a keyframe but shown before it belong to the earlier GOP."""
    start, size, whole = -inf, 0, True
    held: list[Coded] = []
    following: Coded | None = None
    for coded in packets:
        if following and coded.time >= following.time:
            yield Gop(start, following.time, held if whole else [])
            start, held, size, whole, following = following.time, [following], 0, True, None
        if coded.key and start == -inf:
            start = coded.time
        elif coded.key and coded.time > start and not following:
            following = coded
        if coded.time >= start:
            held.append(coded)
            size += coded.packet.size
        if len(held) > MAX_PACKETS or size > MAX_BYTES:
            if not following:
                yield Gop(start, held[len(held) // 2].time, [])
            held, size, whole = [], 0, False
    if following:
        yield Gop(start, following.time, held if whole else [])
        start, held, whole = following.time, [following], True
    yield Gop(start, inf, held if whole else [])
