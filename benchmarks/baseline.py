"""What a user would write without zsvmr, with the same models. Every speed ratio is stated against one of these.

Usage: python benchmarks/baseline.py COMMAND ARGUMENT...

locate VIDEO QUERY   32 frames, k-means, and the best cluster's span. The whole process is timed from outside.
scan VIDEO           Decode every frame and encode one a second, in bf16 where the processor has it.
predict SET HOW      The scan, and then a `window` of 10 s or the best `subarray`, as JSON Lines.
transcribe VIDEO     faster-whisper at its defaults, with whisper-base in int8.

It imports nothing of zsvmr. It needs ffmpeg and transformers; `locate` decord, and `transcribe` faster-whisper.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import open_clip
import torch
from huggingface_hub import snapshot_download

SIDE, BATCH = 224, 16
SAMPLES, CLUSTERS = 32, 6
WINDOW_SECONDS = 10
SCAN_DTYPE = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class Stock:
    """SigLIP 2 B/16 as open_clip loads it."""

    def __init__(self, dtype: torch.dtype = torch.float32) -> None:
        name = "local-dir:" + snapshot_download("timm/ViT-B-16-SigLIP2", allow_patterns=["*.json", "*.safetensors"])
        model, _, self.preprocess = open_clip.create_model_and_transforms(name)
        self.model, self.tokenizer = model.eval().to(dtype), open_clip.get_tokenizer(name)

    def images(self, pixels: torch.Tensor) -> np.ndarray:
        return self.model.encode_image(pixels, normalize=True).float().numpy()

    def text(self, query: str) -> np.ndarray:
        return self.model.encode_text(self.tokenizer([query]), normalize=True).float().numpy()[0]

    def each_second(self, video: str | Path) -> np.ndarray:
        scaling = "-vf", f"fps=1,scale={SIDE}:{SIDE}:flags=bicubic,format=rgb24"
        command, vectors = ["ffmpeg", "-nostdin", "-v", "error", "-i", video, *scaling, "-f", "rawvideo", "-"], []
        with subprocess.Popen(command, stdout=subprocess.PIPE) as ffmpeg:
            assert ffmpeg.stdout
            while chunk := ffmpeg.stdout.read(BATCH * 3 * SIDE**2):
                frames = torch.frombuffer(bytearray(chunk), dtype=torch.uint8).view(-1, SIDE, SIDE, 3)
                vectors.append(self.images(frames.permute(0, 3, 1, 2).to(SCAN_DTYPE) / 127.5 - 1))
        if ffmpeg.returncode:
            sys.exit(f"{video}: ffmpeg cannot read it")
        return np.concatenate(vectors)


def locate(video: str, query: str) -> None:
    import decord
    import spacy
    from PIL import Image
    from sklearn.cluster import KMeans

    stock = Stock()
    spacy.load("en_core_web_sm")(query)
    reader = decord.VideoReader(video)
    numbers = ((np.arange(SAMPLES) + 0.5) * len(reader) / SAMPLES).astype(int)
    frames = [stock.preprocess(Image.fromarray(frame)) for frame in reader.get_batch(numbers).asnumpy()]
    vectors = stock.images(torch.stack(frames))
    scores, clusters = vectors @ stock.text(query), KMeans(CLUSTERS, random_state=0).fit_predict(vectors)
    best = max(np.unique(clusters), key=lambda cluster: scores[clusters == cluster].mean())
    chosen, seconds = np.flatnonzero(clusters == best), len(reader) / reader.get_avg_fps() / SAMPLES
    print(json.dumps({"start": chosen.min() * seconds, "end": (chosen.max() + 1) * seconds}))


def scan(video: str) -> None:
    stock = Stock(SCAN_DTYPE)
    began = time.perf_counter()
    vectors = stock.each_second(video)
    print(json.dumps({"times_real_time": len(vectors) / (time.perf_counter() - began)}))


def window(scores: np.ndarray) -> tuple[float, float]:
    """Centred on the best second."""
    start = max(0.0, min(scores.argmax() + 0.5 - WINDOW_SECONDS / 2, len(scores) - WINDOW_SECONDS))
    return float(start), float(min(start + WINDOW_SECONDS, len(scores)))


def subarray(scores: np.ndarray) -> tuple[float, float]:
    """The run with the largest sum above a threshold."""
    threshold = max(scores.mean() + scores.std() / 2, (np.median(scores) + scores.max()) / 2)
    sums = np.concatenate([[0], np.cumsum(scores - threshold)])
    stop = int(np.argmax(sums[1:] - np.minimum.accumulate(sums[:-1]))) + 1
    return float(np.argmin(sums[:stop])), float(stop)


def predict(labels: str, how: str) -> None:
    """Each video's vectors are kept in a file beside it."""
    from scipy.ndimage import gaussian_filter1d

    choose = {"window": window, "subarray": subarray}.get(how) or sys.exit(__doc__)
    stock = Stock(SCAN_DTYPE)
    for line in Path(labels).read_text().splitlines():
        row = json.loads(line)
        video = Path(labels).parent / row["video"]
        kept = video.with_suffix(".baseline.npy")
        if not (kept.exists() and kept.stat().st_mtime >= video.stat().st_mtime):
            np.save(kept, stock.each_second(video))
        scores = np.load(kept) @ stock.text(row["query"])
        start, end = choose(gaussian_filter1d(scores, 1, mode="nearest"))
        asked = {"id": row["id"], "video": row["video"], "query": row["query"]}
        print(json.dumps({**asked, "rank": 1, "start": start, "end": end, "score": float(scores.max())}))


def transcribe(video: str) -> None:
    from ctranslate2.converters import TransformersConverter
    from faster_whisper import WhisperModel

    weights = snapshot_download("openai/whisper-base", allow_patterns=["*.json", "*.txt", "model.safetensors"])
    with tempfile.TemporaryDirectory() as converted:
        beside = ["tokenizer.json", "preprocessor_config.json"]
        TransformersConverter(weights, copy_files=beside).convert(converted, quantization="int8", force=True)
        whisper = WhisperModel(converted, device="cpu", compute_type="int8", cpu_threads=torch.get_num_threads())
    began = time.perf_counter()
    segments, info = whisper.transcribe(video)
    said = "".join(segment.text for segment in segments)
    print(json.dumps({"times_real_time": info.duration / (time.perf_counter() - began), "text": said}))


COMMANDS: dict[str, Any] = {command.__name__: command for command in (locate, scan, predict, transcribe)}

if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    with torch.inference_mode():
        COMMANDS[sys.argv[1]](*sys.argv[2:])
