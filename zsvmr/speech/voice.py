"""Find where someone speaks, with the Silero VAD network.

The `silero_vad` package runs it 32 ms at a time, and importing it sets torch to one thread. So only its weights are
read, and whole stretches go through each layer at once.
"""

from functools import cache
from importlib.metadata import distribution

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch.nn import functional

RATE = 16_000
WINDOW = 30 * RATE
"""The samples that Whisper takes at a time."""
FRAME, CONTEXT = 512, 64
"""Samples that get one chance of speech, and those before them that the network also hears."""
FRAMES_A_PASS = 2048
STRIDES = (1, 2, 2, 1)
BEGINS, ENDS = 0.5, 0.35
"""Speech begins above the one chance and lasts while above the other, as in Silero's own code."""
SHORTEST, MARGIN = 8, 10
"""Frames: the least that counts as speech, and what is kept on either side of it."""
NEARBY, CONVINCING = 63, 45.0
"""Speech must gather these log-odds within so many frames either way. A clear word does, and a cough does not."""

Sound = NDArray[np.float32]
"""Mono samples at `RATE`."""


@torch.inference_mode()
def chances(sound: Sound) -> NDArray[np.float32]:
    """For each frame, the chance that someone speaks."""
    weights, lstm = _network()
    frames = functional.pad(torch.from_numpy(sound), (CONTEXT, -len(sound) % FRAME)).unfold(0, FRAME + CONTEXT, FRAME)
    found, state = [], None
    for some in frames.split(FRAMES_A_PASS):
        padded = functional.pad(some[:, None], (0, CONTEXT), "reflect")
        real, imaginary = functional.conv1d(padded, weights["stft_conv.weight"], stride=128).chunk(2, dim=1)
        x = torch.hypot(real, imaginary)
        for number, stride in enumerate(STRIDES, 1):
            x = functional.conv1d(x, weights[f"conv{number}.weight"], weights[f"conv{number}.bias"], stride, 1).relu()
        x, state = lstm(x[..., 0], state)
        found.append((x.relu() @ weights["final_conv.weight"].flatten() + weights["final_conv.bias"]).sigmoid())
    return torch.cat(found).numpy()


def voiced(chance: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The frames of speech, with a margin around them."""
    kept = np.zeros(len(chance), bool)
    sure = np.clip(chance, 0.5, 0.999)
    gathered = np.convolve(np.log(sure / (1 - sure)), np.ones(2 * NEARBY + 1))[NEARBY:]
    for first, stop in np.flatnonzero(np.diff(chance > ENDS, prepend=False, append=False)).reshape(-1, 2):
        if stop - first >= SHORTEST and chance[first:stop].max() > BEGINS and gathered[first:stop].max() >= CONVINCING:
            kept[max(first - MARGIN, 0) : stop + MARGIN] = True
    return kept


@cache
def _network() -> tuple[dict[str, torch.Tensor], torch.nn.LSTM]:
    weights = load_file(str(distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k.safetensors")))
    lstm = torch.nn.LSTM(128, 128, device="meta")
    lstm.load_state_dict({name: weights[f"lstm_cell.{name[:-3]}"] for name in lstm.state_dict()}, assign=True)
    return weights, lstm
