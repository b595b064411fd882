"""Check a device against the CPU and time it, with seeded weights and no network. Writes one report.

Usage: python -m benchmarks.gpu_check [--device auto] [--report gpu-check.md]

It exits with 1 if a check fails. A missed speed target is reported, and is no failure. On a CPU it checks the fast
arithmetic against fp32, on less footage.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np
import open_clip
import torch
from skimage import data

from benchmarks import seeded
from benchmarks.harness import CORES, ZSVMR, distinct, processor, run, timed
from zsvmr import Span
from zsvmr.encoders import Encoder, open_encoder
from zsvmr.encoders.capture import load_stock
from zsvmr.encoders.devices import pick_device
from zsvmr.frames import Pixels
from zsvmr.methods.man.design import Design
from zsvmr.methods.man.network import Network
from zsvmr.moments import Vectors, no_progress, unit
from zsvmr.speech.meaning import Meaning
from zsvmr.speech.voice import RATE
from zsvmr.speech.whisper import Whisper
from zsvmr.video import open_video
from zsvmr.video.gops import Gops
from zsvmr.video.hardware import HardwareDecoder
from zsvmr.video.probe import probe
from zsvmr.video.pyav_reader import HARDWARE_SECONDS
from zsvmr.video.skim import skim

LEAST_COSINE = {"fp32": 0.9999, "fp16": 0.999, "bf16": 0.999, "int8": 0.99}
MOST_LEVELS = 1.0
"""How far, on average and out of 255, a frame from the hardware decoder may be from the software's."""
TOWER_TARGET, INDEX_GOAL = 5, 1000
FRAME_RATE, KEYFRAMES = 30, 30
TEXTS = ["a cup of coffee", "a b c d e f g", "a rocket on its launch pad at night"]

Row = tuple[str, str, bool | None]
"""What was tried, what came of it, and whether that passes. None for a measurement."""

_INDEX = """
import os, sys, time
model, device, videos, cores = sys.argv[1:]
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(cores)])
import numpy, torch, zsvmr
torch.set_num_threads(int(cores))
locator = zsvmr.Locator(model=model, device=device)
locator.encoder.encode_frames(numpy.zeros((locator.encoder.batch, 224, 224, 3), "u1"))
started = time.perf_counter()
assert not locator.index(videos).skipped
print(time.perf_counter() - started)
"""


class Trial:
    def __init__(self, device: str, scratch: Path) -> None:
        self.device, self.scratch, self.is_gpu = device, scratch, device != "cpu"

    @cached_property
    def siglip(self) -> str:
        return str(seeded.siglip(self.scratch / "siglip"))

    @cached_property
    def encoder(self) -> Encoder:
        return open_encoder(self.siglip, device=self.device)

    @cached_property
    def stock(self) -> torch.nn.Module:
        return load_stock(Path(self.siglip))

    @cached_property
    def video(self) -> Path:
        """1080p H.264 as a camera saves it, just long enough for the hardware decoder. Four seconds of a pan repeat."""
        scene = av.VideoFrame.from_ndarray(data.coffee(), "rgb24").reformat(2400, 1080).to_ndarray()
        with av.open(str(pan := self.scratch / "pan.mp4"), "w") as container:
            options = {"preset": "superfast", "g": str(KEYFRAMES), "bf": "0", "b": "8M"}
            stream = container.add_stream("libx264", FRAME_RATE, options, width=1920, height=1080)
            for left in range(0, 480, 4):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(scene[:, left : left + 1920]), "rgb24")
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        with av.open(str(pan)) as source, av.open(str(path := self.scratch / "camera.mp4"), "w") as container:
            stream = container.add_stream_from_template(source.streams.video[0])
            packets = [(bytes(each), each.is_keyframe) for each in source.demux() if each.size]
            for number in range((HARDWARE_SECONDS + 4) * FRAME_RATE):
                content, is_keyframe = packets[number % len(packets)]
                packet = av.Packet(content)
                packet.stream, packet.is_keyframe, packet.time_base = stream, is_keyframe, Fraction(1, FRAME_RATE)
                packet.pts = packet.dts = number
                container.mux(packet)
        return path

    def frames(self, device: str = "cpu") -> list[Pixels]:
        with open_video(self.video, device=device) as reader:
            return [frame.pixels for frame in reader.scan(Span(0, 4), gap=0.5, fit=self.encoder.fit)]

    def store(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))


def agreement(name: str, ours: Vectors, exact: Vectors, precision: str) -> Row:
    least = float((unit(ours) * unit(exact)).sum(axis=-1).min())
    return f"{name} in {precision}, against fp32 on the CPU", f"cosine {least:.5f}", least >= LEAST_COSINE[precision]


def normalised(frames: list[Pixels]) -> torch.Tensor:
    return torch.from_numpy(np.stack(frames)).permute(0, 3, 1, 2) / 127.5 - 1


def towers(trial: Trial) -> Iterator[Row]:
    frames, encoder = trial.frames(), trial.encoder
    exact = trial.stock.encode_image(normalised(frames)).numpy()
    yield agreement("Image tower", encoder.encode_frames(frames), exact, encoder.precision)
    exact = trial.stock.encode_text(open_clip.get_tokenizer(f"local-dir:{trial.siglip}")(TEXTS)).numpy()
    yield agreement("Text tower", encoder.encode_texts(TEXTS), exact, "fp32")


def video_encoder(trial: Trial) -> Iterator[Row]:
    folder, snippets = str(seeded.xclip(trial.scratch / "xclip")), [trial.frames()]
    ours, exact = open_encoder(folder, device=trial.device), open_encoder(folder, device="cpu", precision="fp32")
    yield agreement("X-CLIP's video", ours.encode_snippets(snippets), exact.encode_snippets(snippets), ours.precision)
    yield agreement("X-CLIP's text", ours.encode_texts(TEXTS), exact.encode_texts(TEXTS), ours.precision)


@torch.inference_mode()
def speech(trial: Trial) -> Iterator[Row]:
    folder = str(seeded.whisper(trial.scratch / "whisper"))
    sounds = [np.random.default_rng(0).normal(0, 0.1, seconds * RATE).astype(np.float32) for seconds in (1, 2)]

    def logits(whisper: Whisper) -> Vectors:
        memory, tokens = whisper.network.listen(sounds[:1], 8), torch.arange(8, device=whisper.device)[:, None]
        return torch.cat([whisper.network.step(token, memory)[0] for token in tokens]).cpu().numpy()

    ours, exact = Whisper(folder, trial.device, no_progress), Whisper(folder, "cpu", no_progress, "fp32")
    yield agreement("Whisper's logits", logits(ours), logits(exact), ours.network.layers.precision)
    with patch.multiple("zsvmr.speech.whisper", SURE=-np.inf, GUESSING=-np.inf):  # Seeded weights only guess.
        words = [len(heard.words) for heard in ours.transcribe(sounds)]
    yield "Whisper decodes a batch and times its words", f"{words} words", all(words)


def sentences(trial: Trial) -> Iterator[Row]:
    with patch("zsvmr.speech.meaning.SENTENCE_MODEL", str(seeded.sentences(trial.scratch / "sentences"))):
        ours, exact = Meaning(trial.device).embed(TEXTS, fast=True), Meaning("cpu").embed(TEXTS)
    yield agreement("Sentence model", ours, exact, "fp32" if trial.is_gpu else trial.encoder.precision)


def man(trial: Trial) -> Iterator[Row]:
    torch.manual_seed(0)
    network, inputs = Network(Design(), 768, 300), (torch.randn(2, 256, 768), torch.randn(2, 5, 300))
    inputs, outputs = (*inputs, torch.tensor([5, 3])), []
    for device in ("cpu", trial.device):
        network.to(device).zero_grad()
        logits = network(*(each.to(device) for each in inputs)).logits
        logits.sum().backward()
        outputs.append([each.numpy(force=True).copy() for each in (logits, network.project.weight.grad.flatten())])
    for name, exact, ours in zip(("MAN's scores", "MAN's gradients"), *outputs, strict=True):
        cosine = float((unit(ours) * unit(exact)).sum(axis=-1).min())  # cuDNN convolves in TF32, which rounds as fp16.
        yield f"{name}, against the CPU", f"cosine {cosine:.5f}", cosine >= LEAST_COSINE["fp16"]


def decoding(trial: Trial) -> Iterator[Row]:
    with closing(probe(trial.video)[0]) as track, closing(HardwareDecoder(track, trial.device)) as decoder:
        is_open = decoder.context is not None
        if is_open:
            gop = Gops(track).at(0)
            is_open = any(skim(decoder.context, gop, gop.packets[:1]))
    if not is_open:
        yield "Hardware decoder", "none gives frames: decoding is in software", False if trial.is_gpu else None
        return
    levels = np.abs(np.array(trial.frames(trial.device), int) - trial.frames()).mean()
    yield "Hardware decoder, against software", f"{levels:.2f} levels apart", bool(levels <= MOST_LEVELS)


def commands(trial: Trial) -> Iterator[Row]:
    store, model = trial.store(), ("--model", trial.siglip, "--device", trial.device)
    yield "`zsvmr index`", f"{run([*ZSVMR, 'index', trial.video, *model], store).seconds:.1f} s", True
    located = run([*ZSVMR, "locate", trial.video, TEXTS[0], *model], store)
    moments = [json.loads(line) for line in located.output.splitlines()]
    yield "`zsvmr locate`, which first prepares the captions", f"{located.seconds:.1f} s", bool(moments)


def tower_speed(trial: Trial) -> Iterator[Row]:
    """Each side starts from frames in the host's memory, and ends with vectors there."""
    frames = trial.frames() * (128 if trial.is_gpu else 1)

    def rate(encode: Callable[[], object]) -> float:
        encode()
        return len(frames) / timed(encode, 3)

    def stock(dtype: torch.dtype) -> None:
        for batch in pixels.split(trial.encoder.batch if trial.is_gpu else len(frames)):
            trial.stock.encode_image(batch.to(trial.device).to(dtype)).cpu()

    ours, pixels = rate(lambda: trial.encoder.encode_frames(frames)), normalised(frames)
    yield f"Image tower in {trial.encoder.precision}", f"{ours:.1f} frames/s", None
    for name, dtype in [("fp32", torch.float32), ("fp16", torch.float16)][: 1 + trial.is_gpu]:
        trial.stock.to(trial.device, dtype)
        theirs = rate(partial(stock, dtype))
        target = f" (target: {TOWER_TARGET}x)" * (trial.is_gpu and name == "fp32")
        yield f"Stock open_clip in {name}", f"{theirs:.1f} frames/s: ours is {ours / theirs:.1f}x{target}", None


def growth(trial: Trial) -> Iterator[Row]:
    """From file to store, with the model loaded. A process is held to its cores only on Linux."""
    for cores in sorted({min(2**power, CORES) for power in range(6)}):
        (folder := trial.scratch / f"{cores}-cores").mkdir()
        files = cores * (4 if trial.is_gpu else 1)
        for number in range(files):
            (folder / f"{number}.mp4").write_bytes(distinct(trial.video.read_bytes(), number))
        took = float(
            run([sys.executable, "-c", _INDEX, trial.siglip, trial.device, folder, cores], trial.store()).output
        )
        shutil.rmtree(folder)
        goal = f" (goal: {INDEX_GOAL:,}x)" * trial.is_gpu
        yield f"Indexing 1080p, cores: {cores}", f"{files * (HARDWARE_SECONDS + 4) / took:.0f}x real time{goal}", None


CHECKS = towers, video_encoder, speech, sentences, man, decoding, commands, tower_speed, growth


def rows_of(trial: Trial) -> Iterator[Row]:
    """One failure does not cost the rest of the report."""
    for check in CHECKS:
        try:
            yield from check(trial)
        except Exception as error:
            traceback.print_exc()
            yield check.__name__, " ".join(f"{type(error).__name__}: {error}".split())[:200], False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--report", type=Path, default=Path("gpu-check.md"))
    options, started, failures = parser.parse_args(), time.perf_counter(), 0
    device = pick_device(options.device)
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
    with tempfile.TemporaryDirectory() as scratch, options.report.open("w", buffering=1) as report:

        def say(text: str) -> None:
            for file in (sys.stdout, report):
                print(text, file=file, flush=True)

        os.environ.update(ZSVMR_MODELS=f"{scratch}/models", ZSVMR_DATA=f"{scratch}/data", HF_HUB_OFFLINE="1")
        say(f"# Device check: {name}\n\n{processor()}; torch {torch.__version__}; PyAV {av.__version__}.")
        say("No GPU was used, so its figures are unmeasured.\n" * (device.type == "cpu"))
        say("| Check | Result | |\n|---|---|---|")
        for what, result, passes in rows_of(Trial(str(device), Path(scratch))):
            failures += passes is False
            say(f"| {what} | {result} | {'' if passes is None else 'ok' if passes else 'FAILED'} |")
        say(f"\n{failures} failed, in {time.perf_counter() - started:.0f} s.")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
