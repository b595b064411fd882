"""Each video's grid of movement, in stretches that are measured when they are first wanted."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

import numpy as np

from zsvmr.errors import VideoError
from zsvmr.moments import ALL_TIME, Activity, Span
from zsvmr.store.catalogue import Unwritable
from zsvmr.store.files import Files, OnError, Video, first_copies
from zsvmr.store.pipeline import DECODERS
from zsvmr.store.scans import PART_SECONDS
from zsvmr.video import open_video
from zsvmr.video.activity import measure, settings

SAMPLE = np.dtype([("time", "<f8"), ("cells", "u1", Activity.BYTES)])

_Stretches = list[tuple[Span, Activity]]


class Activities:
    def __init__(self, files: Files, device: str) -> None:
        self.files, self.catalogue, self.device = files, files.catalogue, device
        self.series = json.dumps({"reader": files.reader, "activity": settings()})

    def of(self, video: Video, wanted: Span = ALL_TIME) -> Activity:
        """Raises `VideoError` if some of it is still to be measured, and cannot be."""
        stretches = self._saved(video, wanted)
        stretches += [(span, self._measure(video, span)) for span in _lacking(video, wanted, [s for s, _ in stretches])]
        return Activity.joined([(found, 0.0) for _, found in sorted(stretches, key=lambda pair: pair[0])]).within(
            wanted
        )

    def prepare(self, videos: Sequence[Video], wanted: Mapping[str, Span], on_error: OnError) -> list[Video]:
        """Measure what is missing, several stretches at a time, and return the videos that did not fail."""
        known, failed = defaultdict(list), set()
        sql = "SELECT fingerprint, start, end FROM activity WHERE series = ? AND fingerprint IN "
        listed = json.dumps([video.fingerprint for video in videos])
        for key, start, end in self.catalogue.read(f"{sql} (SELECT value FROM json_each(?))", self.series, listed):
            known[key].append(Span(start, end))
        jobs = [
            (video, span)
            for video in first_copies(videos)
            for span in _lacking(video, wanted.get(video.fingerprint, ALL_TIME), known[video.fingerprint])
        ]
        pool = ThreadPoolExecutor(DECODERS)
        try:
            futures = {pool.submit(lambda job: len(self._measure(*job).times), job): job[0] for job in jobs}
            for done, future in enumerate(as_completed(futures), 1):
                self.files.progress("Finding movement", done, len(jobs))
                try:
                    future.result()
                except VideoError as error:
                    if futures[future].fingerprint not in failed:
                        failed.add(futures[future].fingerprint)
                        on_error(error)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return [video for video in videos if video.fingerprint not in failed]

    def _saved(self, video: Video, wanted: Span) -> _Stretches:
        """A row that is damaged is passed over, and so gets replaced. zlib keeps a checksum."""
        sql = "SELECT start, end, samples FROM activity WHERE series = ? AND fingerprint = ? AND end > ? AND start < ?"
        stretches, reached = [], 0.0
        for start, end, packed in sorted(self.catalogue.read(sql, self.series, video.fingerprint, *_pair(wanted))):
            with suppress(zlib.error, TypeError, ValueError):
                samples = np.frombuffer(zlib.decompress(packed), SAMPLE)
                found = Activity(samples["time"], samples["cells"]).within(Span(max(start, reached), end))
                stretches.append((Span(start, end), found))
                reached = max(reached, end)
        return stretches

    def _measure(self, video: Video, span: Span) -> Activity:
        video.check()
        with open_video(video.path, self.files.reader, video.track, device=self.device) as reader:
            found, unreadable = measure(reader, span), reader.unreadable
        video.check()
        samples = np.empty(len(found.times), SAMPLE)
        samples["time"], samples["cells"] = found.times, found.packed
        with suppress(Unwritable):
            self.files.note_unreadable(video, unreadable)
            with self.catalogue.writing() as database:
                row = self.series, video.fingerprint, *_pair(span), zlib.compress(samples.tobytes())
                database.execute("REPLACE INTO activity VALUES (?, ?, ?, ?, ?)", row)
        return found


def _lacking(video: Video, wanted: Span, known: Sequence[Span]) -> Iterator[Span]:
    """In pieces no longer than a part of a scan, so that a crash loses little."""
    reached, end = wanted.start, min(wanted.end, video.duration)
    for span in [*sorted(known), Span(end, end)]:
        while reached < (stop := min(span.start, end, reached + PART_SECONDS)):
            yield Span(reached, stop)
            reached = stop
        reached = max(reached, span.end)


def _pair(span: Span) -> tuple[float, float]:
    return span.start, span.end
