"""Algorithm 1 of Luo et al., "Zero-Shot Video Moment Retrieval from Frozen Vision-Language Models" (WACV 2024).

The paper clusters I3D or C3D features and scores with InternVideo. Here one encoder does both, unless the
timeline is a `TwoViews`. docs/paper.md lists the choices made where the paper is silent.
"""

import zlib
from dataclasses import dataclass, field, fields, replace
from typing import ClassVar, Literal, get_args

import numpy as np

from zsvmr.errors import InputError
from zsvmr.methods import propose
from zsvmr.methods.base import Answer, Curve, Method, Question
from zsvmr.methods.merge import distinct, merge
from zsvmr.methods.refine import refine
from zsvmr.moments import Footage, Timeline, Vectors

_LIMITS = {
    "snippets": (1, 4096),
    "frames_per_snippet": (1, 64),
    "k": (1, 64),
    "lambda_": (0, 1000),
    "context": (0, 4096),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class TwoViews(Timeline):
    """A timeline whose `vectors` are for scoring, with a second set of features, one row a snippet, to cluster."""

    visual: Vectors


@dataclass(frozen=True)
class Paper(Method):
    """The paper's method. The defaults are its constants; the other values are its ablations."""

    name: ClassVar[str] = "paper"

    snippets: int = field(default=32, metadata={"help": "Equal parts into which a video is cut."})
    frames_per_snippet: int = field(default=1, metadata={"help": "Frames read from each snippet."})
    k: int = field(default=6, metadata={"help": "Proposals for each simple query."})
    lambda_: float = field(default=0.5, metadata={"help": "Weight of the context in refinement (Eq. 5)."})
    context: int = field(default=2, metadata={"help": "Snippets on each side that refine a snippet (Eq. 5)."})
    refinement: bool = field(default=True, metadata={"help": "Refine the features by the query (Eq. 3-5)."})
    bottom_up: bool = field(default=True, metadata={"help": "Search for each verb apart, then merge (Eq. 6, 9)."})
    proposals: Literal["kmeans", "random", "sliding", "abrupt"] = field(
        default="kmeans", metadata={"help": "How proposals are made (Table 11)."}
    )
    cluster_span: propose.ClusterSpan = field(
        default="timed",
        metadata={
            "help": "A cluster's span: first to last snippet (hull), so with time as a feature (timed), or runs."
        },
    )
    seed: int = field(default=0, metadata={"help": "Seed of everything random."})

    def __post_init__(self) -> None:
        for option in fields(self):
            value, name = getattr(self, option.name), option.name.strip("_").replace("_", "-")
            if choices := get_args(option.type):
                if value not in choices:
                    raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
            elif option.name in _LIMITS:
                low, high = _LIMITS[option.name]
                kinds, noun = ((int, float), "number") if option.type is float else ((int,), "whole number")
                if not (isinstance(value, kinds) and low <= value <= high):
                    raise InputError(f"{name} must be a {noun} from {low} to {high}, not {value!r}")
            elif not isinstance(value, bool):
                raise InputError(f"{name} must be true or false, not {value!r}")

    @property
    def parser(self) -> str:
        """Eq. 6."""
        return "verbs" if self.bottom_up else "whole"

    def unparsed(self) -> Method:
        return replace(self, bottom_up=False)

    def sample(self, footage: Footage) -> Timeline:
        """Frames spread evenly over each snippet. A video with fewer frames than snippets gives each frame once."""
        count = self.snippets * self.frames_per_snippet
        times = (np.arange(count) + 0.5) * (footage.duration / count)
        return footage.look(times if self.frames_per_snippet == 1 else times.reshape(self.snippets, -1))

    def __call__(self, question: Question, timeline: Timeline, footage: Footage | None = None) -> Answer:
        query = question.query
        texts = [event.text for event in query.events]
        curves = tuple(self._curve(timeline, *pair) for pair in zip(texts, question.vectors(texts), strict=True))
        return Answer(query, distinct(merge(curves), question.top), curves)

    def _curve(self, timeline: Timeline, text: str, vector: Vectors) -> Curve:
        """The loop body of Algorithm 1, for one simple query."""
        scores = timeline.vectors.astype(np.float64) @ vector  # Eq. 2
        features = timeline.visual if isinstance(timeline, TwoViews) else timeline.vectors
        if self.refinement:
            features = refine(features, scores, weight=self.lambda_, context=self.context)
        proposals = propose.score_proposals(self._propose(features, text), scores, timeline.edges())
        return Curve(text, timeline.times, scores, proposals)

    def _propose(self, features: Vectors, text: str) -> list[range]:
        match self.proposals:
            case "kmeans":
                return propose.by_kmeans(features, self.k, span=self.cluster_span, seed=self.seed)
            case "abrupt":
                return propose.by_abrupt_change(features, self.k)
            case "sliding":
                return propose.by_sliding_window(len(features), self.k)
            case "random":
                # The text is part of the seed, or every query would draw the same k spans.
                random = np.random.default_rng([self.seed, zlib.crc32(text.encode())])
                return propose.by_chance(len(features), self.k, random)
