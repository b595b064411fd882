"""Decode a few frames of a GOP, and of the rest only what they refer to."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

import av

from zsvmr.video.gops import Gop
from zsvmr.video.player import decode
from zsvmr.video.reader import ROUNDING
from zsvmr.video.track import Coded, Track


def on_screen(gop: Gop, times: Sequence[float]) -> list[Coded]:
    """The packet of the frame on screen at each time, or none at all if the GOP shows nothing."""
    shown = sorted((coded for coded in gop.packets if not coded.hidden), key=lambda coded: coded.time)
    starts = [coded.time for coded in shown]
    return [shown[max(0, bisect_right(starts, time + ROUNDING) - 1)] for time in times] if shown else []


def skim(context: av.VideoCodecContext, gop: Gop, wanted: Sequence[Coded]) -> Iterator[tuple[float, av.VideoFrame]]:
    """Yield those of the wanted frames that come out whole, each with its time."""
    times = {coded.packet.pts: coded.time for coded in wanted}
    last = max(index for index, coded in enumerate(gop.packets) if coded.packet.pts in times)
    context.flush_buffers()
    for packet in [*(coded.packet for coded in gop.packets[: last + 1]), None]:
        context.skip_frame = "DEFAULT" if packet is None or packet.pts in times else "NONREF"
        for frame in decode(context, packet):
            if frame.pts in times and not frame.is_corrupt:
                yield times[frame.pts], frame


def stands_alone(track: Track, gop: Gop) -> bool:
    """Whether a GOP's keyframe is a whole picture. With intra refresh it is only the start of one."""
    return not (gop.packets and track.labelled) or gop.packets[0].hidden or decodes(track, gop, gop.packets[0])


def decodes(track: Track, gop: Gop, coded: Coded) -> bool:
    """Whether one frame of a GOP comes out whole."""
    return any(skim(track.stream.codec_context, gop, [coded]))
