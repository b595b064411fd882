"""A trained Moment Alignment Network as a method."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from zsvmr.encoders.devices import taking_turns
from zsvmr.errors import ModelError
from zsvmr.methods.base import Answer, Candidate, Curve, Graph, Method, Question
from zsvmr.methods.man.inputs import WordVectors, cut_clips, is_cut, make_sample
from zsvmr.methods.merge import distinct
from zsvmr.moments import Footage, Span, Timeline
from zsvmr.notices import notify

if TYPE_CHECKING:
    from zsvmr.methods.man.network import Network

_NEAR_DUPLICATE_IOU = 0.55
"""Just above the IoU of a candidate with its half, which the paper keeps apart."""
_CLEAR_DIRECTION, _STRANGE = 0.3, 0.2
"""The least length of the mean training feature that can be relied on, and the share of it that a video must have."""


@dataclass(frozen=True, eq=False)
class Man(Method):
    """`checkpoint.load_man` makes one from a checkpoint. `origin` names the checkpoint in messages."""

    name: ClassVar[str] = "man"
    reads_pictures: ClassVar[bool] = False

    network: "Network"
    words: WordVectors
    origin: str = "the network"

    @property
    def gap(self) -> float:
        return self.network.design.gap

    def __call__(self, question: Question, timeline: Timeline, footage: Footage | None = None) -> Answer:
        query, design = question.query, self.network.design
        if not timeline.extent.length:
            return Answer(query, ())
        self._check(timeline, query.text)
        sample = make_sample(cut_clips(timeline, design), query.text, design, self.words, question.embed)
        (scores,), (edges,) = self.network.predict([sample])

        # A fixed window can reach past the end of the video.
        spans, end = design.candidates(timeline.extent), timeline.extent.end
        kept = [number for number, span in enumerate(spans) if span.start < end]
        proposals = [Candidate(Span(spans[at].start, min(spans[at].end, end)), float(scores[at])) for at in kept]
        # DiDeMo ranks all of its fixed moments, however much they overlap.
        best = distinct(proposals, question.top, max_iou=1.0 if design.seconds else _NEAR_DUPLICATE_IOU)
        graph = Graph(tuple(each.span for each in proposals), edges[np.ix_(kept, kept)].astype(np.float64))
        return Answer(query, best, (_curve(query.text, timeline, proposals),), graph if design.cells else None)

    def _check(self, timeline: Timeline, text: str) -> None:
        design, wanted, given = self.network.design, self.network.feature_width, timeline.vectors.shape[1]
        if given != wanted:
            raise ModelError(f"{self.origin}: trained on features of width {wanted}, but these have width {given}")
        # Folders of features may be unnamed. One model's vectors share a direction, which another's lack.
        with taking_turns(self.network.bias.device):
            shared = self.network.clip_input.mean.numpy(force=True)
        if (
            shared @ shared > _CLEAR_DIRECTION**2
            and timeline.vectors.mean(axis=0) @ shared < _STRANGE * shared @ shared
        ):
            notify("model", f"{self.origin}: these features are unlike those it was trained on; check their model")
        if is_cut(text, design):
            notify("query", f"man reads only the first {design.max_words} words of a query")
        if design.seconds and timeline.extent.length > design.seconds:
            notify("model", f"{self.origin} searches only the first {design.seconds:g} s of a video")


def _curve(text: str, timeline: Timeline, proposals: list[Candidate]) -> Curve:
    """At each frame, the best score among the candidates that hold it."""
    scores = np.zeros(len(timeline))
    for each in sorted(proposals, key=lambda proposal: proposal.score):
        scores[(timeline.times >= each.span.start) & (timeline.times < each.span.end)] = each.score
    return Curve(text, timeline.times, scores, tuple(proposals))
