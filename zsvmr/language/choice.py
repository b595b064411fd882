"""Choices: "a dog or a cat on a sofa" asks for either, each with the words that they share."""

from itertools import pairwise

from zsvmr.language.words import Words, find, has, is_clause, read, without, write

MOST_CHOICES = 8

_IDIOM = r"or (?:not|so|two|more|less|something|other|else|whatever|no)|whether|(?:trick|rock|truth|sooner) or"
_ARTICLE = r"an?|the|some|his|her|their"
_PLACE = r"in|on|at|near|with|by|under|over|through|across|along|into|inside|outside|down|up|from|to|of"


def read_choices(text: str) -> tuple[str, ...]:
    """Each alternative as a sentence of its own, or none if there is no choice."""
    words = without("either", read(text))
    if not has("or", words) or has(_IDIOM, words):
        return ()
    choices = tuple(dict.fromkeys(write(each) for each in _expanded(words)))
    return choices if 1 < len(choices) <= MOST_CHOICES else ()


def _expanded(words: Words) -> list[Words]:
    joints = [place for place, _ in find("(?:, )?(?:and / )?or", words) if place.start > 0 and place.stop < len(words)]
    if not joints or len(joints) >= MOST_CHOICES:
        return [words]
    left, right = words[: joints[0].start], words[joints[0].stop :]
    commas = [slice(0, 0), *(place for place, _ in find(",", left)), slice(len(left), None)]
    first, *others = [left[one.stop : other.start] for one, other in pairwise(commas)]
    if not (first and all(others)):
        return [words]
    if is_clause(right[: joints[1].start - joints[0].stop] if joints[1:] else right) and _is_stated(first):
        return [first, *others, *_expanded(right)]
    end = _end_of_choice(first, right)
    start, shared = _start_of_choice(first, right[:end]), right[end:]
    options = [first[start:], *others, right[:end]]
    return [each for option in options for each in _expanded([*first[:start], *option, *shared])]


def _is_stated(words: Words) -> bool:
    """Whether it has a subject and a verb, and no object that the words after "or" could stand in for."""
    return any(word.is_verb for word in words[1:])


def _end_of_choice(left: Words, right: Words) -> int:
    """Where the words begin that both sides share."""
    if left[-1].token.pos_ == "ADJ" and len(right) > 1 + (article := has(f"^(?:{_ARTICLE})", right)):
        return 1 + article
    if right[0].is_verb:
        return 1 if left[-1].is_verb and has(f"^(?:{_ARTICLE})", right[1:]) else len(right)
    has_own = has(f"(?:{_PLACE})", left) or _is_stated(left)
    goes_on = (at for at in range(1, len(right)) if right[at].is_verb or has(f"^(?:{_PLACE})", right[at:]))
    end = next(goes_on, len(right))
    return len(right) if has_own and has(f"^(?:{_ARTICLE})", right) and end < len(right) else end


def _start_of_choice(left: Words, option: Words) -> int:
    """Where the words begin that `option` stands in for."""
    if option[0].is_verb:
        return max((at for at, word in enumerate(left) if word.is_verb), default=0)
    if has(f"^(?:{_PLACE})", option):
        return max((place.start for place, _ in find(_PLACE, left)), default=0)
    if any(word.is_verb for word in option) or has(f"(?:{_PLACE})", option):
        return 0
    articles = [place.start for place, _ in find(_ARTICLE, left)]
    if has(f"^(?:{_ARTICLE})", option):
        return max(articles, default=0)
    leads = [at + 1 for at, word in enumerate(left[:-1]) if word.is_verb or has(f"{_PLACE}|{_ARTICLE}", [word])]
    return max(leads, default=0)
