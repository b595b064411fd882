"""Words that pick one occurrence of an event: "the second time", "first appears", "at the end"."""

import re
from dataclasses import dataclass
from typing import Literal

from zsvmr.language.words import OPENERS, Words, find, has, without

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {name: number for names in (_ORDINALS, _CARDINALS) for number, name in enumerate(names, 1)} | {
    **{"earliest": 1, "initial": 1, "eleventh": 11, "twelfth": 12},
    **{"last": -1, "final": -1, "latest": -1, "penultimate": -2, "next": 2},
}
_COUNT = rf"{'|'.join(_ORDINALS)}|eleventh|twelfth|[1-9]\d?(?:st|nd|rd|th)"
_FROM_LAST = rf"(?:{_COUNT}|next)[ -](?:(?:to|from)[ -](?:the )?)?last"
_NTH = rf"(?:very )?(?P<nth>{_FROM_LAST}|{_COUNT}|earliest|initial|last|final|latest|penultimate)"
_TURN = "(?:time(?: a?round)?|occasion|occurr?ence|instance)"
_OF = "(?:it (?:appears|is shown)|that|when|where|of|in which|on which|with|showing)"
_ORDINAL_FORMS = (
    rf"for (?:the |an? |one )?(?:\w+ and )?{_NTH} {_TURN}",
    rf"(?:(?:on|at|in) )?the (?:(?:{_COUNT}) and )?{_NTH} {_TURN}(?! (?:zone|travel\w*|machine) )(?: {_OF})?",
    rf"(?:on|at|in) (?:the|his|her|its|their) {_NTH} (?:attempt|try)(?! (?:at|to|of) )",
    rf"(?:an?|one) {_NTH} {_TURN}(?= [,.;!)]|$)",
    rf"(?<!\ba )(?<!\bhis )(?<!\bher )(?<!\btheir )(?<!\bmy )(?<!\bits ){_NTH} {_TURN}(?: {_OF})?",
    rf"^(?:the )?{_NTH} (?:appearance|sighting|scene|clip|shot|moment|segment|view|glimpse) {_OF}",
    rf"(?:time|occurr?ence|instance) (?:number|no \.|#) (?P<nth>[1-9]\d?|{'|'.join(_CARDINALS)})(?: {_OF})?",
    rf"\( {_NTH}(?: one)? \)",
)
_AGAIN = r"(?<!again and )(?<!over )(?:(?:once|yet) )?again(?! and again)|once more|one more time|another time"

_VIDEO = r"(?:the|this) (?:video|clip|film|movie|footage|recording|reel|tape)"
_NOT_AN_EDGE = "of|zone|line|point|gate|table|menu|button|screen|credits"


def _edge_pattern(nouns: str, adjectives: str, verbs: str, adverb: str, idioms: str) -> str:
    near = r"(?:(?:right|just) )?(?:at|in|near|towards?|around|by|close to|from|during)"
    edge = rf"the (?:very )?(?:{nouns}|(?:{adjectives}) (?:few )?(?:seconds|moments|minutes|part|scene|shot))"
    return (
        rf"(?:{near} )?{edge} of {_VIDEO}(?: shows)?"
        rf"|^{near} {edge}(?! (?:{_NOT_AN_EDGE})\b)|{near} {edge}(?= [,.;!)]|$)"
        rf"|(?:(?:as|when) )?{_VIDEO} (?:{verbs})(?: (?:with|on|by))?|{adverb} in {_VIDEO}|{idioms}"
    )


_PLACES: dict[Literal["start", "end"], str] = {
    "start": _edge_pattern(
        "start|beginning|outset", "first|opening", "(?:starts|begins|opens)(?: off| out)?", "early(?: on)?",
        "early on(?= ,|$)|^early on|^at first|at first$|^initially|^to (?:begin|start) with",
    ),
    "end": _edge_pattern("end|ending", "last|final|closing", "ends|closes|finishes", "late", "^at last"),
}  # fmt: skip
EDGE = "|".join(_PLACES.values())


@dataclass(frozen=True)
class Numbered:
    """The words of an event, less those that gave the `ordinal` and the `place`."""

    words: Words
    ordinal: int | None
    place: Literal["start", "end"] | None


def take_ordinals(words: Words, *, in_sequence: bool, alone: bool) -> Numbered:
    """In a sequence, a leading "first" only starts the telling. "Again" is an ordinal only for an event `alone`."""
    place = next((name for name, pattern in _PLACES.items() if has(pattern, words)), None)
    if place:
        words = without(_PLACES[place], words)
    for form in _ORDINAL_FORMS:
        for at, found in find(form, words):
            return Numbered([*words[: at.start], *words[at.stop :]], _number(found["nth"]), place)
    if in_sequence:
        words = without(r"^first(?:ly| of all| off)?(?! aid)|(?<!the )(?:first|last)$", words)
    for at, found in find("first|last", words):
        if _is_adverb(words, at.start):
            return Numbered([*words[: at.start], *words[at.stop :]], None if in_sequence else _NUMBERS[found[0]], place)
    repeated = has(_AGAIN, words)
    return Numbered(without(_AGAIN, words), 2 if repeated and alone else None, place)


def _number(name: str) -> int:
    first, *rest = re.split("[ -]", name)
    number = _NUMBERS.get(first) or int(first.rstrip("stndrh"))
    return -number if rest else number


def _is_adverb(words: Words, index: int) -> bool:
    """As in "we first see a dog" and "is last seen", not "first aid", "the last car" or "dives head first"."""
    before, after = words[:index], words[index + 1 :]
    if not after or has(r"(?:an?|the|his|her|its|their|my|'s|very|at|in|on|of|for|head|feet|face)$", before):
        return False
    if has(r"^(?:aid|person|place|base|class|grade|lady|floor|responders?|name|night|year|week|minute)", after):
        return False

    if not before:
        return has(f"^(?:,|{OPENERS})", after)
    return after[0].is_verb or has(r"^(?:visible|in view|on screen|[a-z]+[^s]s)", after)
