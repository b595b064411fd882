"""Speech: `python -m benchmarks.speech SETS [speed] [memory] [words]`. Needs ffmpeg and faster-whisper."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import ZSVMR, baseline, ffmpeg, run
from zsvmr import Locator
from zsvmr.speech.captions import read_caption_file
from zsvmr.speech.terms import plain_words
from zsvmr.store.indexer import reraise
from zsvmr.transcript import join

SHORT_FILES = 8


def strung_together(lectures: list[Path], minutes: int, folder: Path) -> Path:
    """The lectures' sound in a row, as often as it takes, under a tiny picture."""
    (folder / "list.txt").write_text("".join(f"file '{path.resolve()}'\n" for path in lectures * (1 + minutes // 30)))
    picture = "-f", "lavfi", "-i", "color=size=64x48:rate=1"
    sound = "-f", "concat", "-safe", 0, "-i", folder / "list.txt"
    video = folder / f"{minutes}.mp4"
    ffmpeg(*picture, *sound, "-map", "0:v", "-map", "1:a", "-c:a", "copy", "-t", 60 * minutes, video)
    return video


def compare(name: str, paths: list[Path], folder: Path) -> None:
    """Neither side counts loading its models. Ours counts voice detection, word times, sentence vectors and saving."""
    indexer = Locator(store=folder / name).indexer
    indexer.transcripts.transcriber.load().transcribe([np.zeros(16_000, np.float32)])
    indexer.transcripts.meaning.embed(["warm"], fast=True)
    videos, started = indexer.files.identify(paths, reraise), time.perf_counter()
    indexer.transcripts.prepare(videos, reraise)
    ours, seconds = time.perf_counter() - started, sum(video.duration for video in videos)
    rates = (json.loads(baseline("transcribe", video.path).output)["times_real_time"] for video in videos)
    theirs = sum(video.duration / rate for video, rate in zip(videos, rates, strict=True))
    print(f"{name}: {seconds / ours:.1f}x real time, baseline {seconds / theirs:.1f}x; {theirs / ours:.1f}x as fast")


def word_errors(said: list[str], heard: list[str]) -> int:
    """Levenshtein's distance, a row at a time."""
    steps = np.arange(len(heard) + 1)
    row, words = steps, np.array(heard, str)
    for number, word in enumerate(said, 1):
        row = np.minimum.accumulate(np.r_[number, np.minimum(row[1:] + 1, row[:-1] + (words != word))] - steps) + steps
    return int(row[-1])


def main(sets: Path, parts: list[str]) -> None:
    lectures = sorted((sets / "lectures").glob("*.mp4"))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if "speed" in parts:
            compare("six minutes", [strung_together(lectures, 6, folder)], folder)
            compare("short files", lectures[:SHORT_FILES], folder)
        for minutes in (20, 180) if "memory" in parts else ():
            done = run([*ZSVMR, "transcript", strung_together(lectures, minutes, folder)], folder / "store")
            print(f"{minutes} min: {done.megabytes:.0f} MB at most, {done.seconds:.0f} s")
    if "words" in parts:
        locator, errors, count = Locator(), 0, 0
        for video in lectures:
            said = plain_words(join(read_caption_file(sets / f"lectures-captioned/{video.stem}.en.vtt", np.inf).words))
            errors += word_errors(said, plain_words(" ".join(each.text for each in locator.transcript(video))))
            count += len(said)
        print(f"word error: {errors / count:.1%} of {count:,} words")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["speed", "memory", "words"])
