"""Read JSON records and check their fields, so that any complaint names the file and the line."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from zsvmr.clock import parse_time
from zsvmr.errors import InputError
from zsvmr.textfile import read_lines, source_name

MAX_SECONDS = 1e9
_CONTENT = re.compile(r"[^\s\ufeff,]")
_BRACKETS = {"[": 1, "]": -1}

Record = dict[str, Any]


@contextmanager
def blaming(path: Path | str, place: Callable[[], str]) -> Iterator[None]:
    """Put the file's name and the place being read in front of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source_name(path)}, {place()}: {error}") from None


class Records:
    """The objects in a file: one after another as in JSON Lines, or in arrays. Read them inside `blamed()`."""

    def __init__(self, path: Path | str, text: str | None = None) -> None:
        self.path = path
        self.text = "".join(read_lines(path)) if text is None else text
        self._position = 0
        self._key: str | None = None

    def __iter__(self) -> Iterator[Record]:
        text, decode = self.text, json.JSONDecoder().raw_decode
        end = depth = 0
        while found := _CONTENT.search(text, end):
            self._position, end = found.span()
            if found[0] in _BRACKETS and depth + _BRACKETS[found[0]] >= 0:
                depth += _BRACKETS[found[0]]
                continue
            try:
                record, end = decode(text, self._position)
            except json.JSONDecodeError as error:
                # A line that breaks off is only noticed on the next one.
                place = len(text[: error.pos].rstrip()) if "Expecting" in error.msg else error.pos
                self._position = max(self._position, place)
                raise InputError(f"not valid JSON: {error.msg.removesuffix(' at')}") from None
            except (RecursionError, ValueError):
                raise InputError("not valid JSON: nested too deeply, or a number is too long") from None
            yield _object(record)
        if depth:
            self._position = len(text)
            raise InputError("not valid JSON: the file breaks off")

    def items(self) -> Iterator[tuple[str, Record]]:
        """The members of a file that is one object of objects."""
        for whole in self:
            for self._key, record in whole.items():
                yield self._key, _object(record)

    def blamed(self) -> AbstractContextManager[None]:
        return blaming(self.path, self._place)

    def _place(self) -> str:
        position = self._position if self._key is None else max(0, self.text.find(json.dumps(self._key)))
        line = self.text.count("\n", 0, position) + 1
        return f"line {line}" if self._key is None else f"line {line}, in {brief(self._key)}"


def field(record: Record, name: str, kind: type | tuple[type, ...] = object) -> Any:
    """A field that must be there, and be of `kind`."""
    value = record.get(name)
    if value is None:
        raise InputError(f"no {name!r}")
    if not isinstance(value, kind):
        raise InputError(f"{name!r} cannot be {brief(value)}")
    return value


def seconds(value: Any) -> float:
    """A time given as a number, or as text such as 1:15."""
    kind = type(value)
    if (kind is float or kind is int) and 0 <= value < MAX_SECONDS:
        return float(value)
    if kind is str:
        return parse_time(value)
    raise InputError(f"{brief(value)} is not a time in seconds")


def pair(value: Any) -> tuple[float, float]:
    if type(value) is not list or len(value) != 2:
        raise InputError(f"expected [start, end], not {brief(value)}")
    return seconds(value[0]), seconds(value[1])


def brief(value: Any) -> str:
    """The start of a value, as the file spells it."""
    text = json.dumps(value)
    return text if len(text) <= 40 else f"{text[:37]}..."


def _object(value: Any) -> Record:
    if type(value) is not dict:
        raise InputError(f"expected an object, not {brief(value)}")
    return value
