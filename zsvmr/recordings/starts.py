"""When each file of one camera began: from its name, or else from its metadata."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Protocol

from zsvmr.notices import notify
from zsvmr.recordings.names import Name
from zsvmr.video.reader import Details

EARLIEST_YEAR = 1995
"""A camera whose clock was never set writes 1904, 1970 or 1980."""
SAME_DAY = 86_400.0
HALF_HOUR = 1800.0


class File(Protocol):
    """One moving picture of a file."""

    @property
    def path(self) -> Path: ...
    @property
    def duration(self) -> float: ...
    @property
    def track(self) -> int | None: ...
    @property
    def modified(self) -> float | None: ...
    @property
    def details(self) -> Details: ...


def starts_of(files: Sequence[tuple[File, Name]]) -> list[datetime | None]:
    """None where that is not known, as when nothing tells the day from the month."""
    order = _order(files) if any(name.other_start for _, name in files) else "dmy"
    starts = []
    for file, name in files:
        start = {"dmy": name.start, "mdy": name.other_start}.get(order or "") if name.other_start else name.start
        starts.append(_unfolded(start, file) if start else created(file))
    if not order:
        file, name = next(pair for pair in files if pair[1].other_start)
        readings = " or ".join(f"{each.day} {each:%B}" for each in (name.start, name.other_start) if each)
        notify("clock", f"the name could mean {readings}, so its time is not used; put the year first", file.path)
    return starts


def created(file: File) -> datetime | None:
    if file.details.created:
        with suppress(ValueError):
            time = datetime.fromisoformat(file.details.created)
            return time if EARLIEST_YEAR <= time.year < datetime.max.year else None
    return None


def later(time: datetime, seconds: float) -> datetime:
    """A time with no offset is on this machine's clock, which may change in between."""
    return time + timedelta(seconds=seconds) if time.tzinfo else datetime.fromtimestamp(time.timestamp() + seconds)


def _order(files: Sequence[tuple[File, Name]]) -> str | None:
    """What the camera's other names prove, or else which reading the dates of the files bear out."""
    if len(proven := {name.order for _, name in files} & {"dmy", "mdy"}) == 1:
        return proven.pop()
    witnessed = {
        order
        for file, name in files
        for order, start in (("dmy", name.start), ("mdy", name.other_start))
        if name.other_start and start and any(abs(start.timestamp() - each) < SAME_DAY for each in _witnesses(file))
    }
    return witnessed.pop() if len(witnessed) == 1 else None


def _unfolded(start: datetime, file: File) -> datetime:
    """In the hour that repeats in autumn, the file's own dates say which of the two is meant."""
    if start.tzinfo or (second := start.replace(fold=1)).timestamp() <= start.timestamp():
        return start
    return second if any(abs(second.timestamp() - each) < HALF_HOUR for each in _witnesses(file)) else start


def _witnesses(file: File) -> list[float]:
    stated = created(file)
    return [*([stated.timestamp()] if stated else []), *([file.modified - file.duration] if file.modified else [])]
