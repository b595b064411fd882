"""Read the text files that users hand us, and those that ship with the package."""

import io
import json
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from zsvmr.errors import InputError


def source_name(path: Path | str) -> str:
    """How a message names the file."""
    return "standard input" if str(path) == "-" else str(path)


def read_lines(path: Path | str) -> Iterator[str]:
    """Yield the lines of a Unicode file, or of standard input for `-`, as they arrive, with plain newlines."""
    piped = str(path) == "-"
    try:
        with (
            open(sys.stdin.fileno() if piped else path, "rb", closefd=not piped) as file,
            io.TextIOWrapper(file, json.detect_encoding(file.peek())) as lines,
        ):
            for line in lines:
                if "\0" in line:
                    raise UnicodeError
                yield line
    except UnicodeError:
        raise InputError(f"{source_name(path)}: not UTF-8 or UTF-16 text; save it again as UTF-8") from None
    except OSError as error:
        raise InputError(f"{source_name(path)}: {error.strerror or error}") from None


def packaged_lines(name: str) -> list[str]:
    """The lines of a file under `zsvmr/`, less its comments."""
    lines = files("zsvmr").joinpath(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]
