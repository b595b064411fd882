"""Time a window's words by where the decoder listened as it wrote them: dynamic time warping, as Whisper does."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from zsvmr.speech.network import POSITION_SECONDS
from zsvmr.speech.terms import UNSPACED
from zsvmr.transcript import Word

SMOOTHING = 5
"""Positions that attention is averaged over."""
LONGEST_CHARACTER = 4
"""Tokens, since each may hold one byte of it."""


def token_starts(queries: Tensor, sound: Tensor) -> NDArray[np.float64]:
    """Seconds at which each token begins, from each head's queries into the encoded sound as it chose them."""
    weights = (queries.float() @ sound.float().mT).softmax(-1)
    weights = (weights - weights.mean(1, keepdim=True)) / (weights.std(1, keepdim=True, correction=0) + 1e-9)
    smooth = functional.avg_pool1d(weights.mean(0), SMOOTHING, 1, SMOOTHING // 2)
    return warp(smooth.cpu().numpy()).astype(np.float64) * POSITION_SECONDS


def warp(gains: NDArray[np.float32]) -> NDArray[np.intp]:
    """Give each row a run of columns, in order, for the greatest sum. Returns the first column of each."""
    totals = np.cumsum(np.pad(gains.astype(float), ((0, 0), (1, 0))), axis=1)
    leads, best = np.zeros_like(totals), totals[0]
    for row in range(1, len(gains)):
        leads[row] = best - totals[row]
        best = np.maximum.accumulate(leads[row]) + totals[row]
    starts, stop = np.zeros(len(gains), np.intp), gains.shape[1]
    for row in range(len(gains) - 1, 0, -1):
        starts[row] = stop = int(leads[row, : stop + 1].argmax())
    return starts


def timed_words(tokens: Sequence[int], starts: NDArray[np.float64], decode: Callable[[list[int]], str]) -> list[Word]:
    """`starts` has one more entry than `tokens`, for the end of the text. A mark takes no time."""
    words: list[Word] = []
    first = 0
    for stop in range(1, len(tokens) + 1):
        text = decode(list(tokens[first:stop]))
        if text.endswith("\ufffd") and stop - first < LONGEST_CHARACTER:
            continue
        text, start, end, first = text.replace("\ufffd", ""), float(starts[first]), float(starts[stop]), stop
        if not words:
            words.append(Word(f" {text.lstrip()}", start, end))
        elif words[-1].text.strip() and (text.startswith(" ") or re.match(UNSPACED, text)):
            words.append(Word(text, start, end))
        else:
            last = words.pop()
            words.append(Word(last.text + text, last.start, end if any(map(str.isalnum, text)) else last.end))
    return [word for word in words if word.text.strip()]
