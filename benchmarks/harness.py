"""What the timing scripts share. Memory is read with `resource`, so they need Linux or macOS."""

import os
import platform
import re
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from statistics import median
from typing import NamedTuple

from zsvmr.language import fetch_parser

ZSVMR = [sys.executable, "-m", "zsvmr"]
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1

_WHO = ["a person", "a man", "a woman", "a child", "someone", "a visitor", "a worker", "a girl", "a boy", "a cook"]
_WHAT = [
    *("opens a door", "drinks from a cup", "sits down", "holds a cat", "looks at a phone"),
    *("turns on a light", "reads a book", "walks away", "eats a sandwich", "puts on a coat"),
]
_HOW = ["", " slowly", " in a kitchen", " near a window", " in the dark", " quickly", " outside", " alone"]
QUERIES = [f"{who} {what}{how}" for how, who, what in product([*_HOW, " at home", " upstairs"], _WHO, _WHAT)]
"""1,000 different sentences."""


class Finished(NamedTuple):
    seconds: float
    megabytes: float
    output: str


_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, end="")
"""


def run(command: Sequence[object], store: Path | None = None, cwd: Path | None = None) -> Finished:
    """Time a whole process and read its peak memory. A small process starts it, since a child inherits the peak."""
    environment = os.environ | ({"ZSVMR_CACHE": str(store)} if store else {})
    measured = [sys.executable, "-c", _MEASURE, *map(str, command)]
    output, _, figures = subprocess.check_output(measured, env=environment, cwd=cwd, text=True).rpartition("\n")
    seconds, peak = map(float, figures.split())
    return Finished(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), output)


def baseline(command: str, video: Path, *query: str) -> Finished:
    """Run baseline.py. spaCy finds a model by name in the working folder."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "en_core_web_sm").symlink_to(fetch_parser())
        script = Path(__file__).with_name("baseline.py").resolve()
        return run([sys.executable, "-P", script, command, video.resolve(), *query], cwd=Path(folder))


def timed(work: Callable[[], object], runs: int = 1) -> float:
    """The median of the seconds that it takes."""
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return median(seconds)


def processor() -> str:
    if sys.platform != "linux":
        return f"{platform.processor()}, {CORES} cores"
    fields = dict(re.findall(r"(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    return f"{fields.get('model name', platform.machine())} (family {fields.get('cpu family', '?')}), {CORES} cores"


def distinct(content: bytes, number: int) -> bytes:
    """The same MP4 with another fingerprint."""
    return content + struct.pack(">I4sI", 12, b"free", number)


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)], check=True)
