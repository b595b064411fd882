"""Time each kind of search through Python, the command line and HTTP, on one long video of made-up vectors.

Usage: python -m benchmarks.features [--hours 0.5 24] [--only python]

Each of two events happens about 42 times an hour, and a caption is spoken every 20 s. Python and HTTP have the models
loaded, and have seen the sentence before. The command line is a whole process. All use `--effort fast`.
"""

import argparse
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.harness import QUERIES, ZSVMR, processor, run, timed
from benchmarks.made_up import MadeUp
from benchmarks.server import serving
from zsvmr.encoders import Encoder, open_encoder
from zsvmr.moments import Activity, Span

ONE, OTHER = "a person holds a cat", "a person reads a book"
OCCURRENCES_A_DAY, CAPTION_SECONDS = 1000, 20
INTERFACES = "python", "cli", "http"
SEARCHES: dict[str, tuple[str | None, dict[str, Any]]] = {
    "plain": (ONE, {"in": "picture"}),
    "--top 1000": (ONE, {"in": "picture", "top": 1000}),
    "--all": (ONE, {"in": "picture", "all": True}),
    "A, then B": (f"{ONE}, then {OTHER}", {"in": "picture"}),
    "the third time A": (f"the third time {ONE}", {"in": "picture"}),
    "--motion": (None, {"motion": True}),
    "--in speech": (ONE, {"in": "speech"}),
}


def write_captions(video: Path, seconds: int) -> None:
    def clock(second: int) -> str:
        return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}.000"

    starts = enumerate(range(0, seconds - CAPTION_SECONDS, CAPTION_SECONDS))
    cues = (f"{clock(at)} --> {clock(at + 3)}\n{QUERIES[number % len(QUERIES)].capitalize()}." for number, at in starts)
    video.with_suffix(".vtt").write_text("\n\n".join(["WEBVTT", *cues]))


def movement(reader: object, span: Span) -> Activity:
    """In place of decoding a day: a quarter of the picture moves for 8 s, as often as an event happens."""
    times = np.arange(span.start, span.end, Activity.GAP)
    times = times[times % (86_400 / OCCURRENCES_A_DAY) < 8]
    cells = np.arange(Activity.ROWS * Activity.COLUMNS) < Activity.ROWS * Activity.COLUMNS // 4
    return Activity(times, np.tile(np.packbits(cells), (len(times), 1)))


def measure(folder: Path, encoder: Encoder, hours: float, interfaces: list[str]) -> None:
    seconds = round(hours * 3600)
    made = MadeUp(folder, encoder, 1, seconds, [ONE, OTHER], round(OCCURRENCES_A_DAY * hours / 24))
    write_captions(made.files[0].path, seconds)

    def python(query: str | None, options: dict[str, Any]) -> list[Any]:
        named = {"in_" if name == "in" else name: value for name, value in options.items()}
        return made.locator.locate(made.videos, query, **named)

    def cli(query: str | None, options: dict[str, Any]) -> float:
        flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()]
        return run([*ZSVMR, "locate", made.videos, *filter(None, [query]), *flags, "--effort=fast"], made.store).seconds

    with patch("zsvmr.store.activity.measure", movement):
        counts = {name: len(python(*search)) for name, search in SEARCHES.items()}
    times = {name: {"python": timed(partial(python, *search), 3)} for name, search in SEARCHES.items()}
    for name, search in SEARCHES.items() if "cli" in interfaces else ():
        times[name]["cli"] = cli(*search)
    with ExitStack() as stack:  # Last, since the command line would hand its work to a running server.
        http = "http" in interfaces and stack.enter_context(serving(made.videos, made.store, "--effort=fast"))[0]
        for name, (query, options) in SEARCHES.items() if http else ():
            ask = partial(http.get, "/api/locate", params=options | ({"q": query} if query else {}))
            ask().raise_for_status()
            times[name]["http"] = timed(ask)
    for name, row in times.items():
        figures = ", ".join(f"{interface} {took:.3f} s" for interface, took in row.items())
        ratio = row["python"] / times["plain"]["python"]
        print(f"{hours:g} hours, {name}: {figures}; {ratio:.1f}x plain in Python; {counts[name]:,} moments")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, nargs="+", default=[0.5, 24])
    parser.add_argument("--only", choices=INTERFACES, action="append")
    given, real = parser.parse_args(), open_encoder()
    print(processor())
    for size in given.hours:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), real, size, given.only or list(INTERFACES))
