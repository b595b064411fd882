"""A sentence as events, their order, and which of them is asked for.

A query is a row of stages: "A, then B". A stage has one main clause, and any number that hang on it: "A after B".
Links are found in the words and only checked against spaCy's tags, since its trees are often wrong on captions.
"""

from dataclasses import dataclass, field
from itertools import pairwise

from zsvmr.language.links import JOINS_EQUALS, Clause, Link, split_at_links
from zsvmr.language.ordinals import take_ordinals
from zsvmr.language.pronouns import stand_alone
from zsvmr.language.query import Event, Query, Relation
from zsvmr.language.words import OPENERS, Words, find, has, has_verb, is_clause, opens_with_verb, read, without, write

_LEAD_IN = (
    r"^(?:please )?(?:(?:find|show|locate|get|give)(?: me)? (?=(?:the|an?|when|where|what) ))?"
    r"(?:the (?:moment|part|scene|bit|point|time|clip)(?: (?:when|where|that|in which|at which|of)|$)"
    r"|when(?: does| did| do| is)?|where|what happen(?:s|ed))|^(?:please )?(?:find|show me|locate)(?= (?:the|an?) )"
    r"|^(?:we|you) (?:can )?see"
)
_GLUE = "[,.;:!?()—–-]|and|but"
_OPENING = f"(?:{_GLUE}|so|also|finally|eventually|suddenly|comes|(?:it )?(?:starts|begins|starting|beginning) with)"
_CLOSING = f"(?:{_GLUE}|(?:(?:that|which|this|it) )?(?:happens|happening|occurs|occurring)|(?:that|which) (?:comes|is))"
_LOOSE_ENDS = f"^{_OPENING}(?: {_OPENING})*|{_CLOSING}(?: {_CLOSING}){{0,5}}$"


@dataclass
class _Stage:
    link: Link
    main: Words = ()
    others: list[Clause] = field(default_factory=list)
    fronted: int = 0
    """How many of the others were told before the main clause."""


def split_into_events(text: str) -> Query:
    """Take `text` apart where it speaks of time. Any other text stays whole, and most of it never loads spaCy."""
    stages = _stages(split_at_links(read(text)))
    events: list[Event] = []
    relations: list[Relation] = []
    mains: list[int] = []
    told: list[Words] = []
    alone = len(stages) == 1 and not stages[0].others
    for stage in stages:
        main = take_ordinals(stage.main, in_sequence=len(stages) > 1, alone=alone)
        others = [take_ordinals(other.words, in_sequence=False, alone=False) for other in stage.others]
        if not all(_tidy(numbered.words) for numbered in (main, *others)):
            return Query.whole(text)
        words = stand_alone(
            _tidy(main.words), [*(_tidy(numbered.words) for numbered in others[: stage.fronted]), *told]
        )
        mains.append(len(events))
        events.append(Event(write(words), True, main.ordinal, main.place))
        for index, (other, numbered) in enumerate(zip(stage.others, others, strict=True)):
            hangs_on_last = other.link == "while" and index > stage.fronted
            head = len(events) - 1 if hangs_on_last else mains[-1]
            relations.append(_relation(head, other.link, len(events)))
            wording = write(stand_alone(_tidy(numbered.words), [words, *told]))
            events.append(
                Event(wording, other.link == "while" and events[head].asked, numbered.ordinal, numbered.place)
            )
        told = [words, *told[:2]]
    if len(events) == 1 and events[0].ordinal is None and events[0].place is None:
        return Query.whole(text)
    relations += [_relation(a, stage.link, b) for (a, b), stage in zip(pairwise(mains), stages[1:], strict=True)]
    return Query(text, tuple(events), tuple(relations)) if events else Query.whole(text)


def _relation(left: int, link: Link, right: int) -> Relation:
    """What "left LINK right" says."""
    if link in ("while", "meanwhile"):
        return Relation(left, "during", right)
    return Relation(left, "before", right) if link in ("then", "before") else Relation(right, "before", left)


def _stages(clauses: list[Clause]) -> list[_Stage]:
    stages = [_Stage("then")]
    for last, clause in pairwise([Clause("then", ()), *clauses]):
        stage, words = stages[-1], _tidy(clause.words)
        if clause.link in JOINS_EQUALS:
            if stage.main:
                stages.append(_Stage(clause.link, words))
            elif stage.others:
                _open_with(stage, Clause(stage.others[-1].link, words), else_main=True)
            else:
                stage.main = words
                stage.link = stage.link if clause.link == "then" else clause.link
        elif not words:
            continue
        elif not stage.main:
            _open_with(stage, Clause(clause.link, words), else_main=False)
        elif has("(?:and|but)$", last.words) and has(",", words) and _main_start(words):
            stages.append(_Stage("meanwhile" if clause.link == "while" else "then"))
            _open_with(stages[-1], Clause(clause.link, words), else_main=False)
        else:
            stage.others.append(Clause(clause.link, words))
    for stage in stages:
        if stage.others and not stage.main:
            stage.main, stage.fronted = stage.others.pop(0).words, 0
    stages = [stage for stage in stages if stage.main]
    return [part for stage in stages for part in _listed(stage)] if len(stages) > 1 else stages


def _open_with(stage: _Stage, clause: Clause, *, else_main: bool) -> None:
    """Add a clause told before the main one, which may follow in the same words: "after B, A"."""
    start = _main_start(clause.words) if has(",", clause.words) or not else_main else None
    if start is None and else_main:
        stage.main = clause.words
        return
    stage.others.append(Clause(clause.link, _tidy(clause.words[:start])))
    stage.fronted += 1
    if start:
        stage.main = _tidy(clause.words[start:])


def _main_start(words: Words) -> int | None:
    """Where the second of two clauses begins: at a comma, or else at a subject that follows a verb."""
    commas: list[int] = [at.stop for at, _ in find(r"[,:—–-](?! (?:and|or|who|which)\b)", words)]
    if len(commas) > 1:
        stated = [
            at
            for at, end in pairwise([*commas, len(words)])
            if is_clause(words[at:end]) and not opens_with_verb(words[at:])
        ]
        return next((at for at in stated if has_verb(words[:at])), (stated or commas)[-1])
    if commas:
        return commas[0]
    starts = [index for index in range(1, len(words) - 1) if _starts_subject(words, index)]
    stated = [at for at in starts if is_clause(words[at:])]
    sure = [
        at for at in stated if words[at - 1].token.pos_ != "ADP" and (not words[at - 1].is_verb or at == stated[-1])
    ]
    bare = [at for at in starts if words[at - 1].is_noun and has_verb(words[:at])]
    return next(iter(sure or stated[-1:] or bare), None)


def _starts_subject(words: Words, index: int) -> bool:
    word, last = words[index], words[index - 1]
    if (
        last.key in ("and", "or", "of", "that")
        or last.token.pos_ in ("DET", "AUX")
        or not (has_verb(words[:index]) or last.is_noun)
    ):
        return False
    if word.key in ("that", "which", "who"):
        return False
    if has(f"^(?:{OPENERS}|this|people)$", [word]):
        return word.key not in ("it", "her") or words[index + 1].is_finite or words[index + 1].is_noun
    return any(
        other.token.dep_.startswith("nsubj") and other.token.left_edge == word.token
        for other in words[index : index + 4]
    )


def _listed(stage: _Stage) -> list[_Stage]:
    """In a sequence, commas list further steps: "she opens the fridge, takes the milk, then drinks"."""
    if stage.others:
        return [stage]
    parts = []
    start = 0
    for at, _ in find(",(?: and)?", stage.main):
        left, right = stage.main[start : at.start], stage.main[at.stop :]
        if has_verb(left) and (is_clause(right) or (right and right[0].is_finite)):
            parts.append(left)
            start = at.stop
    parts.append(stage.main[start:])
    return [_Stage("then" if index else stage.link, part) for index, part in enumerate(parts)]


def _tidy(words: Words) -> Words:
    """Drop the marks, conjunctions and requests around an event."""
    words = without(_LEAD_IN, without(_LOOSE_ENDS, words))
    return [] if all(word.is_mark for word in words) else words
