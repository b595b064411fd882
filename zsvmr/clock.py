"""Times as people type and read them."""

import re
from datetime import datetime

from zsvmr.errors import InputError

_TIME = re.compile(r"(?:(?:(\d{1,6}):)?(\d{1,6}):)?(\d{1,12}(?:\.\d*)?|\.\d+)", re.ASCII)


def parse_time(text: str) -> float:
    """Read seconds, m:ss or h:mm:ss, each with an optional fraction."""
    if match := _TIME.fullmatch(text.strip()):
        hours, minutes, seconds = (float(part or 0) for part in match.groups())
        if (not match[2] or seconds < 60) and (not match[1] or minutes < 60):
            return hours * 3600 + minutes * 60 + seconds
    raise InputError(f"{text[:40]!r} is not a time: use seconds (75.5), m:ss (1:15.5) or h:mm:ss")


def format_time(seconds: float) -> str:
    """Write m:ss.t, or h:mm:ss.t from an hour on."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"


def format_clock(start: str | None, end: str | None) -> str:
    """Write a moment's `clock_start` and `clock_end` to the second. A time in UTC is put on this machine's clock."""
    first, last = (_to_the_second(text) for text in (start, end))
    if first and last:
        return f"{first}–{last.time() if last.date() == first.date() else last}"
    return str(first or "")


def _to_the_second(text: str | None) -> datetime | None:
    if not text:
        return None
    time = datetime.fromisoformat(text)
    return (time.astimezone() if time.tzinfo and not time.utcoffset() else time).replace(tzinfo=None, microsecond=0)
