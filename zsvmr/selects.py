"""Share footage out among the lines of a shot list, so that no stretch is picked twice."""

from collections.abc import Sequence
from dataclasses import replace

from zsvmr.moments import Moment, Span

SAME_SHARE = 0.25
"""Two moments are the same pick if this share of the shorter lies in the longer."""


def share_out(found: Sequence[Sequence[Moment]], most: Sequence[int]) -> list[list[Moment]]:
    """Each stretch goes to the line that is surest of it, and each line keeps up to `most` of what is left to it."""
    offers = sorted(((line, each) for line, some in enumerate(found) for each in some), key=lambda pair: -pair[1].score)
    kept: list[list[Moment]] = [[] for _ in found]
    taken: dict[tuple[str, int | None], list[Span]] = {}
    for line, moment in offers:
        parts = [((part.video, moment.track), Span(part.start, part.end)) for part in moment.pieces]
        is_taken = any(_is_same(span, other) for place, span in parts for other in taken.get(place, ()))
        if len(kept[line]) < most[line] and not is_taken:
            kept[line].append(replace(moment, rank=len(kept[line]) + 1))
            for place, span in parts:
                taken.setdefault(place, []).append(span)
    return kept


def _is_same(a: Span, b: Span) -> bool:
    return a.overlap(b) > SAME_SHARE * min(a.length, b.length)
