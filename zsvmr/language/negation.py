"""Words that say what must not be seen: "without", "no", "not", "except", "nobody", "empty of"."""

from itertools import pairwise

from zsvmr.language.words import Words, find, has, without, write

PEOPLE, ANYTHING = "a person", "a scene"
"""What "nobody" rules out, and what is looked for if a sentence only says what it does not want."""

_NOBODY = r"nobody|no-one|no one|noone"
_BE = r"(?:is|are|was|were|does|do|did|has|have)"
_NEGATION = (
    r"(?:[,;(—–-] )?(?:(?:and|but|yet) )?(?:(?:who|that|which|where) )?"
    rf"(?:(?:with|has|have|having|showing|there (?:is|are|'s)) )?(?:(?P<nobody>{_NOBODY})|no longer|no|neither"
    r"|without|except(?: for)?|excluding|other than|rather than|instead of|apart from|(?:empty|free|devoid) of"
    rf"|(?:{_BE} )?(?:not|never)|{_BE}n 't|don 't)"
)
_FIXED_PHRASE = (
    r"no (?:\S+ ){1,2}(?:signs?|zones?|symbols?|notices?)|no (?:\. )?\d+|no (?:matter|doubt|more than|less than)"
    r"|not (?:only|just|sure|yet)|(?:or|if) not|(?:an?|the|yes or|word) (?:no|not|nobody)|\w+ing \w+ (?:free|empty) of"
    r"|not(?= to )|(?:says?|said|saying|nods?|shakes? \S+ head) no"
)
_ONLY_GRAMMAR = r"(?:i|we|you|it|this|that|these|there|they|so|and|but|if|now|'s|'re|'m|is|are|can|will|\W)"
_FILLER = (
    r"^(?:(?:any|with|showing|including|of|even|one of|signs? of|a single) )*(?:any|with|showing|including|single)"
    r"|(?:(?:is|are) )?(?:(?:on|in) (?:the )?(?:screen|frame|shot|picture|view|sight|it|them|background)|on-?screen"
    r"|visible|around|present|at all|anywhere|there|please)(?: at all)?$"
)
_PLACE = r"in|on|at|along|down|through|across|near|inside|under"
_MARK = r"[,;.!?()]"
_LIST = r"(?:, )?(?:or|nor|and)|,"


def take_negation(words: Words) -> tuple[str, tuple[str, ...]]:
    """What is wanted, and each thing that is not."""
    fixed = {at for place, _ in find(_FIXED_PHRASE, words) for at in range(place.start, place.stop)}
    marks = [(place, found) for place, found in find(_NEGATION, words) if place.stop - 1 not in fixed]
    if not marks:
        return write(words), ()
    wanted, unwanted = list(words[: marks[0][0].start]), list[str]()
    if wanted and has(rf"^{_ONLY_GRAMMAR}(?: {_ONLY_GRAMMAR})*$", wanted):
        if not has("^there", wanted):
            return write(words), ()
        wanted = []
    for (place, found), stop in zip(marks, [*(place.start for place, _ in marks[1:]), len(words)], strict=True):
        rest = words[place.stop : stop]
        if found["nobody"]:
            unwanted.append(_nobody(rest) if wanted else PEOPLE)
            wanted += _after_mark(rest) if wanted else without(f"^(?:(?:is )?(?:{_PLACE})|,)", rest)
            continue
        end = _scope(rest, opens=not wanted, is_inner=place.start > 0 and not words[place.start].is_mark)
        unwanted += _listed(rest[:end])
        wanted += without(f"^{_MARK}" if wanted else f"^(?:{_MARK}|{_PLACE})(?: (?:just|only))?", rest[end:])
    if not unwanted:
        return write(words), ()
    return write(without(f"{_MARK}$", wanted)) or ANYTHING, tuple(dict.fromkeys(unwanted))


def _nobody(rest: Words) -> str:
    """All people are ruled out by "nobody in it", and only those who swim by "nobody swimming"."""
    doing = rest[: len(rest) - len(_after_mark(rest))]
    return f"{PEOPLE} {write(doing)}" if has(r"^\w{2,}ing", doing) else PEOPLE


def _after_mark(words: Words) -> Words:
    return words[next((place.start for place, _ in find(_MARK, words)), len(words)) :]


def _scope(rest: Words, *, opens: bool, is_inner: bool) -> int:
    """How many words are negated: up to a mark that is not within a list, or to where the sentence goes on."""
    is_list = has(r"^(?:\S+ ){1,3}(?:, (?:\S+ ){1,3})+(?:, )?(?:or|nor)", rest)
    ends = [place.start for place, _ in find(r"[;.!?()]|but" + "|," * (not is_list), rest)]
    if opens:
        ends += [place.start for place, _ in find(rf"(?:{_PLACE}) (?:an?|the)(?! (?:screen|frame|shot|picture))", rest)]
    if is_inner and len(rest) > 2:
        ends += [at for at in range(1, len(rest)) if _resumes(rest, at)]
    return int(min([end for end in ends if end] + [len(rest)]))


def _resumes(rest: Words, at: int) -> bool:
    """Whether the main verb comes here, as in "a man without a hat rides a horse"."""
    before, word = rest[at - 1], rest[at]
    is_subject_over = before.is_noun or before.key == "on"
    return is_subject_over and word.is_verb and word.token.tag_ != "VBN" and not has(r"^(?:is|are) \w+$", rest[at:])


def _listed(words: Words) -> list[str]:
    cuts = [slice(0, 0), *(place for place, _ in find(_LIST, words)), slice(len(words), None)]
    if has("black and white", words):
        cuts = [cuts[0], cuts[-1]]
    parts = (without(_FILLER, words[left.stop : right.start]) for left, right in pairwise(cuts))
    return [PEOPLE if has("^(?:anyone|anybody)$", part) else write(part) for part in parts if part]
