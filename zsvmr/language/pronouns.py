"""Word each event so that it stands alone: carry a shared subject into it, and replace its pronouns."""

from collections.abc import Sequence
from dataclasses import replace

from zsvmr.language.words import Word, Words, find, has, has_verb, opens_with_verb, read, write

_MALE = "man|boy|guy|gentleman|father|dad|son|brother|husband|groom|king|male|grandfather|policeman|waiter|actor"
_FEMALE = "woman|girl|lady|mother|mom|mum|daughter|sister|wife|bride|queen|female|grandmother|waitress|actress"
_EITHER = (
    r"person|child|kid|baby|toddler|teen\w*|adult|someone|somebody|chef|cook|host|athlete|gymnast|student|doctor|nurse"
    r"|coach|\w+ist|(?:play|sing|danc|driv|rid|teach|work|speak|report|perform|ski|surf|runn|swimm|bik|offic|skat)er"
)
_GROUPS = r"people|men|women|children|group|crowd|couple|team|band|family|and|[a-z]+[^su]s"
_LIVING = "dog|cat|kitten|kitty|puppy|horse|bird|bear|monkey|animal"
_PEOPLE = f"{_MALE}|{_FEMALE}|{_EITHER}"
_REFERS_TO = {
    "he": f"{_MALE}|{_EITHER}|{_LIVING}",
    "she": f"{_FEMALE}|{_EITHER}|{_LIVING}",
    "it": rf"(?!(?:{_PEOPLE}|{_GROUPS}|s?he|they|we|i|you)\b)\w+",
    "they": f"{_GROUPS}|person|someone|somebody",
}
_SUBJECT_FORM = {"him": "he", "her": "she", "it": "it", "them": "they"}
_TO_BE = {"he": "is", "she": "is", "it": "is", "i": "am", "we": "are", "you": "are", "they": "are"}
_DIRECTION = "^(?:to|towards?|into|onto|out|back|up|down|left|right)"
_EMPTY_IT = (
    r"^it (?:is |was |'?s |starts (?:to )?|begins (?:to )?|gets )?(?:rain|snow|hail|pour|dark|night|sunny)\w*"
    r"|^it (?:is|'s) (?:an?|the)"
)


def stand_alone(words: Words, context: Sequence[Words]) -> list[Word]:
    """Complete `words` from the other clauses in `context`, the likeliest source first."""
    if not context or has(_EMPTY_IT, words):
        return list(words)
    words = [*words[:1], *(new for index in range(1, len(words)) for new in _object(words, index, context))]
    if opens_with_verb(words) and not _has_own_subject(words):
        subject = next(filter(None, map(_subject, context)), [])
        verb = _TO_BE.get(write(subject).lower()) if words[0].key.endswith("ing") else None
        return [*subject, *_apart(read(verb or "")), *words]
    if has(_DIRECTION, words) and not has_verb(words):
        subject = _subject(context[0])
        return [*subject, *[word for word in context[0][len(subject) :] if word.is_verb][:1], *words]
    if words[0].key in _REFERS_TO:
        phrases = (phrase for clause in context for phrase in (_subject(clause), *_things(clause)))
        if named := next((phrase for phrase in phrases if _fits(words[0].key, phrase)), None):
            return [*_apart(named), *words[1:]]
    return list(words)


def _object(words: Words, index: int, context: Sequence[Words]) -> Words:
    """The word at `index`, or the thing that it stands for if it is a pronoun that the clause leaves open."""
    word = words[index]
    pronoun = _SUBJECT_FORM.get(word.key)
    if pronoun is None or word.token.tag_ != "PRP" or _things(words[:index]) or has("^(?:'s|is)", words[index + 1 :]):
        return [word]
    if has(word.key, context[0]):
        return [word]
    phrases = _things(context[0])
    if not opens_with_verb(words) and words[0].key not in _REFERS_TO:
        phrases.append(_subject(context[0]))
    return next((_apart(phrase) for phrase in phrases if _fits(pronoun, phrase)), [word])


def _has_own_subject(words: Words) -> bool:
    """After "then", the tagger takes many nouns for verbs: "models are walking". So read the clause alone too."""
    first, *rest = read(write(words))
    leads = first.token.pos_ in ("NOUN", "PROPN") or first.token.dep_ in ("amod", "compound")
    stop = next((at.start for at, _ in find("and|to|,", rest)), None)
    return leads and any(word.token.pos_ in ("VERB", "AUX") for word in rest[:stop])


def _subject(words: Words) -> Words:
    """The words before the first verb, or before a last word that may be one, as in "the dog barks"."""
    end = next(
        (index for index, word in enumerate(words) if word.is_verb or (index and word.key in ("who", "that"))), None
    )
    if end is None:
        end = next(
            (index for index in range(1, len(words)) if words[index].key.endswith("s") and words[index - 1].is_noun), 0
        )
    while end and (words[end - 1].token.pos_ == "ADV" or words[end - 1].is_mark):
        end -= 1
    if has("^(?:there|we|you|this)$", words[:end]):
        return next(iter(_things(words)), words[:end])
    return _apart(words[:end])


def _things(words: Words) -> list[Words]:
    """The noun phrases that follow the first verb."""
    things: list[Words] = []
    verb = next((index for index, word in enumerate(words) if word.is_verb), len(words))
    start = verb + 1
    for index in range(verb + 1, len(words)):
        if words[index].is_noun:
            if index + 1 == len(words) or not words[index + 1].is_noun:
                things.append(words[start : index + 1])
                start = index + 1
        elif words[index].token.pos_ not in ("DET", "ADJ", "NUM") and words[index].token.tag_ != "PRP$":
            start = index + 1
    return things


def _fits(pronoun: str, phrase: Words) -> bool:
    """Whether `pronoun` can stand for the phrase, going by the noun at its head."""
    end = next((index for index, word in enumerate(phrase) if index and word.token.pos_ == "ADP"), len(phrase))
    if has("and", phrase[:end]):
        return pronoun == "they"
    return has(f"(?:{_REFERS_TO[pronoun]})$", phrase[:end])


def _apart(words: Words) -> list[Word]:
    """A copy that is written in lower case where a capital only began the sentence."""
    if words and has("^(?:an?|the|some|s?he|it|they|we|two|someone|people)", words) and words[0].text.istitle():
        return [replace(words[0], text=words[0].key), *words[1:]]
    return list(words)
