"""Read a stretch of the wall clock as people say it. dateparser reads the words."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from zsvmr.errors import InputError
from zsvmr.moments import Span

DAY = timedelta(days=1)
NIGHT = time(18), time(6)
PARTS_OF_DAY = {
    "morning": (time(5), time(12)),
    "afternoon": (time(12), time(18)),
    "evening": (time(17), time(0)),
    "night": NIGHT,
}
MAX_CHARACTERS = 100
YEARS = range(1971, 3000)

TIME = r"(?:\d\d?(?:[:.]\d\d(?::\d\d)?)? ?[ap]\.?m\b\.?|\d\d?:\d\d(?::\d\d)?|noon|midday|midnight)"
_PART = "|".join(PARTS_OF_DAY)
_NAMED_PART = re.compile(rf"(?:(?:the )?({_PART}) of (.+)|(.+?),? ?(?:in the |at )?({_PART}))")
_TRAILING_TIME = re.compile(rf"(.*?),? ?(?:at )?(?<![\d:+-])({TIME})")
_EITHER_WAY = re.compile(r"(?<![-./\d:])(\d\d?)([-./])(\d\d?)(?:\2(?:\d{4}|\d\d))?(?![-./\d]| ?[a-z]{2})")


class When(NamedTuple):
    """From `start` up to `end`, which are equal unless it names a day or a part of one."""

    start: datetime
    end: datetime


@dataclass(frozen=True)
class Period:
    """In Unix time. If only times of day were given, `is_dated` is false, and the day is the footage's to decide."""

    span: Span
    is_dated: bool = True

    def on(self, footage: Span) -> Span:
        """With no date, the latest day on which it meets the footage, or else the nearest."""
        if self.is_dated:
            return self.span
        ends = [each for each in (self.span.start, self.span.end) if math.isfinite(each)]
        days = (date.fromtimestamp(footage.end) - date.fromtimestamp(ends[0])).days

        def moved(instant: float, by: int) -> float:
            return (datetime.fromtimestamp(instant) + by * DAY).timestamp() if math.isfinite(instant) else instant

        def distance(by: int) -> float:
            return max(moved(ends[0], by) - footage.end + 1, footage.start - moved(ends[-1], by), 0)

        best = min(range(days + 1, days - 3, -1), key=distance)
        return Span(moved(self.span.start, best), moved(self.span.end, best))


def read_period(since: str | None, until: str | None, now: datetime | None = None) -> Period | None:
    """A day counts in full at either end. A time with no date takes the other end's, across midnight if need be."""
    if since is None and until is None:
        return None
    now = now or datetime.now()
    first, last = (None if text is None else _read(text, now) for text in (since, until))
    is_dated = isinstance(first, When) or isinstance(last, When)
    if isinstance(first, time):
        anchor = last.end if isinstance(last, When) else datetime.combine(now, time.max)
        start = datetime.combine(anchor, first, anchor.tzinfo)
        first = When(start := start - DAY * (start >= anchor), start)
    if isinstance(last, time):
        anchor = first.start if first else datetime.combine(now, time.min)
        end = datetime.combine(anchor, last, anchor.tzinfo)
        last = When(end := end + DAY * (end <= anchor), end)
    span = Span(first.start.timestamp() if first else -math.inf, last.end.timestamp() if last else math.inf)
    if span.length <= 0:
        raise InputError(f"the clock range must run forwards, not {describe(span)}")
    return Period(span, is_dated)


def describe(span: Span) -> str:
    """In words, on this machine's clock."""
    start, end = (datetime.fromtimestamp(round(t)) if math.isfinite(t) else None for t in (span.start, span.end))
    if start and end:
        return f"from {start} to {end.time() if end.date() == start.date() else end}"
    return f"from {start} on" if start else f"up to {end}"


def _read(given: str, now: datetime) -> When | time:
    text = " ".join(given.lower().split())
    found = _understand(text, now) if len(text) <= MAX_CHARACTERS else None
    if found is None or (isinstance(found, When) and found.start.year not in YEARS):
        raise InputError(
            f"{given[:40]!r} is not a date or time: use 2026-03-14 22:00, 22:00, yesterday 22:00 or 2 hours ago"
        )
    return found


def _understand(text: str, now: datetime) -> When | time | None:
    if re.fullmatch(TIME, text):
        return _time(text, now)
    if found := re.fullmatch(rf"({TIME}),? (?:on )?(\D.*)", text):
        text = text if re.match(r"utc|gmt|z$|[-+]", found[2]) else f"{found[2]} {found[1]}"
    if (found := _TRAILING_TIME.fullmatch(text)) and (part := _part_of_day(found[1], now)):
        if (clock := _time(found[2], now)) is None:
            return None
        if found[2][0] != "0" and "m" not in found[2] and clock.hour < 12 <= part.start.hour <= clock.hour + 12:
            clock = clock.replace(hour=clock.hour + 12)  # "last night at 10:30"
        instant = datetime.combine(part.start, clock)
        return When(instant := instant + DAY * (part.end.date() > part.start.date() and clock.hour < 12), instant)
    return _part_of_day(text, now) or _date(text, now)


def _part_of_day(text: str, now: datetime) -> When | None:
    if text in ("tonight", "overnight"):
        text = "last night" if text == "overnight" or now.time() < NIGHT[1] else "this night"
    if not (found := _NAMED_PART.fullmatch(text)):
        return None
    named = found[2] or found[3]
    if not (day := _date({"last": "yesterday", "this": "today"}.get(named, named), now)):
        return None
    start, end = (datetime.combine(day.start, each) for each in PARTS_OF_DAY[found[1] or found[4]])
    return When(start, end + DAY * (end < start))


def _time(text: str, now: datetime) -> time | None:
    found = _parse(re.sub(r"(?<=\d)\.(?=\d)", ":", text), now)
    return found[0].time() if found else None


def _date(text: str, now: datetime) -> When | None:
    if (
        (found := _EITHER_WAY.search(text))
        and int(found[1]) != int(found[3])
        and max(int(found[1]), int(found[3])) <= 12
    ):
        raise InputError(f"{found[0]!r} could be day or month first: put the year first, or name the month")
    if re.fullmatch(r"[\d.]{1,7}", text):
        return None
    if re.fullmatch(r"\d{8}(?:[t_ ]\d{4,6})?", text):
        text = re.sub(r"(\d{4})(\d\d)(\d\d)(?:.(\d\d)(\d\d)(\d\d)?)?", _with_separators, text)
    if not (parsed := _parse(text, now)):
        return None
    instant, period = parsed
    day = datetime.combine(instant, time.min, instant.tzinfo)
    if text == "now" or re.search(r"(week|month|year)s? ago", text):
        return When(instant, instant)
    if period == "month":
        return When(day.replace(day=1), (day.replace(day=28) + 4 * DAY).replace(day=1))
    return When(day, day + DAY) if period == "day" else When(instant, instant)


def _with_separators(found: re.Match[str]) -> str:
    return f"{found[1]}-{found[2]}-{found[3]}" + (f" {found[4]}:{found[5]}:{found[6] or '00'}" if found[4] else "")


def _parse(text: str, now: datetime) -> tuple[datetime, str] | None:
    from dateparser.date import DateDataParser

    settings = {"RELATIVE_BASE": now, "PREFER_DATES_FROM": "past", "RETURN_TIME_AS_PERIOD": True}
    try:
        found = DateDataParser(languages=["en"], settings=settings).get_date_data(text)
    except (OverflowError, ValueError):
        return None
    return (found.date_obj, found.period) if found.date_obj else None
