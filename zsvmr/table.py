"""Read a table as a spreadsheet saves it: any usual delimiter, a title above the header, headings in any case."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from zsvmr.errors import InputError

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50
"""Lines in which a table's header is looked for."""
COLUMNS = ("video", "query", "start", "end", "id", "kind")
"""Those that are also known by longer headings, such as `Start time (s)`."""
ROW_DELIMITERS = 3
"""A cell of several lines with this many delimiters, or a whole row's, has swallowed other rows."""

_HEADING = re.compile(rf"({'|'.join(COLUMNS)})(?:_?(?:file|name|path|text|time|s|sec|secs|seconds))*")

Row = dict[str, str]
"""Cells by column name. A short row lacks the last ones. Columns of one name give a line each."""


@dataclass(frozen=True)
class Header:
    """`names` are in lower case, with `_` between words. A column with no heading has an empty one."""

    delimiter: str
    names: tuple[str, ...]

    @classmethod
    def of(cls, line: str) -> "Header":
        """The line read as a header, split in the way that gives most of `COLUMNS`, and then most cells."""
        line = line[: csv.field_size_limit()].rstrip("\n")
        choices = (cls(mark, tuple(map(_name, split([line], mark)))) for mark in DELIMITERS)
        return max(choices, key=lambda header: (header.known, len(header.names)))

    @property
    def known(self) -> int:
        return sum(name in COLUMNS for name in self.names)

    def check_distinct(self, names: Iterable[str]) -> None:
        if twice := [name for name in names if self.names.count(name) > 1]:
            raise InputError(f"two columns are called {twice[0]}")

    def row(self, line: str, following: Iterable[str] = ()) -> Row:
        """Read one row. Lines are taken from `following` only while a quoted cell is open."""
        # A cell that is never closed swallows the added last line, and so is caught like one that is closed too late.
        cells = split(chain([line], following, ["\n" + self.delimiter * ROW_DELIMITERS]), self.delimiter)
        if any(
            "\n" in cell and cell.count(self.delimiter) >= min(len(self.names) - 1, ROW_DELIMITERS) for cell in cells
        ):
            raise InputError("a quoted cell runs on into the next rows; check the quotation marks")
        if any(map(str.strip, cells[len(self.names) :])):
            raise InputError(f"more cells than the {len(self.names)} columns; quote cells with {self.delimiter!r}")
        row: Row = {}
        for name, cell in zip(self.names, cells, strict=False):
            row[name] = f"{row.get(name, '')}\n{cell.strip()}".strip()
        return row


def split(lines: Iterable[str], delimiter: str) -> list[str]:
    """The cells of the first row."""
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"cannot be read as CSV ({error}); check the quotation marks") from None


def is_empty(line: str) -> bool:
    return bool(re.fullmatch(rf'[\s"{DELIMITERS}]*', line))


def _name(heading: str) -> str:
    name = re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")
    return found[1] if (found := _HEADING.fullmatch(name[:40])) else name
