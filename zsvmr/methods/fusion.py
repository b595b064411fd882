"""Make one list of an event's occurrences from those that different sources propose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from zsvmr.methods.base import Candidate

AGREEING = 0.5
"""Two proposals are of one occurrence if this share of the shorter lies in the longer."""


@dataclass(frozen=True)
class Heard(Candidate):
    """A proposal of speech. `visible` is the chance that the event is meant to be seen in this video."""

    visible: float = 1.0


def fuse(proposals: Sequence[Sequence[Candidate]]) -> list[Candidate]:
    """Best first, and apart from each other. Of two that overlap the surer stays, as `both` if each is likely.

    No score rises, so the sources' ceilings hold. The order of one source's proposals never changes.
    """
    if len(proposals) == 1:
        return list(proposals[0])
    given = [each for some in proposals for each in some]
    if (visible := min((each.visible for each in given if isinstance(each, Heard)), default=1.0)) < 1:
        given = [each if isinstance(each, Heard) else each.doubted(visible) for each in given]
    kept: list[Candidate] = []
    for each in sorted(given, key=lambda each: -each.score):
        others = (at for at, better in enumerate(kept) if isinstance(better, Heard) != isinstance(each, Heard))
        if (rival := next((at for at in others if agree(each, kept[at])), None)) is None:
            kept.append(each)
        elif each.score > 0 and each.confidence is not None:
            kept[rival] = replace(kept[rival], source="both", said=kept[rival].said or each.said)
    return kept


def agree(a: Candidate, b: Candidate) -> bool:
    return a.span.overlap(b.span) > AGREEING * min(a.span.length, b.span.length)
