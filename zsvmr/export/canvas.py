"""Bring decoded frames upright onto a canvas of one size and one colour space."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, groupby
from typing import NamedTuple

import av
from av.filter import Graph
from av.video.reformatter import ColorPrimaries, ColorTrc

from zsvmr.export.hdr import HDR_CURVES, tone_mapping
from zsvmr.video.filters import release
from zsvmr.video.picture import Orientation, assumed_matrix
from zsvmr.video.player import Shown

BT709_MATRIX, BT2020_MATRIX = 1, 9
SCALING = "bicubic+accurate_rnd+full_chroma_int"


class Form(NamedTuple):
    """All that the filters are built for. It can change in the middle of a file."""

    width: int
    height: int
    format: str
    curve: int
    is_untagged_hd: bool
    is_interlaced: bool

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Form":
        untagged = assumed_matrix(frame) is not None
        return cls(frame.width, frame.height, frame.format.name, frame.color_trc, untagged, frame.interlaced_frame)


@dataclass(frozen=True)
class Canvas:
    """Even sides, in 8-bit 4:2:0: BT.709, or BT.2020 where `curve` is one of the `HDR_CURVES`."""

    width: int
    height: int
    curve: int = ColorTrc.BT709

    @classmethod
    def fitting(cls, width: int, height: int, curve: int = ColorTrc.BT709) -> "Canvas":
        return cls(_even(width), _even(height), curve if curve in HDR_CURVES else ColorTrc.BT709)

    @property
    def matrix(self) -> int:
        return BT2020_MATRIX if self.curve in HDR_CURVES else BT709_MATRIX

    @property
    def primaries(self) -> int:
        return ColorPrimaries.BT2020 if self.curve in HDR_CURVES else ColorPrimaries.BT709

    def draw(self, pictures: Iterable[Shown], orientation: Orientation) -> Iterator[Shown]:
        """The same pictures, deinterlaced, upright, and centred between black bars if their shape differs."""
        for form, alike in groupby(pictures, lambda shown: Form.of(shown.frame)):
            graph, waiting = self._graph(form, orientation), deque[Shown]()
            try:
                for count, shown in enumerate(chain(alike, [None])):
                    if shown:
                        shown.frame.pts = count
                        waiting.append(shown)
                    graph.push(shown.frame if shown else None)
                    for frame in _ready(graph):
                        yield replace(waiting.popleft(), frame=frame)
            finally:
                release(graph)

    def _graph(self, form: Form, orientation: Orientation) -> Graph:
        across, down = orientation.size(form.width, form.height)
        scale = min(self.width / across, self.height / down)
        size = [_even(round(across * scale)), _even(round(down * scale))]
        if self.width - size[0] <= 2 and self.height - size[1] <= 2:
            size = [self.width, self.height]
        width, height = size[::-1] if orientation.transpose else size
        scaling = f"{width}:{height}:flags={SCALING}" + (":in_color_matrix=bt709" if form.is_untagged_hd else "")
        encoding = f"out_range=tv:out_color_matrix={self.matrix}"
        steps = [("scale", f"{scaling}:{encoding}")]
        if form.curve in HDR_CURVES and self.curve not in HDR_CURVES:
            steps = [("scale", scaling), *tone_mapping(form.curve), ("scale", encoding)]
        if form.is_interlaced:
            steps.insert(0, ("bwdif", "mode=send_frame"))
        turns = [
            ("transpose", "cclock_flip", orientation.transpose),
            ("hflip", "", orientation.hflip),
            ("vflip", "", orientation.vflip),
            ("pad", f"{self.width}:{self.height}:-1:-1", size != [self.width, self.height]),
        ]
        steps += [("format", "yuv420p"), *((name, arguments) for name, arguments, is_needed in turns if is_needed)]
        graph = Graph()
        source = graph.add_buffer(
            width=form.width, height=form.height, format=av.VideoFormat(form.format), time_base=Fraction(1)
        )
        filters = [graph.add(name, arguments or None) for name, arguments in steps]
        graph.link_nodes(source, *filters, graph.add("buffersink")).configure()
        return graph


def _ready(graph: Graph) -> Iterator[av.VideoFrame]:
    while True:
        try:
            yield graph.vpull()
        except (BlockingIOError, EOFError):
            return


def _even(length: int) -> int:
    return max(2, length - length % 2)
