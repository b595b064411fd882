"""Decide which moments of a recording are new and have ended, and hand each over once."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from zsvmr.moments import Moment, Span
from zsvmr.recordings.names import read_name
from zsvmr.recordings.recording import Recording
from zsvmr.store.files import Video
from zsvmr.store.growth import QUIET_SECONDS, Seal
from zsvmr.store.stamps import Stamp
from zsvmr.watching.ledger import Entry, Ledger

Deliver = Callable[[Sequence[Moment]], Callable[[], None]]
"""Gets ready to pass moments on, and returns the call that does it. They count as reported just before that call."""

SETTLE = 4.5
"""A moment has ended once this many seconds have been recorded after it."""
STALL, CLEAR = 4.0, 1.0
"""Or once nothing has been written for `STALL` seconds, if `CLEAR` seconds have."""
PATIENCE = 10.0, 70.0
"""The least and the most seconds to wait for the rest of a moment that runs to the end of the footage."""
LONGEST = 120.0
"""A moment that goes on for longer than this is reported while it lasts."""
HINDSIGHT = 60.0
"""A moment this far before the new footage still counts, since what follows it may be what makes it stand out."""
TOUCHING = 0.5
AT_A_TIME = 8
"""So few lines fit one write to a pipe."""


class Pass:
    """One search of a recording, of whose files those at the `new` paths have something that was not searched yet."""

    def __init__(self, recording: Recording[Video], new: Collection[Path], ledger: Ledger) -> None:
        self.ledger, self.links = ledger, {link.file.path: link for link in recording.links}
        self.entries = {path: _entry(link.file, ledger) for path, link in self.links.items()}
        self.fresh = {
            path: Span(link.offset + self.entries[path].reached, link.span.end)
            for path, link in self.links.items()
            if path in new
        }
        self.edge, last = recording.duration, recording.links[-1].file
        self.idle = abs(time.time() - _stamp(last).changed / 1e9)
        self.patience = min(PATIENCE[0] + last.duration, PATIENCE[1])
        self._open_from = math.inf

    @property
    def start(self) -> float:
        return min(span.start for span in self.fresh.values())

    def report(self, moments: Sequence[Moment], deliver: Deliver, most: float) -> int:
        """Deliver the first `most` of the moments that are new and have ended. Returns how many there were."""
        ready: list[Moment] = []
        for moment in moments:
            span = self._span(moment)
            if not any(span.end > each.start - HINDSIGHT and span.start < each.end for each in self.fresh.values()):
                continue
            if self._is_reported(span):
                if span.length > LONGEST:
                    self._note(moment)
            elif self._has_ended(span) and len(ready) < most:
                ready.append(moment)
            else:
                self._open_from = min(self._open_from, span.start)
        for first in range(0, len(ready), AT_A_TIME):
            self._deliver(ready[first : first + AT_A_TIME], deliver)
        return len(ready)

    def close(self) -> dict[Path, float]:
        """Note how far each new file is done. Returns those that hold an open moment, with the seconds to wait."""
        waiting = {}
        for path in self.fresh:
            link = self.links[path]
            if link.span.end > self._open_from:
                waiting[path] = (STALL if self.idle < STALL else self.patience) - self.idle
            reached = min(max(0.0, self._open_from - link.offset), link.file.duration)
            version = None if path in waiting else _stamp(link.file)[:2]
            self.entries[path] = self.entries[path]._replace(version=version, reached=reached)
        self.ledger.write({path: entry for path, entry in self.entries.items() if path in self.fresh or entry.reported})
        return waiting

    def _deliver(self, moments: list[Moment], deliver: Deliver) -> None:
        """Nothing but one commit's return lies between the two steps, so a kill has next to no time to part them."""
        send, paths = deliver(moments), {Path(part.video) for moment in moments for part in moment.pieces}
        before = {path: self.entries[path] for path in paths}
        for moment in moments:
            self._note(moment)
        self.ledger.write({path: self.entries[path] for path in paths})
        try:
            send()
        except Exception:
            self.ledger.write(before)
            raise

    def _span(self, moment: Moment) -> Span:
        first, last = moment.pieces[0], moment.pieces[-1]
        return Span(self.links[Path(first.video)].offset + first.start, self.links[Path(last.video)].offset + last.end)

    def _has_ended(self, span: Span) -> bool:
        after = self.edge - span.end
        is_clear = after >= SETTLE or (after >= CLEAR and self.idle >= STALL)
        return is_clear or self.idle >= self.patience or span.length > LONGEST

    def _is_reported(self, span: Span) -> bool:
        return any(
            link.offset + each.start - TOUCHING < span.end and span.start < link.offset + each.end + TOUCHING
            for path, link in self.links.items()
            for each in self.entries[path].reported
        )

    def _note(self, moment: Moment) -> None:
        for part in moment.pieces:
            entry, span = self.entries[Path(part.video)], Span(part.start, part.end)
            for each in entry.reported:
                span = span.hull(each) if span.overlap(each) else span
            apart = (each for each in entry.reported if not span.overlap(each))
            self.entries[Path(part.video)] = entry._replace(reported=(*apart, span))


def _entry(video: Video, ledger: Ledger) -> Entry:
    """What is known of the footage that is now at this path, which is nothing if it was recorded over the old."""
    stamp = _stamp(video)
    entry = ledger.read(video.path, stamp[:2])
    if entry.version == stamp[:2] and entry.seal:
        return entry
    with suppress(OSError):
        is_rewritten = entry.version and abs(entry.version[1] - stamp.modified) < QUIET_SECONDS * 1e9
        if entry.seal and not Seal.parse(entry.seal).holds(video.path):
            entry = entry if is_rewritten and read_name(video.path).start else Entry()
        return entry._replace(seal=video.seal or str(Seal.of(video.path, 0, stamp.size)))
    return entry


def _stamp(video: Video) -> Stamp:
    assert video.stamp
    return Stamp.parse(video.stamp)
