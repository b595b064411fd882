"""What the vocabulary excerpt and each CPU kernel save, in CPU time, on Linux: python -m benchmarks.shortcuts"""

import subprocess
import sys
import time
from collections import defaultdict
from statistics import median
from unittest.mock import patch

import torch

from benchmarks.harness import QUERIES
from zsvmr.encoders import DEFAULT_MODEL, kernels, program
from zsvmr.encoders.towers import Towers
from zsvmr.moments import no_progress

ROUNDS = 7
TOKENIZERS = {
    "excerpt": "split = Towers(DEFAULT_MODEL, 'cpu', 'auto', no_progress).tokenizer().split",
    "whole": "split = tokenizers.Tokenizer.from_file(sys.argv[1]).encode_batch",
}
_TOKENIZE = """
import os, sys, time, ftfy, tokenizers
from benchmarks.harness import QUERIES
from zsvmr.encoders import DEFAULT_MODEL
from zsvmr.encoders.towers import Towers
from zsvmr.moments import no_progress
resident = lambda: int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
started, held = time.process_time(), resident()
{load}
split(QUERIES[:1])
first = time.process_time()
for query in QUERIES:
    split([query])
each, grown = (time.process_time() - first) / len(QUERIES), resident() - held
print(f"first query {{first - started:.3f}} s, each later one {{each * 1000:.2f}} ms, {{grown / 1e6:.0f}} MB")
"""
_FRAMES = """
import time, torch
from zsvmr.encoders import open_encoder, program
if not {keep}:
    program.keep_memory_between_layers = lambda: None
encoder = open_encoder(device="cpu")
frames = torch.zeros(8, encoder.fit.height, encoder.fit.width, 3, dtype=torch.uint8).numpy()
encoder.encode_frames(frames)
started = time.process_time()
encoder.encode_frames([*frames, *frames])
print(f"{{(time.process_time() - started) / 16 * 1000:.0f}} ms a frame")
"""


def in_new_process(code: str, *arguments: object) -> str:
    return subprocess.check_output([sys.executable, "-c", code, *map(str, arguments)], text=True).strip()


def compare_kernels(title: str, listing: program.Listing, batch: torch.Tensor) -> None:
    """The variants take turns, so that other work on the machine weighs on all alike."""
    programs = {"all kernels": program.Program(listing, torch.device("cpu"))}
    for name, slow in {"linear": "linear", "attention": "scaled_dot_product_attention"}.items():
        with patch.object(kernels, name, getattr(torch.nn.functional, slow)):
            programs[f"without {name}"] = program.Program(listing, torch.device("cpu"))
    seconds = defaultdict(list)
    for _ in range(ROUNDS):
        for name, run in programs.items():
            started = time.process_time()
            run(batch)
            seconds[name].append(time.process_time() - started)
    print(f"{title}: " + ", ".join(f"{name} {median(each) * 1000:.0f} ms" for name, each in seconds.items()))


def main() -> None:
    torch.set_num_threads(1)
    towers = Towers(DEFAULT_MODEL, "cpu", "auto", no_progress)
    towers.tokenizer()
    for name, load in TOKENIZERS.items():
        vocabulary = towers.files().folder / "tokenizer.json"
        print(f"{name} vocabulary, {len(QUERIES)} queries:", in_new_process(_TOKENIZE.format(load=load), vocabulary))
    compare_kernels("one text", towers.text_program().listing, torch.ones(1, towers.context(), dtype=torch.long))
    runner, precision = towers.image()
    assert isinstance(runner.tower, program.Program)
    frame = torch.zeros(1, towers.fit().height, towers.fit().width, 3, dtype=torch.uint8)
    compare_kernels(f"one frame in {precision}", runner.tower.listing, frame)
    for keep in (True, False):
        print(f"memory {'kept' if keep else 'given back'} between layers:", in_new_process(_FRAMES.format(keep=keep)))


if __name__ == "__main__":
    main()
