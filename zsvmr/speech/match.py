"""How well a phrase matches speech: passage by passage for its meaning, and word by word for its wording."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zsvmr.moments import Scores, Vectors
from zsvmr.speech.index import MOST_SENTENCES, SpeechIndex
from zsvmr.speech.terms import FORM_BITS

COMMON, RARE = 5.0, 13.0
"""Rarities below which a word says nothing of the subject, and above which it says no more."""
WORDS = 0.2
"""What it adds to a passage's cosine to hold all of the phrase's telling words."""
LEAST_WEIGHT, MOST_WEIGHT = 4.0, 11.0
"""Of a word in a quotation, where even "the" counts by being in its place."""
INSERTION = 3.0
"""The weight lost for each word that is said in between."""
ROWS_A_PASS = 4096
APART = 10_000
"""Words that a break counts as."""


class Phrase(NamedTuple):
    """A text to look for: its meaning, its words' terms and rarities, and the log-odds that it describes a sight."""

    vector: Vectors
    terms: NDArray[np.uint64]
    rarities: Scores
    visibility: float

    @property
    def weights(self) -> Scores:
        return np.clip(self.rarities, LEAST_WEIGHT, MOST_WEIGHT)


def passage_scores(speech: SpeechIndex, phrase: Phrase) -> Scores:
    """For the passage of 1, 2, ... sentences (columns) from each sentence (rows); -inf where there is none."""
    rows, count = speech.rows, len(speech)
    passes = (rows["vectors"][first : first + ROWS_A_PASS] for first in range(0, count, ROWS_A_PASS))
    single, pair = np.concatenate([np.einsum("ijk,k", each.astype(np.float32), phrase.vector) for each in passes]).T
    products = np.c_[single, _runs(pair.astype(float), 0.0)[:, :-1].cumsum(axis=1)]
    scores = np.divide(products, rows["lengths"], out=np.full(products.shape, -np.inf), where=rows["lengths"] > 0)
    stems, firsts = np.unique(phrase.terms >> FORM_BITS, return_index=True)
    weights = np.clip(phrase.rarities[firsts] - COMMON, 0.1, RARE - COMMON)
    for stem, weight in zip(stems.tolist(), WORDS * weights / weights.sum(), strict=True):
        is_in = np.zeros(count, bool)
        is_in[speech.owners[speech.stems == stem]] = True
        scores += weight * np.logical_or.accumulate(_runs(is_in, False), axis=1)
    return np.asarray(scores)


def wording_ends(speech: SpeechIndex, phrase: Phrase) -> tuple[NDArray[np.intp], Scores]:
    """The places of the phrase's terms in the speech, and the share of the phrase that is said in order up to each."""
    places = np.flatnonzero(np.isin(speech.terms, phrase.terms))
    apart = places + APART * np.cumsum(speech.rows["opens"])[speech.owners[places]]
    return places, _align(speech.terms[places], apart, phrase.terms, phrase.weights) / phrase.weights.sum()


def wording_start(speech: SpeechIndex, phrase: Phrase, last: int) -> int:
    """The place at which the wording that ends at `last` begins."""
    run = np.flatnonzero(speech.rows["opens"][: speech.owners[last] + 1])[-1]
    earliest = max(int(np.searchsorted(speech.owners, run)), last - 3 * len(phrase.terms))
    said = speech.terms[earliest : last + 1][::-1]
    return last - int(_align(said, np.arange(len(said)), phrase.terms[::-1], phrase.weights[::-1]).argmax())


def _align(said: NDArray[np.uint64], places: NDArray[np.intp], terms: NDArray[np.uint64], weights: Scores) -> Scores:
    """Local alignment (Smith and Waterman, 1981): the most weight that a chain of matches ending at each place has."""
    best, toll = np.zeros(len(said)), INSERTION * places
    for term, weight in zip(terms, weights, strict=True):
        if len(hits := np.flatnonzero(said == term)):
            before = np.r_[-np.inf, np.maximum.accumulate(best + toll)][hits] - toll[hits] + INSERTION
            best[hits] = np.maximum(best[hits], weight + np.maximum(before, 0))
    return best


def _runs(values: NDArray[np.generic], filler: float) -> NDArray[np.generic]:
    """Each value with those that follow it in the longest passage."""
    padded = np.pad(values, (0, MOST_SENTENCES - 1), constant_values=filler)
    return np.lib.stride_tricks.sliding_window_view(padded, MOST_SENTENCES)
