"""Labelled queries, whatever file they came from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from zsvmr.moments import Span

Rule = Literal["plain", "qvhighlights", "didemo"]
"""Which evaluator scores a dataset."""

SEGMENT_SECONDS, SEGMENTS = 5.0, 6
"""DiDeMo and TEMPO label the first 30 s of a video, in whole segments."""


class Label(NamedTuple):
    """A query, and where in `video` it happens. With no windows, it does not happen there.

    `duration` is the video's, where the annotations state it. Under the `didemo` rule, each window is one
    annotator's opinion of the same moment.
    """

    id: str
    video: str
    query: str
    windows: tuple[Span, ...]
    duration: float | None = None
    kind: str | None = None


@dataclass(frozen=True)
class Dataset:
    """Labels with distinct ids, and how to score them.

    The videos lie under `folder`. `lead_in` seconds of random video are put in front of each; windows and
    durations already count them. `dropped` rows of the file were unusable or are no part of the split.
    """

    name: str
    split: str | None
    labels: tuple[Label, ...]
    folder: Path
    rule: Rule = "plain"
    lead_in: float = 0.0
    clipped: bool = False
    dropped: int = 0
    equal_kinds: bool = False
    """Whether each kind of query weighs the same in the overall figures, however many there are of it."""
    affix: str = ""
    """A pattern for the part of a video's id that its file may have or lack."""

    @cached_property
    def has_repeats(self) -> bool:
        """Whether some event happens several times."""
        return self.rule != "didemo" and any(len(label.windows) > 1 for label in self.labels)

    @cached_property
    def by_video(self) -> dict[str, list[Label]]:
        groups: dict[str, list[Label]] = {}
        for label in self.labels:
            groups.setdefault(label.video, []).append(label)
        return groups
