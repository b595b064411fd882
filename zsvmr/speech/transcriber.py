"""Transcribe parts of videos. Windows of speech fill batches across tracks, parts and files."""

import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from zsvmr.errors import VideoError
from zsvmr.moments import Progress, Span, no_progress
from zsvmr.notices import collecting
from zsvmr.transcript import Word
from zsvmr.video.sound import SoundReader
from zsvmr.video.sound_tracks import Mix

if TYPE_CHECKING:
    from zsvmr.speech.whisper import Heard, Whisper
    from zsvmr.speech.windows import Window

PART_SECONDS = 300.0
"""What is read at once, and the most that is lost to a kill, beside the batch in hand."""
SEAM_SECONDS, SEAM_RATE, SEAM_STEPS = 8.0, 8000, 40
"""Parts meet at the quietest of this many steps in the seconds before their nominal border."""
BATCH = 16
LEAST_RETRY = 125
"""Frames. A window that fails is halved while it is longer, and so much speech after the last word is heard again."""

_models: dict[tuple[str, str], "Whisper"] = {}
_loading = threading.Lock()


class SoundJob(NamedTuple):
    """One part of a video that lasts `duration`. `picture` is the track whose clock counts."""

    path: Path
    part: int
    duration: float
    picture: int | None = None

    @property
    def span(self) -> Span:
        is_last = self.part == count_parts(self.duration) - 1
        return Span(self.part * PART_SECONDS, self.duration if is_last else (self.part + 1) * PART_SECONDS)


@dataclass
class Transcribed:
    """The words of each mix of sound tracks, and what could not be read. With an `error`, they are incomplete."""

    job: SoundJob
    words: list[list[Word]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    error: VideoError | None = None
    waiting: int = 0
    """Windows that are still to be transcribed."""


class _Task(NamedTuple):
    outcome: Transcribed
    mix: int
    window: "Window"


def count_parts(duration: float) -> int:
    return max(1, round(duration / PART_SECONDS))


class Transcriber:
    """Whisper is fetched and loaded when the first voice is found, once a process. It can be pickled."""

    def __init__(self, name: str, device: str = "auto", progress: Progress = no_progress) -> None:
        self.name, self.device, self.progress = name, device, progress

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.device)

    def load(self) -> "Whisper":
        from zsvmr.speech.whisper import Whisper

        with _loading:
            if (key := (self.name, self.device)) not in _models:
                _models[key] = Whisper(self.name, self.device, self.progress)
            return _models[key]

    def run(self, jobs: Iterable[SoundJob]) -> Generator[Transcribed, None, None]:
        """Yield each part as soon as it is finished. One that cannot be read stops no other."""
        tasks: deque[_Task] = deque()
        for job in jobs:
            outcome = Transcribed(job)
            try:
                with collecting() as notices:
                    found = list(_find_speech(outcome))
                outcome.problems, outcome.waiting = [notice.text for notice in notices], len(found)
                tasks += found
            except VideoError as error:
                outcome.error = error
            if not outcome.waiting:
                yield outcome
            while len(tasks) >= BATCH:
                yield from self._transcribe_batch(tasks)
        while tasks:
            yield from self._transcribe_batch(tasks)

    def _transcribe_batch(self, tasks: deque[_Task]) -> Iterator[Transcribed]:
        batch = [tasks.popleft() for _ in range(min(BATCH, len(tasks)))]
        results = self.load().transcribe([task.window.sound for task in batch])
        for (outcome, mix, window), heard in zip(batch, results, strict=True):
            words, again = _settle(window, heard)
            outcome.words[mix] += words
            outcome.waiting += len(again) - 1
            tasks.extendleft(_Task(outcome, mix, each) for each in again)
            if not outcome.waiting:
                outcome.words = [sorted(each, key=lambda word: word.start) for each in outcome.words]
                yield outcome


def _settle(window: "Window", heard: "Heard") -> tuple[list[Word], Sequence["Window"]]:
    """The words to keep, and what must be heard again because Whisper lost its way or stopped early."""
    from zsvmr.speech.voice import BEGINS
    from zsvmr.speech.windows import FRAME_SECONDS

    if not heard.is_whole:
        if len(window) <= LEAST_RETRY:
            return [], ()
        cut = window.pause(len(window) // 3, 2 * len(window) // 3)
        return [], (window[:cut], window[cut:])
    rest = window[max(1, round(heard.words[-1].end / FRAME_SECONDS)) :] if heard.words else window[:0]
    stopped_early = np.count_nonzero(rest.chance > BEGINS) > LEAST_RETRY
    return list(map(window.placed, heard.words)), (rest,) * bool(stopped_early)


def _find_speech(outcome: Transcribed) -> Iterator[_Task]:
    job = outcome.job
    with SoundReader(job.path, job.picture) as reader:
        for number, mix in enumerate(reader.mixes):
            from zsvmr.speech.voice import RATE  # A video without sound needs no torch.
            from zsvmr.speech.windows import speech_windows

            outcome.words.append([])
            start, end = (
                _seam(reader, mix, at) if 0 < at < job.duration else at for at in (job.span.start, job.span.end)
            )
            for sound in reader.read(Span(start, end), rate=RATE, chunk=round((end - start) * RATE), mix=mix):
                yield from (_Task(outcome, number, window) for window in speech_windows(sound[0], start))


def _seam(reader: SoundReader, mix: Mix, border: float) -> float:
    """Both neighbours read the same samples for this, and so agree."""
    span = Span(border - SEAM_SECONDS, border)
    steps = reader.read(span, rate=SEAM_RATE, chunk=round(SEAM_SECONDS * SEAM_RATE / SEAM_STEPS), mix=mix)
    return span.start + (int(np.argmin([step.std() for step in steps])) + 0.5) * SEAM_SECONDS / SEAM_STEPS
