"""Find cuts to the frame, with FFmpeg's scene change detector, `scdet`."""

from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

from zsvmr.moments import ShotCut, Span
from zsvmr.video.container import blaming
from zsvmr.video.player import Player
from zsvmr.video.probe import probe
from zsvmr.video.reader import ROUNDING

WIDTH, HEIGHT = 128, 72
LEAST_SCORE = 2.0
LEAD_FRAMES = 2
"""The detector compares each change with the one before it."""
SETTINGS = f"scdet {WIDTH}x{HEIGHT} {LEAST_SCORE}"
"""Stored cuts are kept under this."""


def find_cuts(path: Path, span: Span, track: int | None = None) -> list[ShotCut]:
    """The frames after the start of `span`, and up to its end, that may open a shot."""
    opened, _, _ = probe(path, track)
    graph, scaler, cuts = av.filter.Graph(), VideoReformatter(), []
    graph.threads = 1
    source = graph.add_buffer(width=WIDTH, height=HEIGHT, format="rgb24", time_base=Fraction(1, 1000))
    graph.link_nodes(source, graph.add("scdet", "threshold=100"), graph.add("buffersink"))
    graph.configure()
    with closing(opened), blaming(path):
        for shown in Player(opened).play(max(0.0, span.start - LEAD_FRAMES * opened.period)):
            if shown.time > span.end + ROUNDING:
                break
            small = scaler.reformat(shown.frame, WIDTH, HEIGHT, "rgb24", interpolation="AREA", threads=1)
            graph.vpush(av.VideoFrame.from_ndarray(small.to_ndarray(), format="rgb24"))
            score = float(graph.vpull().metadata["lavfi.scd.score"])
            if score >= LEAST_SCORE and shown.time > span.start + ROUNDING:
                cuts.append(ShotCut(shown.time, score))
    return cuts
