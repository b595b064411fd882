"""Check what format 1 recorded of a video, the first time that the file is met again.

Release 0.1.0 could take a still for the video, stop at a change of stream ids, and take a jump of the clock for damage.
"""

import json
import sqlite3
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from zsvmr.moments import Span
from zsvmr.store.scans import PART_SECONDS
from zsvmr.video.container import blaming, open_container
from zsvmr.video.probe import probe
from zsvmr.video.streams import picture_streams, prominence
from zsvmr.video.track import BROADCAST_FORMATS

SAME_LENGTH = 0.01


class Mistakes(NamedTuple):
    is_other_video: bool
    not_damaged: list[Span]
    """The stretches that were recorded as unreadable, and are not."""
    damaged: list[Span]

    def mend(self, database: sqlite3.Connection, fingerprint: str, reader: str) -> None:
        """Remove the vectors that stand for the wrong pictures, or that leave some out. All others stay."""
        ours = "fingerprint = ? AND json_extract(series, '$.reader') = ?"
        if self.is_other_video:
            for table in ("scans", "looks"):
                database.execute(f"DELETE FROM {table} WHERE {ours}", (fingerprint, reader))
            database.execute("DELETE FROM videos WHERE fingerprint = ? AND reader = ?", (fingerprint, reader))
        elif self.not_damaged:
            parts = [(fingerprint, reader, s.start // PART_SECONDS, s.end // PART_SECONDS) for s in self.not_damaged]
            database.executemany(f"DELETE FROM scans WHERE {ours} AND part BETWEEN ? AND ?", parts)
            database.execute(f"DELETE FROM looks WHERE {ours} AND time IS NULL", (fingerprint, reader))
            database.execute(
                "UPDATE videos SET unreadable = ? WHERE fingerprint = ? AND reader = ?",
                (json.dumps([[span.start, span.end] for span in self.damaged]), fingerprint, reader),
            )


def find_mistakes(path: Path, duration: float, unreadable: Sequence[Span]) -> Mistakes:
    """Compare the recorded `duration` and `unreadable` stretches with the file. No frame is encoded."""
    track, info, _ = probe(path)
    with blaming(path), closing(track), open_container(path) as container:
        taken_then = max(picture_streams(container), key=prominence)
        if abs(info.duration - duration) > SAME_LENGTH or taken_then.index != track.stream.index:
            return Mistakes(True, [], [])
        if not unreadable or track.format not in BROADCAST_FORMATS:
            return Mistakes(False, [], list(unreadable))
        deque(track.packets(0), maxlen=0)
    damaged = [span for span in unreadable if any(span.overlap(found) for found in track.damage.spans)]
    return Mistakes(False, [span for span in unreadable if span not in damaged], damaged)
