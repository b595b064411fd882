"""Decode a few frames of a GOP, and of the rest only what they refer to."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

import av
from av.codec.hwaccel import HWAccel, hwdevices_available

from zsvmr.video.container import MAX_PIXELS
from zsvmr.video.gops import Gop
from zsvmr.video.player import decode
from zsvmr.video.reader import ROUNDING
from zsvmr.video.track import Coded, Track

DEVICES = ("videotoolbox", "cuda", "d3d11va", "vaapi")
HARDWARE_CODECS = ("h264", "hevc", "vp9")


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


def hardware_context(track: Track) -> av.VideoCodecContext | None:
    """A decoder on the machine's video hardware, if it has some for this codec."""
    if track.codec not in HARDWARE_CODECS or not (device := _working_device()):
        return None
    with suppress(av.FFmpegError, NotImplementedError, RuntimeError):
        context = av.CodecContext.create(track.codec, "r", HWAccel(device))
        assert isinstance(context, av.VideoCodecContext)
        context.extradata = track.stream.codec_context.extradata
        context.options, context.thread_count = {"max_pixels": str(MAX_PIXELS)}, 1
        return context
    return None


@cache
def _working_device() -> str | None:
    """FFmpeg lists the devices that it was built for, and raises on those that the machine lacks."""
    for device in DEVICES:
        if device in hwdevices_available():
            with suppress(av.FFmpegError, NotImplementedError, RuntimeError):
                av.CodecContext.create("h264", "r", HWAccel(device))
                return device
    return None
