"""Read a `--queries` list: lines of plain text, JSON objects or table rows, with `query` and maybe `video` and `id`."""

import json
import os
import queue
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from zsvmr.encoders.queries import Picture
from zsvmr.errors import InputError
from zsvmr.notices import notify
from zsvmr.records import Record, blaming
from zsvmr.request import Request
from zsvmr.request_options import read_options
from zsvmr.table import COLUMNS, HEADER_WITHIN, Header, is_empty
from zsvmr.textfile import read_lines, source_name

BATCH = 64
HEADING_WORDS = 2
ADDING = "like", "unlike", "not_", "exclude"

_OPENERS = ("a", "an", "the", "and", "or", "but", "then", "with", "he", "she", "it", "they", "his", "her", "their")
"""Words that begin a part of a sentence, and no heading."""
_COMMENT = re.compile(r" *(#|//)(\s|$)")


@dataclass(frozen=True)
class Asked:
    query: str | None
    video: Path | None = None
    id: str | int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """Fields of a `Request`, which take the place of those on the command line, or are `ADDING` to them."""

    def request(self, options: Mapping[str, Any], image: str | None = None) -> Request:
        both = {name: (*options.get(name, ()), *self.options.get(name, ())) for name in ADDING}
        return Request.of(Picture(image) if image else self.query, **{**options, **self.options, **both})


def read_queries(path: str, *, need_video: bool) -> Iterator[list[Asked | InputError]]:
    """Yield the lines in batches of those that have arrived, so that a program can wait for each answer.

    A bad line comes as an error in its place. Blank lines are passed over.
    """
    arrived: queue.Queue[Asked | InputError | None] = queue.Queue(BATCH)

    def read() -> None:
        try:
            for number, fields in _entries(path):
                try:
                    arrived.put(_asked(fields(), Path(path).parent, need_video))
                except InputError as error:
                    arrived.put(InputError(f"{source_name(path)}, line {number}: {error}"))
        except InputError as error:
            arrived.put(error)
        finally:
            arrived.put(None)

    threading.Thread(target=read, name="zsvmr-queries", daemon=True).start()
    while True:
        batch = [arrived.get(), *(arrived.get() for _ in range(arrived.qsize()))]
        yield [item for item in batch if item]
        if batch[-1] is None:
            return


def _entries(path: str) -> Iterator[tuple[int, Callable[[], Record]]]:
    """The lines that ask something, each with its number and a function that reads its fields.

    A file is a table if a header is near its top, and what stands above that is a title. Standard input cannot be
    read ahead, so its header must be its first line, and each row one line.
    """
    numbered = enumerate(read_lines(path), 1)
    lines = ((number, line) for number, line in numbered if not is_empty(line) and not _COMMENT.match(line))
    is_file = os.path.isfile(path)
    top = list(islice(lines, HEADER_WITHIN if is_file else 1))
    header, first = _find_header(path, top)
    body = chain(top[first:], lines)
    for number, line in body:
        if header and len(header.names) > 1:
            yield number, partial(_from_row, header, line, (more for _, more in body) if is_file else ())
        else:
            yield number, partial(_from_line, line.strip())


def _find_header(path: str, top: list[tuple[int, str]]) -> tuple[Header | None, int]:
    """The header, if there is one, and how many of the lines come before the first query."""
    for place, (number, line) in enumerate(top):
        header = Header.of(line)
        is_named = "query" in header.names or (len(header.names) > 1 and {"id", "video"} & {*header.names})
        if not is_named or line.lstrip().startswith("{") or _is_prose(header, place, [text for _, text in top]):
            continue
        with blaming(path, partial("line {}".format, number)):
            if "query" not in header.names:
                raise InputError("this header has no column called query")
            header.check_distinct(("query", "video", "id"))
        if place:
            notify("query", f"what stands above the header in line {number} is taken for a title", Path(path))
        return header, place + 1
    return None, 0


def _is_prose(header: Header, place: int, lines: list[str]) -> bool:
    """Whether a line that mentions one of our columns is a sentence, such as "she types a name, query, or code".

    A spreadsheet puts no space after a delimiter. A header that someone typed with spaces must show two other signs.
    """
    if header.delimiter not in ",;" or len(header.names) == 1:
        return False
    others = [name.split("_") for name in header.names if name not in COLUMNS]
    has_phrase = any(len(words) > 1 and words[0] in _OPENERS for words in others)
    leads = header.names[0] in COLUMNS and "query" in header.names
    if f"{header.delimiter} " not in lines[place]:
        return has_phrase and not leads
    widths = {line.count(header.delimiter) + 1 for line in lines[place + 1 :]}
    fits_rows = min(widths) >= len(header.names) if widths else not place and "query" in header.names
    is_terse = all(len(words) <= HEADING_WORDS for words in others)
    return has_phrase or leads + fits_rows + is_terse + (header.known > 1) < 2


def _from_row(header: Header, line: str, following: Iterable[str]) -> Record:
    return {"query": ""} | {name: cell for name, cell in header.row(line, following).items() if name and cell}


def _from_line(line: str) -> Record:
    if line.lstrip("[ \t").startswith(("{", "}")) or line in ("[", "]") or line.startswith('["'):
        return _from_json(line)
    if line.startswith('"') and line.endswith('"') and '"' not in line[1:-1].replace('""', ""):
        line = line[1:-1].replace('""', '"')  # A spreadsheet quotes a cell that holds a comma.
    return {"query": line}


def _from_json(line: str) -> Record:
    try:
        given = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not a whole JSON object on one line ({getattr(error, 'msg', 'too large')})") from None
    if not isinstance(given, dict):
        raise InputError("a JSON array; write one query or one object a line, as `jq -c '.[]'` does")
    return {key.strip().lower(): value for key, value in given.items()}


def _asked(fields: Record, folder: Path, need_video: bool) -> Asked:
    """`fields` are all those of an object, or all the filled cells of a row. A relative `video` lies in `folder`."""
    query, video, label = fields.get("query"), fields.get("video"), fields.get("id")
    options = read_options(fields, lambda example: example.picture(folder))
    if options.get("motion") or (options.get("like") and not query):
        query = str(query) if query else None
    elif not isinstance(query, str):
        raise InputError('"query" is missing, or is not text')
    if not isinstance(video, str | None) or video == "" or "\0" in (video or ""):
        raise InputError('"video" is not a path')
    if isinstance(label, bool) or not isinstance(label, str | int | None):
        raise InputError('"id" must be text or a whole number')
    Request.of(query, **options)
    if need_video and video is None:
        raise InputError('no video to search: give a PATH, or a JSON object with "query" and "video"')
    return Asked(query, folder / video if video else None, label, options)
