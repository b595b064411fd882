"""The options of a `Request` under their outside names, as query lists, the HTTP API and MCP get them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from zsvmr.encoders.queries import Picture
from zsvmr.errors import InputError
from zsvmr.examples import Example
from zsvmr.records import seconds

_YES, _NO = ("true", "1", "yes", "y", "x", "on"), ("false", "0", "no", "n", "off")


def _flag(value: Any) -> bool:
    if (word := str(value).strip().lower()) not in _YES + _NO:
        raise InputError(f"{word[:40]!r} is neither true nor false")
    return word in _YES


def _number(value: Any) -> float:
    with suppress(ValueError):
        return float(str(value))
    raise InputError(f"{str(value)[:40]!r} is not a number")


def _count(value: Any) -> int:
    if not (number := _number(value)).is_integer():
        raise InputError(f"{number} is not a whole number")
    return int(number)


def _several(value: Any) -> list[Any]:
    """A list, one value, or text with a value on each line."""
    if isinstance(value, str):
        return [line.strip() for line in value.splitlines() if line.strip()]
    return list(value) if isinstance(value, list | tuple) else [value]


def _examples(value: Any) -> list[Example]:
    return list(map(Example.read, _several(value)))


def _unchanged(value: Any) -> Any:
    return value


OPTIONS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "top": ("top", _count),
    "all": ("all", _flag),
    "min_confidence": ("min_confidence", _number),
    "in": ("in_", _unchanged),
    "from": ("start", seconds),
    "to": ("end", seconds),
    "since": ("since", _unchanged),
    "until": ("until", _unchanged),
    "motion": ("motion", _flag),
    "region": ("region", _unchanged),
    "not": ("not_", _several),
    "like": ("like", _examples),
    "unlike": ("unlike", _examples),
    "min_length": ("min_length", seconds),
    "max_length": ("max_length", seconds),
    "shots": ("shots", _flag),
    "exclude": ("exclude", _several),
}
"""By outside name: the field of `Request`, and what reads its value."""


def read_options(given: Mapping[str, Any], picture: Callable[[Example], Picture]) -> dict[str, Any]:
    """The fields of a `Request`, from JSON values or text. Nulls and names that are not in `OPTIONS` are passed over.

    `picture` decides which file an example may mean.
    """
    options = {}
    for name, value in given.items():
        if value is not None and (option := OPTIONS.get(name.replace("-", "_"))):
            field, read = option
            try:
                options[field] = read(value)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
            if read is _examples:
                options[field] = tuple(map(picture, options[field]))
    return options
