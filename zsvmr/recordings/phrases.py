"""Find a stretch of the wall clock in a sentence: "last night between 22:00 and 23:00", "in the last two hours"."""

import re
from datetime import datetime
from typing import NamedTuple

from zsvmr.recordings.when import PARTS_OF_DAY, TIME, read_period

AROUND = 300.0
"""Seconds on either side of "yesterday at 22:15"."""

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_ORDINAL = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"(?:(?:{_ORDINAL} (?:of )?{_MONTH}|{_MONTH} {_ORDINAL}(?![:\d]))(?:,? \d{{4}})?|\d{{4}}-\d\d-\d\d"
    r"|\d\d?[./]\d\d?[./]\d{4})"
)
_PART = f"(?:{'|'.join(PARTS_OF_DAY)})"
_DAY = (
    rf"(?:(?:yesterday|(?:last )?{_WEEKDAY}|{_DATE})(?: (?:in the |at )?{_PART})?|the {_PART} of {_DATE}"
    rf"|last night|this {_PART}|today|tonight|overnight)"
)
_COUNT = r"(?:\d{1,4}|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_UNIT = r"(?:min(?:ute)?|hour|day|week)s?"
_POINT = rf"(?:(?:{_DAY},? (?:at )?)?{TIME}(?: (?:on )?{_DAY})?|{_COUNT} {_UNIT} ago|{_DAY})"
_TO = r"(?: (?:and|to|until|till) | ?[-–] ?)"
_SINCE, _UNTIL = r"(?:since|after)", r"(?:until|till|before|up to)"

_RANGES = [
    rf"(?:between|from) (?P<since>{_POINT}|\d\d?(?={_TO}\d\d?(?::\d\d)? ?[ap]\.?m)){_TO}(?P<until>{_POINT})",
    rf"{_SINCE} (?P<since>{_POINT})(?:,? (?:and |but )?{_UNTIL} (?P<until>{_POINT}))?",
    rf"{_UNTIL} (?P<until>{_POINT})",
    rf"(?:in|over|during|within|from) the (?:last|past) (?:(?P<count>{_COUNT}) )?(?P<unit>{_UNIT})",
]
_EDGE = r"(?![\w'’:-])"
_RANGE = [re.compile(rf"\b{pattern}{_EDGE}", re.IGNORECASE) for pattern in _RANGES]
_NEEDS_ON = re.compile(rf"{_WEEKDAY}|{_DATE}", re.IGNORECASE)
_ON_DAY = re.compile(rf"\b(?:(?P<on>on|during|from) )?(?:the (?=\d))?(?P<day>{_DAY}){_EDGE}", re.IGNORECASE)
_ENDS_IN_DAY = re.compile(rf"(?P<time>{TIME}) (?:on )?(?!today|this morning)(?P<day>{_DAY})", re.IGNORECASE)
_AT = re.compile(rf"\b(?:at about|at around|at|around) (?P<time>{TIME}){_EDGE}", re.IGNORECASE)
_HAS_DAY = re.compile(rf"{_DAY}|ago", re.IGNORECASE)
_ABOUT = re.compile(r"\b(?:about|of|for|says?|said|saying|reads?|reading|word|titled?|called|an?|the) $", re.IGNORECASE)


class Phrase(NamedTuple):
    """`rest` is the sentence without it. `since` and `until` are as the options of those names take them."""

    rest: str
    since: str | None
    until: str | None


def take_period(sentence: str) -> Phrase | None:
    """Words in quotation marks are left alone, and so is a sentence that would have nothing left."""
    text, since, until = " ".join(sentence.split()), None, None
    if found := next((found for pattern in _RANGE if (found := _search(pattern, text))), None):
        text, fields = _without(text, found), found.groupdict()
        since, until = fields.get("since"), fields.get("until")
        if fields.get("unit"):
            since = f"{fields['count'] or 1} {fields['unit']} ago"
        elif since and until and since.isdigit():
            since = _in_half_of_day(int(since), until)
        elif until and not since and re.fullmatch(_DAY, until, re.IGNORECASE) and found[0].lower().startswith("before"):
            until = f"{until} 00:00"
    if since and until and (found := _ENDS_IN_DAY.fullmatch(until)) and not _HAS_DAY.search(since):
        since, until = _on_day(found["day"], since, found["time"])
    elif not _HAS_DAY.search(f"{since} {until}") and (found := _day_in(text, bool(since or until))):
        text, day = _without(text, found), found["day"]
        if not (since or until) and (found := _search(_AT, text)):
            text, since, until = _without(text, found), found["time"], found["time"]
        since, until = _on_day(day, since, until)
    if not (since or until) or not any(map(str.isalnum, text)):
        return None
    return Phrase(text, since, until)


def _day_in(text: str, has_range: bool) -> re.Match[str] | None:
    """By itself, "Friday" or "March 3" may be part of what is looked for."""
    found = _search(_ON_DAY, text)
    return found if found and (has_range or found["on"] or not _NEEDS_ON.fullmatch(found["day"])) else None


def _on_day(day: str, since: str | None, until: str | None) -> tuple[str, str]:
    """The end goes without the day if it may lie after midnight. One time for both ends means the minutes around it."""
    if since and since == until and (instant := read_period(f"{day} {since}", None)):
        start, end = (datetime.fromtimestamp(instant.span.start + side * AROUND) for side in (-1, 1))
        return start.isoformat(), end.isoformat()
    is_bare = since and not re.search(f"{_PART}$", day, re.IGNORECASE)
    return f"{day} {since}" if since else day, day if not until else until if is_bare else f"{day} {until}"


def _search(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    for found in pattern.finditer(text):
        before = text[: found.start()]
        if not len(re.findall('["“”]', before)) % 2 and not _ABOUT.search(before):
            return found
    return None


def _without(text: str, found: re.Match[str]) -> str:
    return f"{text[: found.start()].rstrip(' ,')} {text[found.end() :].lstrip(' ,:')}".strip(" ,?.")


def _in_half_of_day(hour: int, until: str) -> str:
    """The start of "between 10 and 11 pm", or of "between 11 and 2 am"."""
    last, half = re.findall(r"(\d+)(?::\d\d)? ?([ap])", until.lower())[0]
    return f"{hour} {'ap'[(half == 'p') != (hour % 12 > int(last) % 12)]}m"
