"""Decoders on the machine's video hardware. Opening one is slow and takes video memory, so they are used again."""

import threading
from contextlib import suppress
from typing import NamedTuple

import av
from av.codec.hwaccel import HWAccel, hwdevices_available

from zsvmr.video.container import MAX_PIXELS
from zsvmr.video.track import Track

CODECS = ("h264", "hevc", "vp9")
KINDS = ("videotoolbox", "cuda", "d3d11va", "vaapi")
KINDS_OF_DEVICE = {"auto": KINDS, "cuda": ("cuda",), "mps": ("videotoolbox",)}
COLOUR_TAGS = ("colorspace", "color_range", "color_primaries", "color_trc")
MAX_IDLE = 4


class Setup(NamedTuple):
    """All that a decoder is told before its first packet. `device` is as for `--device`."""

    device: str
    codec: str
    extradata: bytes | None
    colour: tuple[int, ...]


_lock = threading.Lock()
_idle: list[tuple[Setup, av.VideoCodecContext]] = []
_unusable: set[tuple[str, str]] = set()


class HardwareDecoder:
    """`context` is None if the device cannot decode this track. Closing hands it on to the next reader."""

    def __init__(self, track: Track, device: str) -> None:
        stated = track.stream.codec_context
        self._setup = Setup(device, track.codec, stated.extradata, tuple(getattr(stated, tag) for tag in COLOUR_TAGS))
        with _lock:
            places = [place for place, (setup, _) in enumerate(_idle) if setup == self._setup]
            self.context = _idle.pop(places[-1])[1] if places else _create(self._setup)

    def close(self) -> None:
        with _lock:
            if self.context:
                _idle.append((self._setup, self.context))
                del _idle[:-MAX_IDLE]
            self.context = None


def _create(setup: Setup) -> av.VideoCodecContext | None:
    if setup.codec not in CODECS or (setup.device, setup.codec) in _unusable:
        return None
    name, _, number = setup.device.partition(":")
    for kind in (kind for kind in KINDS_OF_DEVICE.get(name, ()) if kind in hwdevices_available()):
        # CUDA's primary context is one for the whole process, but FFmpeg refuses it once torch has started it.
        for options in ({"primary_ctx": "1"}, {}) if kind == "cuda" else ({},):
            with suppress(av.FFmpegError, NotImplementedError, RuntimeError):
                context = av.CodecContext.create(setup.codec, "r", HWAccel(kind, number or None, options={**options}))
                if context.is_hwaccel and isinstance(context, av.VideoCodecContext):
                    context.extradata = setup.extradata
                    context.options, context.thread_count = {"max_pixels": str(MAX_PIXELS)}, 1
                    for tag, value in zip(COLOUR_TAGS, setup.colour, strict=True):
                        setattr(context, tag, value)
                    return context
    _unusable.add((setup.device, setup.codec))
    return None
