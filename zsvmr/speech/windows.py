"""Pack the speech of a stretch of sound into the windows that Whisper takes, leaving out all else."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from zsvmr.speech.voice import FRAME, RATE, WINDOW, Sound, chances, voiced
from zsvmr.transcript import Word

FRAME_SECONDS = FRAME / RATE
MOST_FRAMES = WINDOW // FRAME
SLACK = 190
"""Frames by which a window may fall short of full, so that it ends in a pause."""
PAUSE_FRAMES = 7
LONGEST_WORD = 1.5
"""Seconds. The first word after a pause is often timed to include that pause."""


@dataclass(frozen=True, eq=False)
class Window:
    """Frames of speech, laid end to end. For each: its samples, its time in the video, and its chance of speech."""

    samples: NDArray[np.float32]
    times: NDArray[np.float64]
    chance: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, frames: slice | NDArray[np.bool_]) -> "Window":
        return Window(self.samples[frames], self.times[frames], self.chance[frames])

    @property
    def sound(self) -> Sound:
        return self.samples.reshape(-1)

    def pause(self, first: int, stop: int) -> int:
        """The frame in this range at which a cut is least likely to split a word."""
        loudness = self.samples[first:stop].std(axis=1)
        busy = np.pad(self.chance[first:stop] + loudness / (loudness.max() + 1e-9), PAUSE_FRAMES // 2, mode="maximum")
        return first + int(np.convolve(busy, np.ones(PAUSE_FRAMES), "valid").argmin())

    def placed(self, word: Word) -> Word:
        """The word on the video's clock. If it lies across a join, it keeps the side on which more is spoken."""
        first = min(int(max(word.start, word.end - LONGEST_WORD) / FRAME_SECONDS), len(self) - 1)
        frames = np.arange(first, min(max(round(word.end / FRAME_SECONDS), first + 1), len(self)))
        runs = np.split(frames, 1 + np.flatnonzero(np.diff(self.times[frames]) > 1.5 * FRAME_SECONDS))
        run = max(runs, key=lambda run: self.chance[run].sum())
        return Word(word.text, float(self.times[run[0]]), float(self.times[run[-1]]) + FRAME_SECONDS)


def speech_windows(sound: Sound, start: float) -> list[Window]:
    """None for silence, music or noise. `start` is the time of the first sample."""
    count = len(sound) // FRAME
    if not (sound := sound[: count * FRAME]).any():
        return []
    whole = Window(sound.reshape(count, FRAME), start + np.arange(count) * FRAME_SECONDS, chances(sound))
    rest, windows = whole[voiced(whole.chance)], []
    while len(rest) > MOST_FRAMES:
        # A scrap of a last window would give Whisper too little to tell the language by.
        stop = min(MOST_FRAMES, len(rest) - SLACK)
        cut = rest.pause(stop - SLACK, stop)
        windows.append(rest[:cut])
        rest = rest[cut:]
    return [*windows, rest] if len(rest) else windows
