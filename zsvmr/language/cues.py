"""Words that say where to look: quotation marks and "explains" lean to speech, and "a shot of" to the picture."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from zsvmr.language.query import Query
from zsvmr.language.words import QUOTATION

_ASKING = (
    r"(?:(?:please )?(?:find|show|get)(?: me)? )?"
    r"(?:(?:the )?(?:moment|part|bit|point|section|time|clip) (?:when|where|in which) |when |where )?"
    r"(?:does |did |do )?"
)
_PICTURE = re.compile(
    rf"{_ASKING}(?:an? |the |some )?(?:[\w-]+ ){{0,2}}?"
    r"(?:(?:shot|close-?up|footage|view|b-roll|frame)s? (?:of|with|showing)\b|(?:we|you) (?:can )?see\b)"
    r"|.*\b(?:on (?:the )?screen|is (?:shown|visible|seen))$",
    re.IGNORECASE,
)
_WRITING = re.compile(
    r"\b(?:signs?|slides?|text|titles?|captions?|labels?|(?:t-)?shirts?|banners?|posters?|screens?|(?:white)?boards?"
    r"|logos?|buttons?|cards?|pages?|headlines?|written|writes|types|reads|reading|labell?ed|titled)\b",
    re.IGNORECASE,
)
_SAYS = r"says?|said|saying|shouts?|shouted|yells?|whispers?|utters?|repl(?:y|ies|ied)"
_TELLS = (
    r"(?:talk|speak|chat|ask|jok|complain|argu|lectur)(?:e?s|e|ed|ing|ting)? about|spoke about|asks (?=if|wh|how)"
    r"|tell(?:s|ing)? (?:us |them |him |her )?(?:about|that)|(?:goes|went|going) over"
    r"|(?:explain|discuss|mention|describ|defin|recommend|suggest)(?:e?s|ed|ing)"
    r"|(?:(?<=he )|(?<=they )|(?<=you )|(?<=we )|(?<=\bI ))(?:explain|discuss|mention|describe|define)"
)
_SPEAKS = re.compile(
    rf"{_ASKING}(?P<who>(?:[\w'’.-]+ ){{0,5}}?)(?:(?P<says>{_SAYS})|{_TELLS})[:,]?(?: that)? ?(?P<what>(?<= )\S.*)"
    r"|(?:an? |the )?(?:(?:part|bit|section|passage|talk|remarks?) (?:about|on)|(?:explanation|discussion|mention)s? "
    r"(?:of|about|on)) (?P<topic>.+)"
    r"|what (?:\w+ ){1,4}?(?:says?|said) about (?P<subject>.+)",
    re.IGNORECASE,
)
_SAYING = re.compile(
    rf"\b(?:{_SAYS}|asks?|asked|tells?|told|hear|heard|mentions?|words?|phrase|quote)\b", re.IGNORECASE
)


class Cue(NamedTuple):
    """`words` are what would be said. A `quote` is said word for word, and a `saying` may be."""

    lean: Literal["quote", "saying", "topic", "picture"] | None
    words: str

    @property
    def is_spoken(self) -> bool:
        return self.lean not in (None, "picture")


def may_be_said_whole(query: Query) -> bool:
    """Whether its time words may be part of what is said, as in "she explains what to do before you start"."""
    first, *others = query.events
    lean = read_cue(first.text).lean
    if any(read_cue(event.text).lean for event in others):
        return False
    return not lean or (lean in ("saying", "topic") and not first.ordinal and query.text.startswith(first.text))


@lru_cache(maxsize=2048)
def read_cue(text: str) -> Cue:
    """Where the text of one event leans."""
    if quoted := [each for each in re.finditer(QUOTATION, text) if any(map(str.isalnum, each[0]))]:
        words, rest = " ".join(each[0][1:-1].strip() for each in quoted), re.sub(QUOTATION, " ", text)
        if _WRITING.search(rest) or _PICTURE.match(text):
            return Cue("picture", words)
        if _SAYING.search(rest) or not re.sub(_ASKING, "", rest.lower(), count=1).strip(" .,?!"):
            return Cue("quote", words)
    if _PICTURE.match(text):
        return Cue("picture", text)
    if not (found := _SPEAKS.fullmatch(text)):
        return Cue(None, text)
    words = found["what"] or found["topic"] or found["subject"]
    if _WRITING.search(found["who"] or ""):
        return Cue("picture", words)
    if found["says"] and not words.lower().startswith(("about ", "something about ")):
        return Cue("saying", words)
    return Cue("topic", re.sub("(?i)^(?:something )?about ", "", words))
