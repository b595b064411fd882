"""Read a moment back from its JSON object, whether zsvmr printed it or a user typed it."""

import math
from datetime import datetime
from typing import Any

from zsvmr.clock import parse_time
from zsvmr.errors import InputError
from zsvmr.moments import Moment, Part, Step

MAX_SECONDS = 1e9


def moment_from_json(fields: Any, position: int = 1) -> Moment:
    """The reverse of `Moment.to_json`. Only `video`, `start` and `end` are required.

    `position` is the default rank, and unknown fields are passed over. An `InputError` names the first wrong field.
    """
    if not isinstance(fields, dict):
        raise InputError('expected an object with "video", "start" and "end"')
    own, parts = _part(fields), [_part(each) for each in _field(fields, "parts", list, "a list") or ()]
    return Moment(
        video=own.video,
        query=_field(fields, "query", str, "text") or "",
        rank=int(_number(fields, "rank") or position),
        start=own.start,
        end=own.end,
        score=_number(fields, "score") or 0.0,
        confidence=_number(fields, "confidence"),
        steps=tuple(map(_step, _field(fields, "steps", list, "a list") or ())),
        id=_field(fields, "id", (str, int), "text or a whole number"),
        track=_index(fields, "track"),
        source=_field(fields, "source", str, "text") or "picture",
        said=_field(fields, "said", str, "text"),
        clock_start=_clock(fields, "clock_start"),
        clock_end=_clock(fields, "clock_end"),
        parts=(own, *parts[1:]) if len(parts) > 1 else (),
    )


def _part(fields: Any) -> Part:
    if not isinstance(fields, dict):
        raise InputError('each of "parts" must be an object with "video", "start" and "end"')
    video = _field(fields, "video", str, "a path")
    if not video or "\0" in video:
        raise InputError('"video" must be a path')
    start, end = _time(fields, "start"), _time(fields, "end")
    if end <= start:
        raise InputError(f'"end" ({end:g}) must come after "start" ({start:g})')
    return Part(video, start, end)


def _clock(fields: dict[str, Any], name: str) -> str | None:
    try:
        if text := _field(fields, name, str, "text"):
            datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        raise InputError(f'"{name}" must be a time in ISO 8601') from None
    return text or None


def _step(fields: Any) -> Step:
    if not isinstance(fields, dict):
        raise InputError('each of "steps" must be an object with "text", "start" and "end"')
    return Step(_field(fields, "text", str, "text") or "", _time(fields, "start"), _time(fields, "end"))


def _time(fields: dict[str, Any], name: str) -> float:
    value = fields.get(name)
    seconds = parse_time(value) if isinstance(value, str) else _number(fields, name)
    if seconds is None:
        raise InputError(f'"{name}" is missing')
    if not 0 <= seconds < MAX_SECONDS:
        raise InputError(f'"{name}" must be a time in a video, not {seconds:g} seconds')
    return seconds


def _index(fields: dict[str, Any], name: str) -> int | None:
    """A data frame with gaps in a column writes 1 as 1.0."""
    if (index := _number(fields, name)) is not None and (index < 0 or not index.is_integer()):
        raise InputError(f'"{name}" must be a whole number from 0, not {index:g}')
    return None if index is None else int(index)


def _number(fields: dict[str, Any], name: str) -> float | None:
    if (value := _field(fields, name, (int, float), "a number")) is None:
        return None
    if not math.isfinite(number := float(str(value))):  # By way of text, a huge whole number cannot overflow.
        raise InputError(f'"{name}" must be a finite number')
    return number


def _field(fields: dict[str, Any], name: str, kind: type | tuple[type, ...], description: str) -> Any:
    value = fields.get(name)
    if value is not None and (isinstance(value, bool) or not isinstance(value, kind)):
        raise InputError(f'"{name}" must be {description}')
    return value
