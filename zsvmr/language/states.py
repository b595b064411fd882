"""What an event's verb implies: the states before and after it, and whether anything has to move.

Verbs are matched by their forms, since loading a tagger would cost more than the rest of a query.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from zsvmr.language.inflect import forms
from zsvmr.language.verb_classes import ACTIONS, CLASSES, PLACE, PLAIN
from zsvmr.language.words import read


@dataclass(frozen=True)
class Change:
    """A state is one or more descriptions of a picture."""

    before: tuple[str, ...]
    after: tuple[str, ...]
    clarity: float = PLAIN


_FROM_TO = re.compile(
    rf"(?P<who>.*?)\b{forms('go change turn switch move')} from (?P<before>\w+(?: \w+)?) to (?P<after>\w+(?: \w+)?)"
)
_BECOMING = re.compile(
    rf"(?P<who>.+?) {forms('turn become go')} (?P<after>red|green|blue|yellow|white|black|orange|brown)\b"
)
_NOT_A_VERB_AFTER = re.compile(r"(?:^| )(?:an?|the|his|her|its|their|my|some|of|in|at|on|with|for|no|not|never|n't) $")
_HELPERS = re.compile(
    rf"(?: (?:is|are|was|were|has|have|had|been|being|gets?|got|will|then|also|just|they|who|that|\w+ly|'s|seen|go"
    rf"|{forms('start begin go')}(?: to)?))+$"
)
_ENDS_PHRASE = re.compile(
    r"(?:^| )(?:from|to|into|onto|in|on|off|out|up|down|away|back|at|with|by|near|behind|under|and|while|that|which|for"
    r"|through|somewhere|open|shut|\w+ly|[,.;!?])(?: .*)?$"
)
_PARTICLE = re.compile(r"^(?:off|up|out|down|at|of) ")
_PREDICATE = re.compile(rf" (?:is|are|was|were|\w{{3,}}ing|(?:talk|speak|explain|sit|stand|look)s|{ACTIONS})\b.*")
_ARTICLE = re.compile(r"^(?:an?|the|some|his|her|their|its|my|another|one) ")
_WRITING = re.compile(
    r"\b(?:text|slide|screen|page|website|document|title|caption|credits|logo|sign|label|menu|code|terminal|chart"
    r"|graph|diagram|plot|spreadsheet|equation|formula|\w*board|note|word|letter|writ\w+|draw\w*|typ(?:es|ing)|hand|pen"
    r"|quiz|presentation|powerpoint|computer|desktop|browser|tutorial|lecture|lesson|map)s?\b"
)
_ANYONE = ("", "someone", "somebody", "person", "one person", "the person", "they", "he", "she", "we", "i")


@lru_cache(maxsize=2048)
def find_change(text: str) -> Change | None:
    """The change that the first such verb in `text` tells of."""
    line = _line(text)
    if named := _FROM_TO.match(line) or _BECOMING.match(line):
        who, before = _subject(named["who"]), named.groupdict().get("before")
        return Change((f"{who} {before}" if before else who,), (f"{who} {named['after']}",))
    found = [
        (verb.start(), next(filter(None, verb.groups()), ""), verb.end(), kind, is_back)
        for kind in CLASSES
        for is_back, pattern in enumerate((kind.forward, kind.backward))
        if pattern and (verb := _find_verb(pattern, line))
    ]
    if not found:
        return None
    start, inner, end, kind, is_back = min(found, key=lambda each: each[0])
    who = _subject(line[:start])
    what = inner.strip() or _ENDS_PHRASE.sub("", _PARTICLE.sub("", line[end:].strip())) or who
    place = re.search(PLACE, line[start:])
    parts = {
        "who": who,
        "what": what,
        "thing": _ARTICLE.sub("", what),
        "where": _ARTICLE.sub("", place[0] if place else "place"),
    }
    states = [tuple(each.format(**parts) for each in state.split("|")) for state in (kind.before, kind.after)]
    return Change(states[is_back], states[not is_back], kind.clarity)


@lru_cache(maxsize=2048)
def is_action(text: str) -> bool:
    """Whether the event needs movement, as walking does and sitting does not."""
    return bool(find_change(text) or _find_verb(ACTIONS, _line(text)))


def speaks_of_writing(text: str) -> bool:
    """Whether a picture full of writing can be what is asked for, and not only share a subject with it."""
    return bool(_WRITING.search(text.lower()))


def _line(text: str) -> str:
    return " ".join(word.key for word in read(text)).replace(" / ", "/")


def _find_verb(pattern: str, line: str) -> re.Match[str] | None:
    """The first match that does not stand where only a noun or an adjective can, as "open" does in "an open door"."""
    pattern = pattern.replace("@", r"((?: \S+){0,4}?)")
    matches = re.finditer(rf"(?<!\S)(?:{pattern})(?!\S)", line)
    return next((each for each in matches if not _NOT_A_VERB_AFTER.search(line[: each.start()])), None)


def _subject(words: str) -> str:
    subject = _ENDS_PHRASE.sub("", _PREDICATE.sub("", _HELPERS.sub("", words.strip())))
    return "a person" if subject in _ANYONE else subject
