"""What is said in a video, as timed sentences of timed words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

STOPS, COMMAS, CLOSERS = tuple(".?!…。？！؟।"), tuple(",;:—，、；：،"), "\"'”’»)]」』"
ABBREVIATIONS = ("mr.", "mrs.", "ms.", "dr.", "prof.", "st.", "vs.", "e.g.", "i.e.")
PAUSE = 2.0
"""Seconds of silence that end a sentence, whatever its punctuation."""
LONGEST_SENTENCE = 12.0
"""Seconds. A longer one is cut, at a comma or a pause if it has one."""


class Word(NamedTuple):
    """`text` begins with a space unless it is joined to the word before, as in Chinese."""

    text: str
    start: float
    end: float


@dataclass(frozen=True)
class Sentence:
    """`track` counts the video's caption files, subtitle tracks and sound tracks that have words, from 0."""

    words: tuple[Word, ...]
    track: int = 0

    @property
    def start(self) -> float:
        return self.words[0].start

    @property
    def end(self) -> float:
        return self.words[-1].end

    @property
    def text(self) -> str:
        return join(self.words)

    def later(self, seconds: float) -> "Sentence":
        return Sentence(
            tuple(Word(text, start + seconds, end + seconds) for text, start, end in self.words), self.track
        )

    def to_json(self) -> dict[str, Any]:
        words = [{"text": word.text.strip(), "start": word.start, "end": word.end} for word in self.words]
        return {"start": self.start, "end": self.end, "text": self.text, "track": self.track, "words": words}

    @classmethod
    def of(cls, words: Iterable[Sequence[Any]], track: int = 0) -> Self:
        return cls(tuple(Word(text, round(start, 3), round(end, 3)) for text, start, end in words), track)


def join(words: Iterable[Word]) -> str:
    return "".join(word.text for word in words).strip()


def ends_clause(word: Word) -> bool:
    return word.text.rstrip(CLOSERS).endswith(COMMAS + STOPS)


def into_sentences(words: Sequence[Word], track: int = 0) -> Iterator[Sentence]:
    first = 0
    for stop, word in enumerate(words, 1):
        is_stop = word.text.rstrip(CLOSERS).endswith(STOPS) and word.text.strip().lower() not in ABBREVIATIONS
        if is_stop or stop == len(words) or words[stop].start - word.end >= PAUSE:
            yield from (Sentence.of(piece, track) for piece in _short_pieces(words[first:stop]))
            first = stop


def _short_pieces(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    while len(words) > 1 and (length := words[-1].end - words[0].start) > LONGEST_SENTENCE:
        aim, fitness = words[0].start + min(length / 2, LONGEST_SENTENCE * 0.75), {}
        for at in range(1, len(words)):
            last = words[at - 1]
            fitness[at] = 3 * ends_clause(last) + 4 * (words[at].start - last.end) - abs(last.end - aim)
            if words[at].end - words[0].start > LONGEST_SENTENCE:
                break
        cut = max(fitness, key=fitness.__getitem__)
        yield words[:cut]
        words = words[cut:]
    yield words
