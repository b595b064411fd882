"""Decode and encode side by side: several decoders feed one encoder, whose batches run across files."""

import math
import os
import queue
import threading
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zsvmr.encoders import Encoder
from zsvmr.errors import VideoError
from zsvmr.frames import Fit, Pixels
from zsvmr.moments import Span, Times, Vectors
from zsvmr.store.scans import span_of
from zsvmr.video import Stillness, open_video

DECODERS = min(12, (os.cpu_count() or 1) + 1)
"""Decoding is all the work on a still camera, and most of it beside a GPU. The one more evens out unequal jobs."""
WAITING_FRAMES = 32 * DECODERS


@dataclass(frozen=True)
class ScanJob:
    """Some parts of one video, for one decoder. `exact` turns off cheap sample times and the reuse of vectors."""

    path: Path
    parts: tuple[int, ...]
    reader: str
    gap: float
    exact: bool
    track: int | None = None
    device: str = "cpu"
    duration: float = math.inf
    """The file may have grown since it was fingerprinted."""


class Encoded(NamedTuple):
    job: ScanJob
    part: int
    times: Times
    vectors: Vectors
    precision: str
    unreadable: tuple[Span, ...]


class Advanced(NamedTuple):
    """About this many more seconds are done."""

    seconds: float


class Failed(NamedTuple):
    job: ScanJob
    error: VideoError


class _Picture(NamedTuple):
    job: ScanJob
    time: float
    pixels: Pixels | None
    """None where the picture has not changed since the last one that was encoded."""


class _PartEnd(NamedTuple):
    job: ScanJob
    part: int
    unreadable: tuple[Span, ...]


Outcome = Encoded | Advanced | Failed
_Item = _Picture | _PartEnd | Failed | Exception | None


def encode_jobs(jobs: Sequence[ScanJob], encoder: Encoder) -> Generator[Outcome, None, None]:
    """Yield each part as it is finished. A video that cannot be read yields `Failed`, and the others go on."""
    items: queue.Queue[_Item] = queue.Queue(WAITING_FRAMES)
    todo, stop = iter(jobs), threading.Event()
    decoders = [
        threading.Thread(target=_decode_all, args=(todo, encoder.fit, items, stop), name="zsvmr-decode", daemon=True)
        for _ in range(min(DECODERS, len(jobs)))
    ]
    for decoder in decoders:
        decoder.start()
    try:
        yield from _encode_all(items, len(decoders), encoder)
    finally:
        stop.set()
        for decoder in decoders:
            while decoder.is_alive():
                _take(items, WAITING_FRAMES)
                decoder.join(0.01)


def _decode_all(todo: Iterator[ScanJob], fit: Fit, items: "queue.Queue[_Item]", stop: threading.Event) -> None:
    for job in todo:
        try:
            for item in _decode(job, fit):
                if stop.is_set():
                    return
                items.put(item)
        except Exception as error:
            items.put(Failed(job, error) if isinstance(error, VideoError) else error)
    items.put(None)


def _decode(job: ScanJob, fit: Fit) -> Iterator[_Item]:
    """Each part starts afresh, so that its vectors are the same whether or not the run was resumed there."""
    with open_video(job.path, job.reader, job.track, device=job.device) as reader:
        for part in job.parts:
            stillness = Stillness()
            span = Span(span_of(part).start, min(span_of(part).end, job.duration))
            for frame in reader.scan(span, gap=job.gap, fit=fit, exact=job.exact):
                is_still = not job.exact and stillness.is_still(frame.pixels)
                yield _Picture(job, frame.time, None if is_still else frame.pixels)
            yield _PartEnd(job, part, reader.unreadable)


def _encode_all(items: "queue.Queue[_Item]", decoders: int, encoder: Encoder) -> Iterator[Outcome]:
    times: dict[ScanJob, list[float]] = defaultdict(list)
    vectors: dict[ScanJob, list[Vectors]] = defaultdict(list)
    while decoders:
        size = encoder.batch  # The first call loads the tower, while the decoders get ahead.
        batch = [items.get(), *_take(items, size - 1)]
        pictures = [item.pixels for item in batch if isinstance(item, _Picture) and item.pixels is not None]
        fresh = iter(encoder.encode_frames(pictures) if pictures else ())
        for item in batch:
            match item:
                case _Picture(job, time, pixels):
                    times[job].append(time)
                    vectors[job].append(vectors[job][-1] if pixels is None else next(fresh))
                    yield Advanced(job.gap)
                case _PartEnd(job, part, unreadable):
                    rows = np.array(vectors.pop(job, []), np.float32)
                    yield Encoded(job, part, np.array(times.pop(job, [])), rows, encoder.precision, unreadable)
                case Failed():
                    yield item
                case Exception():
                    raise item
                case None:
                    decoders -= 1


def _take(items: "queue.Queue[_Item]", most: int) -> list[_Item]:
    """Whatever is waiting, up to `most`."""
    taken: list[_Item] = []
    with suppress(queue.Empty):
        while len(taken) < most:
            taken.append(items.get_nowait())
    return taken
