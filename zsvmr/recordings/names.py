"""What a recorder says in a file's name and folders: when it began, and which camera it is from."""

import os
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_YEAR, _MONTH, _DAY = r"(?P<year>20\d\d|19[789]\d)", r"(?P<month>0[1-9]|1[0-2])", r"(?P<day>[0-2]\d|3[01])"
_DATE = rf"(?<!\d){_YEAR}[-_./Y]?{_MONTH}[-_./M]?{_DAY}D?"
_SHORT_DATE = rf"(?<!\d)(?P<year>1[5-9]|[23]\d){_MONTH}{_DAY}"
_EITHER_WAY = r"(?<!\d)(?P<day>\d\d|\d(?=\D))[-_.]?(?P<month>\d\d|(?<=\D)\d(?=\D))[-_.]?(?P<year>20\d\d)"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WORDED = rf"(?<!\d)(?P<day>\d\d?)[-_ ]?(?P<month>(?i:{'|'.join(_MONTHS)}))[a-z]*[-_ ]?{_YEAR}"
_TIME = (
    r"(?P<hour>[01]\d|2[0-3]|(?<!\d)\d(?=[-.:]))[-_.:hH]?(?P<minute>[0-5]\d)"
    r"(?:[-_.:mM]?(?P<second>[0-5]\d)[sS]?(?P<fraction>\.\d{1,6}|\d{3})?)?(?!\d)"
    r"(?:[-_\s]?(?P<half>[AaPp])[Mm](?![A-Za-z]))?"
    r"(?P<zone>Z(?![a-z])|[-_ ]?(?:GMT|UTC)(?:[-+]\d\d?(?::?\d\d)?)?"
    r"|(?:\+[01]\d|-(?:0[2-9]|1[0-2])):?(?:00|30|45)(?!\d))?"
)
_BETWEEN = r"(?:[-_., T]{0,3}|[ _]at[ _])"
_STAMPS = [
    re.compile(date + between + _TIME)
    for date, between in [(_DATE, _BETWEEN), (_WORDED, _BETWEEN), (_EITHER_WAY, _BETWEEN), (_SHORT_DATE, "[-_]")]
]
_DATED_FOLDER = [re.compile(rf".*({date})(?:(?P<hour>[01]\d|2[0-3])H?)?(?!\d)") for date in (_DATE, _EITHER_WAY)]
_TIME_ALONE = re.compile(rf"(?<![A-Za-z\d.])(?=\d\d\D?\d\d\D?\d\d|\d\d\D\d\d$){_TIME}")
_IN_THE_HOUR = re.compile(r"(?:E\d)?(?P<minute>[0-5]\d)(?:[-_.M]?(?P<second>[0-5]\d)(?:S\d*)?)?")
_UNIX_TIME = re.compile(r"(?<![A-Za-z\d])(1[4-9]\d{8}|20\d{8})(?:\.?(\d{3}|\d{6}))?(?![A-Za-z\d])")
_FRIGATE = re.compile(r"/\d{4}-\d\d-\d\d/\d\d/[^/]+/\d\d\.\d\d$")

_MINUTES = re.compile(
    r"(?:.*?(?<!\d)20\d\d[-_]?\d\d[-_]?\d\d[-_ T]?\d\d[-_]?|(?=\d\d\.\d\d\.\w+$))(?P<minutes>\d\d[-_.]?\d\d)"
)

_CHAPTERS = (
    re.compile(r"(?P<before>G[HXS])(?P<number>\d\d)(?P<after>\d{4})", re.IGNORECASE),
    re.compile(r"G(?:OPR|P(?P<number>\d\d))(?P<after>\d{4})", re.IGNORECASE),
    re.compile(r"(?P<before>DJI_\d{4})_(?P<number>\d{3})", re.IGNORECASE),
)
_NUMBERED = re.compile(r"(?P<before>.*?)(?P<number>\d{1,9})(?P<after>\D*)")
_PHONE = re.compile(r"(VID|PXL|IMG|MVIMG|RPReplay|WhatsApp|signal|Snapchat|Screen[-_ ]?Record)(?![a-z])|Screen.?Rec")
_RECORDER = re.compile(r"^Rec[MS]\w\w_|\[\w\]\[\d|(?i:(?<![a-z])(cam(era)?\d*|ch(annel)?_?\d+|[nd]vr)(?![a-z]))")
_INCIDENTAL = re.compile(
    r"""(?<=\#)(?:\ -\ |[-_~])\d\d\D?\d\d\D?\d\d(?:_[0-9A-F]+)*(?![\dA-Z])  # the end time, and Reolink's flags
    | \[\w\]\[\d+@\d+\]\[\d+\] | DST(?=\#) | _(?:MOTION_DETECTION|TIMING)  # why it was recorded
    | (?<=\#_)[NEPM](?=[FRIO]$) | ^(?:NO|EV|PA)(?=\#) | \ \(\d\)$ | \d\dM\d\dS_(?=\#)
    """,
    re.VERBOSE,
)
_COUNTER = re.compile(r"(?<![\d.])(?<!(?i:cam))(?<!(?i:ch))(?<!(?i:camera))\d{3,}(?![\d.])")
_TWO_DIGITS = re.compile(r"/(\d\d)H?(?=/)")


class Name(NamedTuple):
    """`camera` is the path less all that differs between one camera's files. `exact` keeps what may be a counter.

    A start has an offset only if the name states one. `other_start` is set if day and month can be read either way;
    `order` is "dmy" or "mdy" if the name proves which of them its recorder puts first.
    """

    camera: str
    exact: str
    start: datetime | None = None
    other_start: datetime | None = None
    order: str | None = None
    number: int | None = None
    is_chapter: bool = False
    is_recorder: bool = False
    is_phone: bool = False


def read_name(path: Path) -> Name:
    above, _, file = os.fspath(path).rpartition(os.sep)
    folder = _absolute(above or path.anchor, "" if path.is_absolute() else os.getcwd())  # noqa: PTH109
    stem, dot, ending = file.rpartition(".")
    stem, ending = (stem, ending.lower()) if dot else (file, "")
    is_phone = bool(_PHONE.match(stem))
    for pattern in _CHAPTERS:
        if found := pattern.fullmatch(stem):
            camera = f"{folder}{found.groupdict().get('before', '')}#{found['after']}.{ending}".upper()
            return Name(camera, camera, number=int(found["number"] or 0), is_chapter=True)
    starts, rest = _in_stem(stem)
    is_recorder = bool(_RECORDER.search(stem))
    if not starts and not is_phone:
        starts, rest = _with_folders(folder, stem)
        if starts and _FRIGATE.search(folder + stem):
            starts, is_recorder = {"ymd": _local(starts["ymd"].replace(tzinfo=UTC))}, True
    if not starts:
        found = _NUMBERED.fullmatch(stem)
        camera = f"{folder}{found['before']}/{found['after']}.{ending}" if found else folder + file
        return Name(camera, camera, number=int(found["number"]) if found else None, is_phone=is_phone)
    start, *others = dict.fromkeys(starts.values())
    place, rest = _undated(folder), _INCIDENTAL.sub("", rest)
    return Name(
        f"{place}{_COUNTER.sub('#', rest)}.{ending}",
        f"{place}{rest}.{ending}",
        start,
        others[0] if others else None,
        next(iter(starts)) if len(starts) == 1 else None,
        is_recorder=is_recorder,
        is_phone=is_phone,
    )


def hour_of(path: Path) -> str:
    """The path less its minutes and seconds. It is far quicker than `read_name`, and equal only within one hour."""
    text = os.fspath(path)
    found = _MINUTES.match(text, text.rfind(os.sep) + 1)
    return text[: found.start("minutes")] + text[found.end() :] if found else text


def _in_stem(stem: str) -> tuple[dict[str, datetime], str]:
    """The readings of a whole time in the name, by the order of their fields, and the name with a mark in its place."""
    for pattern in _STAMPS:
        if (found := pattern.search(stem)) and (starts := _readings(found.groupdict(), _EITHER_WAY in pattern.pattern)):
            if stem.startswith("PXL_"):
                starts = {order: _local(start.replace(tzinfo=UTC)) for order, start in starts.items()}
            rest = stem[found.end() :]
            return starts, f"{stem[: found.start()]}#{rest and pattern.sub('#', rest)}"
    if found := _UNIX_TIME.search(stem):
        return {"unix": datetime.fromtimestamp(float(f"{found[1]}.{found[2] or 0}"))}, _UNIX_TIME.sub("#", stem)
    return {}, stem


def _with_folders(folder: str, stem: str) -> tuple[dict[str, datetime], str]:
    """The date is in the folders, and maybe the hour too."""
    if not (dated := _folder_date(folder)):
        return {}, stem
    fields, is_either_way = dated
    if fields["hour"] and (found := _IN_THE_HOUR.fullmatch(stem)):
        return _readings(fields | found.groupdict(), is_either_way), "#"
    if found := _TIME_ALONE.search(stem):
        return _readings(fields | found.groupdict(), is_either_way), f"{stem[: found.start()]}#{stem[found.end() :]}"
    return {}, stem


@lru_cache(maxsize=1024)
def _absolute(folder: str, working: str) -> str:
    return os.path.normpath(os.path.join(working, folder)).replace(os.sep, "/").rstrip("/") + "/"  # noqa: PTH118


@lru_cache(maxsize=1024)
def _folder_date(folder: str) -> tuple[dict[str, str | None], bool] | None:
    for pattern in _DATED_FOLDER:
        if found := pattern.match(folder):
            hours = _TWO_DIGITS.findall(folder, found.end())
            hour = found["hour"] or (hours[-1] if hours else None)
            return found.groupdict() | {"hour": hour}, _EITHER_WAY in pattern.pattern
    return None


@lru_cache(maxsize=1024)
def _undated(folder: str) -> str:
    """Below a date, a folder of two digits is an hour. Where it is a channel, the files' overlap gives that away."""
    for pattern in _DATED_FOLDER:
        if found := pattern.match(folder):
            below = re.sub(rf"^{_BETWEEN}{_TIME}", "", folder[found.end() :])
            return f"{folder[: found.start(1)]}#{_TWO_DIGITS.sub('/#', below)}"
    return folder


def _readings(fields: dict[str, str | None], is_either_way: bool) -> dict[str, datetime]:
    year, day, hour, minute, second = (int(fields.get(key) or 0) for key in ("year", "day", "hour", "minute", "second"))
    named = fields["month"] or ""
    month = int(named) if named.isdigit() else _MONTHS.index(named.lower()) + 1
    if half := fields.get("half"):
        hour = hour % 12 + 12 * (half in "Pp")
    fraction = (fields.get("fraction") or "").lstrip(".").ljust(6, "0")
    clock = time(hour, minute, second, int(fraction), _zone(fields.get("zone")))
    readings = {}
    for order, (one, other) in (
        {"dmy": (month, day), "mdy": (day, month)}.items() if is_either_way else [("ymd", (month, day))]
    ):
        with suppress(ValueError):
            readings[order] = datetime.combine(date(year + 2000 * (year < 100), one, other), clock)
    return readings


def _zone(text: str | None) -> timezone | None:
    if not text:
        return None
    if not (found := re.search(r"([-+])(1[0-4]|0?\d):?([0-5]\d)?$", text)):
        return UTC
    return timezone(int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0)))


def _local(instant: datetime) -> datetime:
    return datetime.fromtimestamp(instant.timestamp())
