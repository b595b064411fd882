"""Time and memory of looking words up in a file the size of glove.6B.300d.txt, against one pass over its lines.

Usage: python benchmarks/glove.py [FOLDER]    (needs 1 GB there for a moment)
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np

from zsvmr.methods.man.glove import Glove

WORDS, WIDTH = 400_000, 300


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


with tempfile.TemporaryDirectory(dir=sys.argv[1] if sys.argv[1:] else None) as folder:
    path = Path(folder, "glove.txt")
    numbers = " ".join(f"{value:.5f}" for value in np.random.default_rng(0).normal(size=WIDTH))
    with path.open("w") as file:
        file.writelines(f"w{number} {numbers}\n" for number in range(WORDS))
    with path.open() as file:
        baseline = seconds(lambda: sum(1 for _ in file))
    print(f"one pass over the lines: {baseline:.2f} s")
    for title, text in {"the 10,000 commonest words": "w1 w9999", "a word that is missing": "w1 missing"}.items():
        taken = seconds(lambda text=text: Glove(path)(text))
        tracemalloc.start()
        Glove(path)(text)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"reaching {title}: {taken:.2f} s ({taken / baseline:.2f}x), {peak / 1e6:.0f} MB")
