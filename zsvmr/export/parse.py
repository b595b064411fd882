"""Read moments as `zsvmr locate` prints them, or as a filter such as jq prints them again."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zsvmr.errors import InputError
from zsvmr.moment_json import moment_from_json
from zsvmr.moments import Moment
from zsvmr.textfile import read_lines, source_name

_CONTENT = re.compile(r"[^\s,]")
_DECODER = json.JSONDecoder()


def read_moments(path: Path | str) -> list[Moment]:
    """Read JSON objects, or arrays of them, in any layout, from a file or from standard input for `-`.

    Only `video`, `start` and `end` are required. An `InputError` names the first bad line.
    """
    text = "".join(read_lines(path))
    moments: list[Moment] = []
    place = 0
    try:
        for place, fields in _values(text, 0, len(text)):  # noqa: B007 (the handler reads it)
            moments.append(moment_from_json(fields, len(moments) + 1))
    except json.JSONDecodeError as error:
        raise InputError(f"{source_name(path)}, line {error.lineno}: not valid JSON ({error.msg})") from None
    except InputError as error:
        line = text.count("\n", 0, place) + 1
        raise InputError(f"{source_name(path)}, line {line}: {error}") from None
    return moments


def _values(text: str, place: int, stop: int, *, in_array: bool = False) -> Iterator[tuple[int, Any]]:
    """Each value, or each item of an array, with the place where it starts."""
    while found := _CONTENT.search(text, place, stop):
        start = found.start()
        try:
            value, place = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # A line that was cut short shows as a fault only on the next one.
            is_one_line = text.startswith('{"', start) and text[text.rfind("\n", 0, error.pos) + 1 :][:1] in ("{", "")
            raise json.JSONDecodeError(error.msg, text, start if is_one_line else error.pos) from None
        except (RecursionError, ValueError):
            raise json.JSONDecodeError("too deep or too long", text, start) from None
        if isinstance(value, list) and not in_array:
            yield from _values(text, start + 1, place - 1, in_array=True)
        else:
            yield start, value
