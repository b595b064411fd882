"""What files and recordings cover of the wall clock, and what to tell a user who asks for more."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from zsvmr.clock import format_time
from zsvmr.moments import Span
from zsvmr.notices import notify
from zsvmr.recordings.chains import HOUR, F, Link
from zsvmr.recordings.names import hour_of, read_name
from zsvmr.recordings.recording import Recording
from zsvmr.recordings.when import Period, describe

DOUBT = HOUR
"""A name may be this far out, in the hour that repeats."""
LAST_DAYS = 3 * 86_400.0
"""A period with no date falls within this long of the last file's start."""
GAPS_NAMED = 3


def near(paths: Sequence[Path], period: Period) -> list[Path]:
    """Those whose names may put them in the period; and of each camera the first, the last and the two beside it."""
    hours: dict[str, list[int]] = defaultdict(list)
    for at, path in enumerate(paths):
        hours[hour_of(path)].append(at)
    named = [(read_name(paths[places[0]]), places) for places in hours.values()]
    dated = sorted(
        (name.start.timestamp(), at) for at, (name, _) in enumerate(named) if name.start and not name.other_start
    )
    if not dated:
        return list(paths)
    span = period.span if period.is_dated else Span(dated[-1][0] - LAST_DAYS, math.inf)
    outside: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for start, at in dated:
        if not span.start - DOUBT - HOUR <= start <= span.end + HOUR:
            outside[named[at][0].camera, start > span.end].append(at)
    unwanted: set[int] = set()
    for some in outside.values():
        for kin in _by_exact_name(some, [named[at][0].exact for at in some]):
            places = [place for at in kin for place in sorted(named[at][1], key=lambda place: os.fspath(paths[place]))]
            unwanted.update(places[1:-1])
    return [path for at, path in enumerate(paths) if at not in unwanted]


def _by_exact_name(places: list[int], exact: list[str]) -> list[list[int]]:
    """Unless the names differ by a counter."""
    if 2 * len(set(exact)) > len(exact):
        return [places]
    return [[at for at, name in zip(places, exact, strict=True) if name == each] for each in set(exact)]


def covered(chains: Iterable[Sequence[Link[F]]]) -> Span | None:
    """From the first start to the last end that is known, in Unix time."""
    periods = [period for links in chains for link in (links[0], links[-1]) if (period := link.period)]
    return Span(min(each.start for each in periods), max(each.end for each in periods)) if periods else None


def window_of(links: Sequence[Link[F]], span: Span) -> Span | None:
    """A stretch of Unix time on a recording's own clock. None if no file was recorded in it."""
    inside = [(link, period) for link in links if (period := link.period) and period.overlap(span)]
    if not inside:
        return None
    (first, opening), (last, closing) = inside[0], inside[-1]
    return Span(
        first.offset + max(0.0, span.start - opening.start), last.offset + min(span.end, closing.end) - closing.start
    )


def note_gaps(recording: Recording[F]) -> None:
    if not recording.gaps:
        return
    pairs = _around_gaps(recording)
    named = [
        describe(Span(before.end, after.start))
        if (before := one.period) and (after := other.period)
        else f"for about {format_time(other.offset - one.span.end)} after {one.file.path.name}"
        for one, other in pairs[:GAPS_NAMED]
    ]
    more = f", and in {len(pairs) - GAPS_NAMED:,} more gaps" if len(pairs) > GAPS_NAMED else ""
    notify("clock", f"a gap follows: there is no footage {', '.join(named)}{more}", pairs[0][0].file.path)


def _around_gaps(recording: Recording[F]) -> list[tuple[Link[F], Link[F]]]:
    ends = {gap.end for gap in recording.gaps}
    return [(one, other) for one, other in pairwise(recording.links) if other.offset in ends]


def note_outside(span: Span, footage: Span) -> None:
    place = "in a gap of" if span.overlap(footage) else "outside"
    notify("clock", f"the range {describe(span)} lies {place} the footage, which runs {describe(footage)}")
