"""A table of labels, with times as spreadsheets write them in any country."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path

from zsvmr.clock import parse_time
from zsvmr.errors import InputError
from zsvmr.records import Record, blaming
from zsvmr.table import DELIMITERS, HEADER_WITHIN, Header, is_empty, split

NEEDED = ("video", "query", "start", "end")
USED = (*NEEDED, "id", "kind")

_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[., '’\xa0\u202f])\d{3}(?:(?P=mark)\d{3})*(?:(?!(?P=mark))[.,]\d+)?")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SCIENTIFIC = re.compile(r"\d(?:\.\d+)?[eE][-+]?\d\d?", re.ASCII)
_FRACTION = re.compile(r"([.,])\d+$")


class LabelTable:
    """The rows of a CSV file as records of one window each, or of none. Read them inside `blamed()`."""

    def __init__(self, path: Path, text: str) -> None:
        self._path, self._line = path, 1
        lines = [(number, f"{line}\n") for number, line in enumerate(text.split("\n"), 1) if not is_empty(line)]
        with self.blamed():
            self._header, first = self._find_header(lines[:HEADER_WITHIN])
            self._rows, body = [], islice(lines, first, None)
            for self._line, line in body:
                self._rows.append((self._line, self._header.row(line, (more for _, more in body))))
        times = (row.get(name, "") for _, row in self._rows for name in ("start", "end"))
        plain = (time for time in times if not _EITHER.fullmatch(time))
        self._decimal_marks = {found[1] for time in plain if (found := _FRACTION.search(time))}

    def __iter__(self) -> Iterator[Record]:
        width = len(set(self._header.names))
        for line, row in self._rows:
            self._line = line
            record: Record = {name: row[name] for name in USED if row.get(name)}
            if len(row) < width and not record.keys() & {"start", "end"}:
                raise InputError(f"only {len(row)} of {width} cells; an absent event needs empty start and end")
            yield record | {name: self._seconds(record[name]) for name in ("start", "end") if name in record}

    def blamed(self) -> AbstractContextManager[None]:
        return blaming(self._path, lambda: f"line {self._line}")

    def _find_header(self, top: list[tuple[int, str]]) -> tuple[Header, int]:
        """The header, and how many of the lines come before the first row."""
        nearest = list(NEEDED), 1
        for place, (self._line, line) in enumerate(top, 1):
            header = Header.of(line.rstrip(f" \n{DELIMITERS}"))
            if not (lacking := [name for name in NEEDED if name not in header.names]):
                header.check_distinct(USED)
                return header, place
            nearest = min(nearest, (lacking, self._line), key=lambda each: len(each[0]))
        lacking, self._line = nearest
        for delimiter in DELIMITERS if top else "":
            cells = split([top[0][1]], delimiter)
            if len(cells) == len(NEEDED) and all(re.fullmatch(r"[\d:.,]*", cell.strip()) for cell in cells[2:]):
                return Header(delimiter, NEEDED), 0
        raise InputError(f"no column called {', '.join(lacking)}; need {', '.join(NEEDED)}")

    def _seconds(self, text: str) -> float:
        """1,250 and 1.250 are read as the file's other times are, or as its delimiter suggests, or else refused."""
        if _EITHER.fullmatch(text):
            mark = text[-4]
            usual = {",": {"."}, ";": {mark}}.get(self._header.delimiter, {"."})
            if (self._decimal_marks or usual) != {mark}:
                whole, fraction = text.split(mark)
                raise InputError(f"{text} may be {whole}{fraction} or about {whole} seconds; write it as h:mm:ss")
        elif grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped["mark"], "")
        text = text.replace(",", ".")
        return float(text) if _SCIENTIFIC.fullmatch(text) else parse_time(text)
