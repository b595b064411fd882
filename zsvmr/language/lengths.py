"""Words that say how long an answer is to be: "at least 10 seconds long", "under a minute", "5 to 8 seconds"."""

import math
import re

from zsvmr.language.cues import read_cue
from zsvmr.language.words import Words, find, read, without, write
from zsvmr.moments import ALL_TIME, Span

ABOUT = 0.25
"""A length with no "at least" or "at most" may be off by this share."""

_ONES = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = (
    {word: float(number) for number, word in enumerate(f"{_ONES} eighteen nineteen".split(), 1)}
    | {word: 10.0 * number for number, word in enumerate(_TENS.split(), 2)}
    | {"a": 1.0, "an": 1.0, "half a": 0.5, "half an": 0.5, "a couple of": 2.0}
)
_SECONDS = {"s": 1, "m": 60, "h": 3600}
_COMPOUND = f"(?:{'|'.join(_TENS.split())})[ -](?:{'|'.join(_ONES.split()[:9])})"
_NUMBER = rf"(?:\d{{1,6}}(?:\.\d+)?|{_COMPOUND}|{'|'.join(sorted(_NUMBERS, key=len, reverse=True))})"
_UNIT = r"(?:seconds?|secs?|minutes?|mins?|hours?|(?<=\d)s|(?<=\d )s)"
_LEAST = r"at least|(?:no|not) (?:less|shorter) than|(?:more|longer) than|over|(?:a )?min(?:imum)?(?: of)?|>(?: =)?"
_MOST = (
    r"at most|(?:no|not) (?:more|longer) than|(?:less|shorter) than|under|up to|(?:a )?max(?:imum)?(?: of)?|<(?: =)?"
)
_LENGTH = (
    r"(?P<lead>[,;(] )?(?:(?:and|but|that is|that's|which is) )?(?P<lasting>(?:that )?(?:lasts|lasting)(?: for)? )?"
    rf"(?:for |of )?(?:(?P<least>{_LEAST}) |(?P<most>{_MOST}) |(?:about|around|roughly) "
    rf"|(?:between |from )?(?P<low>{_NUMBER})(?: ?(?P<low_unit>{_UNIT}))?(?: to | and | ?[-–] ?))?"
    rf"(?P<number>{_NUMBER})(?: \+)?[ -]?(?P<unit>{_UNIT})(?P<long>[ -]long| in length)?"
    r"(?: (?P<more>or (?:more|longer)|minimum|\+)| (?P<less>or (?:less|shorter)|max(?:imum)?))?(?: \))?"
    r"(?! (?:after|before|later|earlier|ago|into|from|left|to go|apart|behind|ahead|past|in(?: \W|$))\b)"
)
_LOOSE_ENDS = r"^(?:[,;:]|(?:an? )?(?:(?:shot|clip)s? )?of)|[,;]$"


def take_lengths(text: str) -> tuple[str, Span]:
    """The sentence without such words, and the least and most seconds that they allow."""
    words, least, most = read(text), ALL_TIME.start, ALL_TIME.end
    rest = list(words)
    for place, found in reversed(list(find(_LENGTH, words))):
        stands_apart = found["lead"] and (place.stop == len(words) or words[place.stop].is_mark)
        is_bound = any(found[name] for name in ("least", "most", "more", "less", "low"))
        is_named = found["long"] or found["lasting"] or stands_apart
        if is_named or (is_bound and not read_cue(text).is_spoken and _ends_phrase(words[place.stop :])):
            allowed = _allowed(found)
            least, most = max(least, allowed.start), min(most, allowed.end)
            del rest[place]
    if len(rest) == len(words) or all(word.is_mark for word in rest):
        return text, ALL_TIME
    return write(without(_LOOSE_ENDS, rest)), Span(least, most)


def _ends_phrase(after: Words) -> bool:
    """There is no length in "over a second hurdle"."""
    return not after or after[0].is_mark or after[0].key in ("and", "but", "of", "with", "without", "then")


def _allowed(found: re.Match[str]) -> Span:
    seconds = _seconds(found["number"], found["unit"])
    if found["low"]:
        return Span(_seconds(found["low"], found["low_unit"] or found["unit"]), seconds)
    if found["least"] or found["more"] or "+" in found[0]:
        return Span(seconds, math.inf)
    if found["most"] or found["less"]:
        return Span(0.0, seconds)
    return Span(seconds * (1 - ABOUT), seconds * (1 + ABOUT))


def _seconds(number: str, unit: str) -> float:
    if number[0].isdigit():
        return float(number) * _SECONDS[unit[0]]
    return (_NUMBERS.get(number) or sum(map(_NUMBERS.__getitem__, re.split("[ -]", number)))) * _SECONDS[unit[0]]
