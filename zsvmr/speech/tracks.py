"""One list of sentences from a video's several caption files, subtitle tracks and sound tracks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from zsvmr.speech.terms import plain_words
from zsvmr.transcript import Sentence, Word, into_sentences

REPEATED = 0.8
"""A sentence repeats an earlier track if that has this share of its words at about the same time."""
NEAR = 2
"""Seconds."""


def merge_tracks(tracks: Iterable[Sequence[Word]]) -> list[Sentence]:
    """By track, and then in order of time. What a stereo and a surround mix both say is there once."""
    kept: list[Sentence] = []
    said: dict[int, list[str]] = defaultdict(list)
    for words in tracks:
        number = kept[-1].track + 1 if kept else 0
        new = [each for each in into_sentences(words, number) if not _repeats(each, said)]
        for word in (word for sentence in new for word in sentence.words):
            said[int(word.start)] += plain_words(word.text)
        kept += new
    return kept


def _repeats(sentence: Sentence, said: dict[int, list[str]]) -> bool:
    """A sentence of marks alone, such as a note sign, adds nothing either."""
    seconds = range(int(sentence.start) - NEAR, int(sentence.end) + NEAR + 1)
    ours, theirs = Counter(plain_words(sentence.text)), Counter(word for at in seconds for word in said.get(at, ()))
    return (ours & theirs).total() >= REPEATED * ours.total()
