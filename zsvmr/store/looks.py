"""Frames and snippets encoded on request. Each is kept apart from the scan, so no query changes another's answer."""

import json
import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from zsvmr.encoders import Encoder
from zsvmr.frames import Frame
from zsvmr.moments import Span, Timeline, Times, Vectors
from zsvmr.store.catalogue import Unwritable
from zsvmr.store.files import Files, Video
from zsvmr.video import open_video
from zsvmr.video.zoom import zoomed

VECTOR_TYPE = np.dtype("<f4")
FRAMES_A_SAVE = 64

_TURNS = [threading.Lock() for _ in range(32)]
"""Threads take turns on a video, because their queries often want the same frames."""

_Seen = tuple[float | None, bytes]
"""The true time and the vector, or None and nothing where the video cannot be read."""


class Looks:
    def __init__(self, files: Files, encoder: Encoder, series: str, device: str, *, zoom: bool) -> None:
        self.zoom, self.device = zoom, device
        self.files, self.catalogue, self.encoder, self.series = files, files.catalogue, encoder, series

    def look(self, video: Video, times: Times) -> Timeline:
        """See `Footage.look`."""
        rows = np.round(times[:, None] if times.ndim == 1 else times, 4).tolist()
        asked = {json.dumps(row[0] if times.ndim == 1 else row): row for row in rows}
        seen = self._saved(video, "asked", list(asked))
        if len(seen) < len(asked):
            with _TURNS[hash(video.fingerprint) % len(_TURNS)]:
                seen = self._saved(video, "asked", list(asked))
                if missing := {key: row for key, row in asked.items() if key not in seen}:
                    seen |= self._encode(video, missing, as_snippets=times.ndim == 2)
        frames = dict(sorted((time, vector) for time, vector in seen.values() if time is not None))
        vectors = np.array([np.frombuffer(vector, VECTOR_TYPE) for vector in frames.values()], np.float32)
        return Timeline(np.array(list(frames)), vectors if frames else vectors[:, None], Span(0.0, video.duration))

    def count(self, video: Video) -> int:
        sql = "SELECT count(*) FROM looks WHERE series = ? AND fingerprint = ?"
        return int(self.catalogue.read(sql, self.series, video.fingerprint)[0][0])

    def _saved(self, video: Video, column: str, values: list[str] | list[float]) -> dict[str, _Seen]:
        """Entries by what was asked. One that fails its checksum is passed over, and so gets replaced."""
        rows = self.catalogue.read(
            "SELECT asked, time, vector, checksum FROM looks WHERE series = ? AND fingerprint = ? "
            f"AND {column} IN ({','.join('?' * len(values))})",
            *(self.series, video.fingerprint, *values),
        )
        return {asked: (time, vector) for asked, time, vector, check in rows if _checksum(time, vector) == check}

    def _encode(self, video: Video, asked: dict[str, list[float]], *, as_snippets: bool) -> dict[str, _Seen]:
        video.check()
        found: dict[str, _Seen] = {}
        keys, length = list(asked), len(next(iter(asked.values())))
        step = max(1, FRAMES_A_SAVE // length)
        with open_video(video.path, self.files.reader, video.track, device=self.device) as reader:
            times, fit = [time for row in asked.values() for time in row], self.encoder.fit
            frames = zoomed(reader, times, fit) if self.zoom else reader.at(times, fit=fit)
            for first in range(0, len(keys), step):
                self.files.progress("Looking closely", first, len(keys))
                runs = {key: [frame for frame in islice(frames, length) if frame] for key in keys[first : first + step]}
                runs = {key: run for key, run in runs.items() if run}
                seen = dict(self._snippets(runs, asked) if as_snippets else self._frames(video, runs)) if runs else {}
                video.check()
                found |= self._save(video, {key: seen.get(key, (None, b"")) for key in keys[first : first + step]})
            with suppress(Unwritable):
                self.files.note_unreadable(video, reader.unreadable)
        self.files.progress("Looking closely", len(keys), len(keys))
        return found

    def _snippets(self, runs: dict[str, list[Frame]], asked: dict[str, list[float]]) -> Iterator[tuple[str, _Seen]]:
        vectors = self.encoder.encode_snippets([[frame.pixels for frame in run] for run in runs.values()])
        return ((key, (float(np.mean(asked[key])), _packed(row))) for key, row in zip(runs, vectors, strict=True))

    def _frames(self, video: Video, runs: dict[str, list[Frame]]) -> Iterator[tuple[str, _Seen]]:
        """Several times may fall on one frame, which is encoded once."""
        pixels = {frame.time: frame.pixels for [frame] in runs.values()}
        saved = self._saved(video, "time", list(pixels))
        vectors = dict(seen for key, seen in saved.items() if not key.startswith("["))
        if new := [time for time in pixels if time not in vectors]:
            vectors.update(
                zip(new, map(_packed, self.encoder.encode_frames([pixels[time] for time in new])), strict=True)
            )
        return ((key, (frame.time, vectors[frame.time])) for key, [frame] in runs.items())

    def _save(self, video: Video, seen: dict[str, _Seen]) -> dict[str, _Seen]:
        """Returns the entries that hold, which are another process's if it came first. A full disk costs no answer."""
        precision, sound = self.encoder.precision, {}
        with suppress(Unwritable), self.catalogue.writing() as database:
            sound = self._saved(video, "asked", list(seen))
            database.executemany(
                "REPLACE INTO looks VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    (self.series, video.fingerprint, key, time, vector, _checksum(time, vector), precision)
                    for key, (time, vector) in seen.items()
                    if key not in sound
                ],
            )
        return seen | sound


def _packed(vector: Vectors) -> bytes:
    return vector.astype(VECTOR_TYPE).tobytes()


def _checksum(time: float | None, vector: bytes) -> int:
    return zlib.crc32(repr(float(time or 0)).encode() + vector)
