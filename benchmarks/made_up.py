"""Libraries of any size: tiny files, and made-up vectors that behave as a real model's do.

All frames share a direction, the mean of some real photos. They come in shots of similar frames, and each shot shows
one of the bank's captions. A few shots show one of the `PRESENT` sentences instead, more or less clearly.
"""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np
from skimage import data

from benchmarks.harness import QUERIES, distinct
from tests.fakes import write_colour_video
from zsvmr import Locator
from zsvmr.encoders import Encoder
from zsvmr.encoders.queries import Picture
from zsvmr.moments import Span, Timeline, Vectors, unit
from zsvmr.store.files import Video
from zsvmr.store.indexer import reraise
from zsvmr.store.scans import part_count, span_of

GAP, SHOT_FRAMES, POOL = 2.0, 6, 16_384
SHARED, SHOWN, SHOT, FRAME = 0.7, (0.12, 0.26), 0.6, 0.3
"""The lengths of a vector's parts. Frames of a shot have a cosine of about 0.9, and others of about 0.5."""
PRESENT = QUERIES[:10]
ABSENT = [
    f"{what} {where}"
    for where in ("at dawn", "in the rain", "seen from above", "in a museum", "on an island")
    for what in ("a walrus", "a glass harp", "a steam roller", "a chess clock", "a totem pole")
]


class MadeUp:
    """About `occurrences` shots of the whole library show each of the `present` sentences."""

    def __init__(
        self, folder: Path, encoder: Encoder, files: int, seconds: int, present: Sequence[str], occurrences: int
    ) -> None:
        self.videos, self.store, self.seconds = folder / "videos", folder / "store", seconds
        self.locator = Locator(model=encoder, effort="fast", store=self.store)
        contrast, random = encoder.contrast(), np.random.default_rng(0)
        photos = data.astronaut, data.chelsea, data.coffee, data.rocket
        shared = unit(encoder.encode_frames([Picture("", load()).fitted(encoder.fit) for load in photos]).mean(axis=0))
        self.shared, self.captions = SHARED * shared, contrast.rivals[: contrast.starts[1]]
        self.present = contrast(encoder.encode_texts(present))
        self.chance = occurrences * len(present) / (files * seconds / GAP / SHOT_FRAMES)
        self.noise = unit(random.standard_normal((POOL, len(shared)), np.float32))
        self.files = self._write(files)

    def timeline(self, number: int) -> Timeline:
        """The vectors of a video before they are stored."""
        random, times = np.random.default_rng(number), np.arange(1, self.seconds, GAP)
        shots = np.cumsum(random.random(len(times)) < 1 / SHOT_FRAMES)
        count = shots[-1] + 1

        def drawn(rows: Vectors, many: int) -> Vectors:
            return rows[random.integers(len(rows), size=many)]

        shown, is_present = drawn(self.captions, count), random.random(count) < self.chance
        shown[is_present] = drawn(self.present, is_present.sum())
        own = unit(drawn(self.noise, count) + drawn(self.noise, count))
        centres = self.shared + random.uniform(*SHOWN, (count, 1)).astype(np.float32) * shown + SHOT * own
        return Timeline(times, unit(centres[shots] + FRAME * drawn(self.noise, len(times))), Span(0, self.seconds))

    def _write(self, files: int) -> list[Video]:
        self.videos.mkdir(parents=True)
        one = write_colour_video(self.videos.with_name("one.mp4"), [("grey", self.seconds)], rate=Fraction(1, 12))
        paths = [self.videos / f"take {number} of many.mp4" for number in range(files)]
        for number, path in enumerate(paths):
            path.write_bytes(distinct(one.read_bytes(), number))
        indexer = self.locator.indexer
        videos, scans = indexer.files.identify(paths, reraise), indexer.scans(GAP)
        for number, video in enumerate(videos):
            timeline = self.timeline(number)
            for part in range(part_count(video)):
                own = slice(*np.searchsorted(timeline.times, [span_of(part).start, span_of(part).end]))
                scans.save(video, part, timeline.times[own], timeline.vectors[own], "fp32")
        return videos
