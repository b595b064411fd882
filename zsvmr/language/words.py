"""Words whose grammar is looked up only when asked for, so that a plain sentence never loads spaCy."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from zsvmr.language.model import analyse

if TYPE_CHECKING:
    from spacy.tokens import Token

QUOTATION = (
    r"""(?<!\w)(?:"[^"]+"|['‘’](?=\w)(?:[^'’]|(?<=\w)['’](?=\w))+['’])(?!\w)|[“„][^“”]+[”“]|«[^»]+»|「[^」]+」"""
)
"""Quoted words are read as one word, so that no link or ordinal is found among them."""
_WORD = re.compile(
    f"(?P<quotation>{QUOTATION})|"
    r"(?:mrs?|ms|dr|st|vs|jr|mt|prof)\.|(?:[a-z]\.){2,}|\d+(?:[.,:]\d+)+|\w+(?:-\w+)*|'(?:s|re|ve|m|ll|d|t)\b|[-=]{1,2}>|\S"
)
OPENERS = "an?|the|some|another|his|her|its|their|he|she|it|they|we|i|you|there|someone|somebody|everyone|two|three"
"""Words that start a noun phrase or a clause, whatever the tagger makes of them."""
_AFTER_VERB = re.compile(
    rf"{OPENERS}|him|them|again|up|down|in|out|off|by|to|away|back|around|into|onto|across|past|through|left|right"
)
_RELATIVE = ("who", "which", "that", "whose", "where", "what", "how")


@dataclass(frozen=True)
class _Reading:
    """A text in lower case, as spaCy reads it. Letter case thus never changes a parse."""

    text: str

    @cached_property
    def token_at(self) -> list["Token"]:
        return [token for token in analyse(self.text) for _ in token.text_with_ws]


@dataclass(frozen=True)
class Word:
    """A word or a mark: `text` as typed, `key` in lower case, and `start`, its place in the sentence."""

    text: str
    key: str
    start: int
    _reading: _Reading

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def token(self) -> "Token":
        return self._reading.token_at[self.end - 1]

    @property
    def is_mark(self) -> bool:
        return not any(map(str.isalnum, self.key))

    @property
    def is_noun(self) -> bool:
        return self.token.pos_ in ("NOUN", "PROPN") and not self.is_verb

    @property
    def is_verb(self) -> bool:
        """By the tagger, or by position: in captions it takes many verbs for plurals, as in "kid kicks a ball"."""
        token = self.token
        if token.pos_ in ("VERB", "AUX"):
            return token.dep_ not in ("amod", "compound") and not (token.i and token.nbor(-1).tag_ in ("DT", "PRP$"))
        if token.tag_ != "NNS" or not token.text.endswith("s") or not token.i:
            return False
        before, after = token.nbor(-1), token.doc[token.i + 1 : token.i + 2]
        if before.tag_ == "NN" and token.doc[token.i - 2].text in ("a", "an", "another"):
            return not any(word.pos_ == "NOUN" for word in after)
        return before.tag_ in ("NN", "NNP", "PRP", "RB") and bool(_AFTER_VERB.fullmatch(after.text))

    @property
    def is_finite(self) -> bool:
        """A verb with a tense: "opens" or "is", not "opening"."""
        return self.is_verb and self.token.tag_ not in ("VBG", "VBN") and self.token.dep_ not in ("xcomp", "acl")


Words = Sequence[Word]


def read(text: str) -> list[Word]:
    lower = "".join(character.lower()[0] for character in text).replace("’", "'")
    reading = _Reading(lower)
    return [
        Word(text[found.start() : found.end()], found.lastgroup or found[0], found.start(), reading)
        for found in _WORD.finditer(lower)
    ]


def write(words: Words) -> str:
    """The words as typed, with a space wherever they were not joined."""
    rest = (word.text if last.end == word.start else f" {word.text}" for last, word in pairwise(words))
    return words[0].text + "".join(rest) if words else ""


def find(pattern: str, words: Words) -> Iterator[tuple[slice, re.Match[str]]]:
    """Match whole words, as lower case with one space between any two words or marks."""
    line = " ".join(word.key for word in words)
    for found in re.finditer(rf"(?<!\S)(?:{pattern})(?!\S)", line):
        yield slice(line.count(" ", 0, found.start()), line.count(" ", 0, found.end()) + 1), found


def has(pattern: str, words: Words) -> bool:
    return any(find(pattern, words))


def without(pattern: str, words: Words) -> list[Word]:
    kept = list(words)
    for place, _ in reversed(list(find(pattern, words))):
        del kept[place]
    return kept


def has_verb(words: Words) -> bool:
    return any(word.is_verb for word in words)


def opens_with_verb(words: Words) -> bool:
    """Whether the subject is missing, as in "slowly sits down"."""
    if has(f"^(?:{OPENERS})", words):
        return False
    first = next((word for word in words if word.is_verb or word.token.pos_ != "ADV"), None)
    return first is not None and first.is_verb


def is_clause(words: Words) -> bool:
    """Whether the words are a statement, such as "a dog barks", and not a thing, such as "a dog that barks"."""
    for index, word in enumerate(words):
        if index and word.key in _RELATIVE:
            break
        if word.is_finite and (not index or words[index - 1].key != "to"):
            return index > 0
    return False
