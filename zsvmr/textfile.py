"""Read the text files that users hand us."""

import sys
from collections.abc import Iterator
from pathlib import Path

from zsvmr.errors import InputError


def source_name(path: Path | str) -> str:
    """How a message names the file."""
    return "standard input" if str(path) == "-" else str(path)


def read_lines(path: Path | str) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, or of standard input for `-`, as they arrive, each ending in a plain newline."""
    piped = str(path) == "-"
    try:
        with open(sys.stdin.fileno() if piped else path, encoding="utf-8-sig", closefd=not piped) as file:
            for line in file:
                if "\0" in line:
                    raise UnicodeError
                yield line
    except UnicodeError:
        raise InputError(f"{source_name(path)}: not UTF-8 text; save it again as UTF-8") from None
    except OSError as error:
        raise InputError(f"{source_name(path)}: {error.strerror or error}") from None
