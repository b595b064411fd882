"""Short stretches of video that any browser can play, converted when they are first asked for."""

import threading
from collections import OrderedDict
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Literal

import av

from zsvmr.export.clips import write_clip
from zsvmr.moments import Span
from zsvmr.store.files import Video
from zsvmr.video.container import blaming

Kind = Literal["mp4", "webm"]

KEPT = 32
MAX_SIDE = 854


class Previews:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._made: OrderedDict[Path, threading.Lock] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, video: Video, span: Span, kind: Kind) -> Path:
        """Requests for one stretch wait for one conversion."""
        path = self.folder / f"{video.fingerprint}-{span.start:.3f}-{span.end:.3f}.{kind}"
        with self._lock:
            making = self._made.setdefault(path, threading.Lock())
            self._made.move_to_end(path)
            if len(self._made) > KEPT:
                with suppress(OSError):
                    self._made.popitem(last=False)[0].unlink()
        with making:
            if not path.exists():
                if kind == "mp4":
                    write_clip(video.path, span, path, track=video.track, max_side=MAX_SIDE, quick=True)
                else:
                    with blaming(video.path):
                        _to_webm(self.get(video, span, "mp4"), draft := path.with_suffix(".draft"))
                    draft.replace(path)
        return path


def _to_webm(clip: Path, target: Path) -> None:
    """VP8 and Opus, for browsers that were built without H.264."""
    with av.open(str(clip)) as source, av.open(str(target), "w", "webm") as output:
        original = source.streams.video[0]
        options = {"deadline": "realtime", "cpu-used": "8", "b": "2M", "g": "30"}
        picture = output.add_stream("libvpx", original.average_rate, options, time_base=Fraction(1, 1000))
        assert isinstance(picture, av.VideoStream)
        coding, coded = picture.codec_context, original.codec_context
        coding.width, coding.height, coding.pix_fmt = coded.width, coded.height, "yuv420p"
        sound = output.add_stream("libopus", 48000) if source.streams.audio else None
        for frame in source.decode(original, *source.streams.audio):
            if isinstance(frame, av.VideoFrame):
                output.mux(picture.encode(frame))
            elif isinstance(frame, av.AudioFrame) and sound:
                output.mux(sound.encode(frame))
        output.mux([*picture.encode(), *(sound.encode() if sound else ())])
