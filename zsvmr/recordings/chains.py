"""Sort files into recordings. A file that follows on from no other is a recording by itself."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from zsvmr.moments import Span
from zsvmr.recordings.names import Name, read_name
from zsvmr.recordings.starts import File, later, starts_of

F = TypeVar("F", bound=File)
Item = TypeVar("Item")

PAUSE, OVERLAP = 2.5, 10.0
"""A file follows on if it starts at most this long after the last one's end, or before it. Names hold whole seconds."""
SAME_STREAM = 0.5
"""Numbered files are one stream if their timestamps run on to within this."""
HOUR = 3600.0
CHANGEOVER_MONTHS, CHANGEOVER_HOURS = (3, 4, 9, 10, 11), (23, 0, 1, 2, 3)


class Link(NamedTuple, Generic[F]):
    """A file, the second of its recording at which it begins, and the time on the wall clock then."""

    file: F
    offset: float
    clock: datetime | None

    @property
    def span(self) -> Span:
        return Span(self.offset, self.offset + self.file.duration)

    @property
    def period(self) -> Span | None:
        """In Unix time."""
        return Span(start := self.clock.timestamp(), start + self.file.duration) if self.clock else None


class _Entry(NamedTuple, Generic[F]):
    file: F
    name: Name
    clock: datetime | None
    start: float
    """In Unix time, and good only for comparing with its neighbours if there is no `clock`."""

    @property
    def end(self) -> float:
        return self.start + self.file.duration


def chain(files: Sequence[F]) -> list[list[Link[F]]]:
    """Every file once, in recordings that keep the order in which the files came."""
    named = [(file, read_name(file.path)) for file in files]
    chains: list[list[Link[F]]] = []
    for camera in _by(named, lambda pair: (pair[1].camera, pair[0].track, *pair[0].details[:2])):
        entries = [
            _Entry(file, name, clock, time.timestamp() if (time := clock or name.start) else 0.0)
            for (file, name), clock in zip(camera, starts_of(camera), strict=True)
        ]
        if len(entries) == 1 or any(each.name.is_phone or each.file.details.is_phone for each in entries):
            chains += [[Link(each.file, 0.0, each.clock)] for each in entries]
        elif entries[0].name.start:
            chains += [links for some in _cameras(entries) for links in _by_time(some)]
        else:
            chains += _by_number(entries)
    places = {id(file): place for place, file in enumerate(files)}
    return sorted(chains, key=lambda links: places[id(links[0].file)])


def _cameras(entries: list[_Entry[F]]) -> list[list[_Entry[F]]]:
    """A number in the names is a camera's, and no counter, if it keeps coming back or two files begin together."""
    apart = _by(entries, lambda each: each.name.exact)
    if not _begin_together(entries):
        return apart if len(apart) <= len(entries) / 2 else [entries]
    if any(map(_begin_together, apart)):
        return _by(entries, lambda each: (each.name.exact, each.file.path.parent.name))
    return apart


def _begin_together(entries: list[_Entry[F]]) -> bool:
    """Whether many do. A few may, where a camera saves an event beside its usual file, or an hour repeats."""
    return len({each.start for each in entries}) <= len(entries) * 2 / 3


def _by_time(entries: list[_Entry[F]]) -> list[list[Link[F]]]:
    """Runs are joined across gaps if they are known to be a recorder's, or if most of the files follow on."""
    runs: list[list[_Entry[F]]] = []
    active: list[list[_Entry[F]]] = []
    for entry in sorted(entries, key=lambda each: each.start):
        active = [run for run in active if run[-1].end + PAUSE >= entry.start]
        if fitting := [run for run in active if _follows(run[-1], entry)]:
            min(fitting, key=lambda run: abs(entry.start - run[-1].end)).append(entry)
        else:
            runs.append([entry])
            active.append(runs[-1])
    is_recorder = entries[0].name.is_recorder or 2 * sum(len(run) for run in runs if len(run) > 1) >= len(entries)
    chains: list[list[Link[F]]] = []
    lanes: list[tuple[_Entry[F], list[Link[F]]]] = []
    for run in runs:
        for place, (last, links) in enumerate(lanes):
            if _is_repeat(last, run[0]):
                run = [_in_second_hour(each) for each in run]
            elif not is_recorder or not (run[0].start > last.end or _follows(last, run[0])):
                continue
            gap = 0.0 if _follows(last, run[0]) else max(0.0, run[0].start - last.end)
            lanes[place] = run[-1], links
            links += _linked(run, links[-1].span.end + gap)
            break
        else:
            chains.append(_linked(run, 0.0))
            lanes = [*lanes[-7:], (run[-1], chains[-1])]
    return chains


def _by_number(entries: list[_Entry[F]]) -> list[list[Link[F]]]:
    """Chapters belong together. Other numbered files must show that they do, by metadata, timestamps or dates."""
    entries = sorted(entries, key=lambda each: each.name.number or 0)
    chains = [_linked(entries[:1], 0.0)]
    for last, entry in pairwise(entries):
        step, end = (entry.name.number or 0) - (last.name.number or 0), chains[-1][-1].span.end
        if entry.name.is_chapter:
            offset, first = end + max(0, step - 1) * last.file.duration, chains[-1][0].clock
            chains[-1].append(Link(entry.file, offset, first and later(first, offset)))
        elif step == 1 and (_runs_on(last.file, entry.file) or (last.clock and entry.clock and _follows(last, entry))):
            chains[-1].append(Link(entry.file, end, entry.clock))
        else:
            chains.append(_linked([entry], 0.0))
    return chains


def _follows(last: _Entry[F], entry: _Entry[F]) -> bool:
    return (
        -min(OVERLAP, max(1.0, last.file.duration / 3)) < entry.start - last.end <= PAUSE and entry.start > last.start
    )


def _runs_on(last: File, file: File) -> bool:
    """Whether the stream's timestamps do, or the second was finished as long after the first as it plays."""
    step = file.details.origin - last.details.origin
    if step > SAME_STREAM and abs(step - last.duration) < SAME_STREAM:
        return True
    if not (last.modified and file.modified) or last.duration < OVERLAP:
        return False
    return abs(file.modified - last.modified - file.duration) <= min(PAUSE, file.duration / 4)


def _is_repeat(last: _Entry[F], entry: _Entry[F]) -> bool:
    """Whether the recorder's clock went back by an hour between the two, whatever this machine's time zone."""
    clock = entry.clock
    is_changeover = clock and not clock.tzinfo and clock.month in CHANGEOVER_MONTHS and clock.hour in CHANGEOVER_HOURS
    return bool(is_changeover) and abs(entry.start + HOUR - last.end) <= PAUSE


def _in_second_hour(entry: _Entry[F]) -> _Entry[F]:
    return (
        entry._replace(clock=(clock := entry.clock.replace(fold=1)), start=clock.timestamp()) if entry.clock else entry
    )


def _linked(run: Iterable[_Entry[F]], offset: float) -> list[Link[F]]:
    links = []
    for entry in run:
        links.append(Link(entry.file, offset, entry.clock))
        offset += entry.file.duration
    return links


def _by(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
