"""From a match to the words that an answer covers: the sentence for a quotation, and the passage for a topic."""

import math
from collections.abc import Callable

import numpy as np

from zsvmr.moments import Scores
from zsvmr.speech.index import LONGEST_PASSAGE, MOST_SENTENCES, SpeechIndex
from zsvmr.speech.terms import plain_words
from zsvmr.transcript import Word, ends_clause

QUOTE_GROWTH, SHORT_SENTENCE = 2.5, 6.0
"""A quotation grows to whole sentences, or else clauses, while that keeps it within this factor or these seconds."""
USUAL_PASSAGE = 20.0
TOO_SHORT, TOO_LONG = 0.5, 0.1
"""What a passage's score pays for each factor of e by which it misses the usual length."""


def around_quote(speech: SpeechIndex, first: int, last: int) -> list[Word]:
    """`first` and `last` are places of terms."""
    sentences = speech.sentences[speech.owners[first] : speech.owners[last] + 1]
    words = [word for sentence in sentences for word in sentence.words]
    stops = np.searchsorted(speech.owners, speech.owners[first]) + np.cumsum([len(plain_words(w.text)) for w in words])
    begin, end = np.searchsorted(stops, [first, last], side="right").tolist()
    most = max(QUOTE_GROWTH * (words[end].end - words[begin].start), SHORT_SENTENCE)
    begins = {0: 2, **{at: 1 for at in range(1, begin + 1) if ends_clause(words[at - 1])}}
    ends = {**{at: 1 for at in range(end, len(words)) if ends_clause(words[at])}, len(words) - 1: 2}
    choices = [
        (opening + closing, words[a].start - words[b].end, a, b)
        for a, opening in ({begin: 0} | begins).items()
        for b, closing in ({end: 0} | ends).items()
        if words[b].end - words[a].start <= most
    ]
    *_, begin, end = max(choices)
    return words[begin : end + 1]


def around_topic(speech: SpeechIndex, scores: Scores, core: range, is_free: Callable[[int], bool]) -> range:
    """The run of free sentences around `core` that best keeps to the subject. `scores` are the passages'."""
    starts, ends, opens = speech.rows["start"], speech.rows["end"], speech.rows["opens"]
    first, stop = core.start, core.stop
    while not opens[first] and is_free(first - 1) and ends[core[-1]] - starts[first - 1] <= LONGEST_PASSAGE:
        first -= 1
    while stop < len(speech) and not opens[stop] and is_free(stop) and ends[stop] - starts[core[0]] <= LONGEST_PASSAGE:
        stop += 1

    def worth(run: range) -> float:
        miss = math.log(max(ends[run[-1]] - starts[run[0]], 0.1) / USUAL_PASSAGE)
        size = min(len(run), MOST_SENTENCES)
        score = scores[run.start : run.stop - size + 1, size - 1].mean()
        return float(score + min(TOO_SHORT * miss, -TOO_LONG * miss))

    return max((range(a, b) for a in range(core.start, first - 1, -1) for b in range(core.stop, stop + 1)), key=worth)
