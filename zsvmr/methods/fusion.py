"""Make one list of an event's occurrences from those that different sources propose."""

from collections.abc import Sequence
from dataclasses import replace

from zsvmr.methods.base import Candidate

AGREEING = 0.5
"""Two proposals are of one occurrence if this share of the shorter lies in the longer."""


def fuse(proposals: Sequence[Sequence[Candidate]]) -> list[Candidate]:
    """Best first, and apart from each other. Of two that overlap the surer stays, as `both` if each is likely."""
    if len(proposals) == 1:
        return list(proposals[0])
    kept: list[Candidate] = []
    for each in sorted((each for some in proposals for each in some), key=lambda each: -each.score):
        rival = next((at for at, better in enumerate(kept) if _agree(each, better)), None)
        if rival is None:
            kept.append(each)
        elif each.score > 0 and each.source != kept[rival].source:
            kept[rival] = replace(kept[rival], source="both", said=kept[rival].said or each.said)
    return kept


def _agree(a: Candidate, b: Candidate) -> bool:
    return a.span.overlap(b.span) > AGREEING * min(a.span.length, b.span.length)
