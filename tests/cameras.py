"""Stand-ins for a recorder: folders of short files, and files that grow."""

import json
import os
import time
from contextlib import contextmanager
from datetime import datetime, timedelta
from fractions import Fraction

import av
import numpy as np

from tests.fakes import COLOURS
from zsvmr.methods.confidence import CALIBRATIONS

START = datetime(2026, 3, 14, 23, 59)
RATE = 5


def calibrate(monkeypatch):
    """Give the colour encoder the default model's calibration."""
    monkeypatch.setitem(CALIBRATIONS, "colours", next(iter(CALIBRATIONS.values())))


@contextmanager
def time_zone(name):
    before = os.environ.get("TZ")
    os.environ["TZ"] = name
    time.tzset()
    try:
        yield
    finally:
        os.environ.pop("TZ") if before is None else os.environ.update(TZ=before)
        time.tzset()


def write_frames(path, frames, *, rate=RATE, options=None, metadata=None):
    with av.open(str(path), "w", options=options or {}) as container:
        container.metadata.update(metadata or {})
        stream = container.add_stream("libx264", rate=Fraction(rate), options={"preset": "ultrafast", "g": str(rate)})
        for number, pixels in enumerate(frames):
            if not number:
                stream.codec_context.height, stream.codec_context.width = pixels.shape[:2]
                stream.codec_context.pix_fmt = "yuv420p"
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())
    return path


def room(start, end, visits):
    """A grey room from second `start` to `end`. During a visit a red block fills most of it, and moves."""
    for number in range(round(start * RATE), round(end * RATE)):
        pixels = np.full((48, 64, 3), COLOURS["grey"], np.uint8)
        if any(first <= number / RATE < last for first, last in visits):
            pixels[:] = COLOURS["red"]
            pixels[:, (left := 7 * number % 60) : left + 4] = 0
        yield pixels


def record(folder, numbers, visits, *, seconds=20, name="%Y%m%d_%H%M%S.mp4"):
    """The files with these numbers, of a recording that began at `START`."""
    paths = []
    for number in numbers:
        path = folder / f"{START + timedelta(seconds=number * seconds):{name}}"
        path.parent.mkdir(parents=True, exist_ok=True)
        paths.append(write_frames(path, room(number * seconds, (number + 1) * seconds, visits)))
    return paths


def stream_bytes(path, seconds, visits):
    """A whole MPEG-TS, Matroska or fragmented MP4 file, and for each second the length at which it holds that much."""
    options = {".mp4": {"movflags": "frag_keyframe+empty_moov"}, ".mkv": {"live": "1", "cluster_time_limit": "900"}}
    write_frames(path, room(0, seconds, visits), options=options.get(path.suffix))
    with av.open(str(path)) as container:
        starts = [packet.pos for packet in container.demux() if packet.size and packet.is_keyframe]
    content = path.read_bytes()
    path.unlink()
    return content, [*starts, len(content)]


def grow(path, content, size):
    with path.open("ab") as file:
        file.write(content[file.tell() : size])


def on_the_clock(moment):
    """Seconds from `START` to a moment's two ends."""
    fields = moment if isinstance(moment, dict) else moment.to_json()
    return tuple((datetime.fromisoformat(fields[end]) - START).total_seconds() for end in ("clock_start", "clock_end"))


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]
