"""Find the words that join events in time, and pass over those that only look as if they did."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from zsvmr.language.ordinals import EDGE
from zsvmr.language.words import OPENERS, Word, Words, find, has, has_verb, is_clause, opens_with_verb

Link = Literal["then", "earlier", "meanwhile", "after", "before", "while"]
"""The first three join equals: "A, then B". The others hang a clause on another: "A after B"."""


@dataclass(frozen=True)
class Clause:
    """Some words, which may be none, and the link that leads to them."""

    link: Link
    words: Words


_UNIT = "(?:second|sec|minute|moment|hour)"
_DELAY = (
    rf"(?:(?:an?|one) (?:{_UNIT}|(?:little |short |long )?(?:while|bit)|(?:short|long) time)|some time|a little"
    rf"|(?:(?:a few|a couple(?: of)?|some|several|two|three|five|ten|\d+) )?{_UNIT}s)"
)
_DEGREE = "right|just|immediately|directly|straight|shortly|soon|not long|sometime|only"
_JUST = rf"(?:(?:{_DEGREE}|(?<!for ){_DELAY}) ){{0,2}}"
_BREAK = r"(?:and|but|[,.;:!(—–-])"
_THAT = r"(?:all )?(?:that|this)"
_ENDS = r"(?= [,.;!)]|$)"
_NOT_TIME = (
    r"before (?:and|&|/|or) after|one (?:\w+ )?(?:right )?after (?:another|the other)|now and then|(?:since|until) then"
    r"|(?:an?|the|ever) (?:after|before|next|following|preceding)"
    r"|(?:the|an?|per|split|in) (?:second|third|last)(?= [,.;!)]|$)|for a (?:little |short |long |good )?while"
    r"|after (?:effects|party|shave|dark|hours|school|all(?= ,|$))"
    r"|at once|than once|once (?:again|more|upon|in a)"
    r"|(?:such|same|known|dressed|dressed up|acting|acts|posing|poses|serves|works) as"
    r"|as (?:well(?: as)?|if|though|usual)"
    r"|as (?!soon )\w+ as|during the (?:day|daytime|night)|you later|the (?:moment|part|scene|bit|point|clip) when"
)
_CHASING = (
    r"look(?:s|ed|ing)?|r[ua]n(?:s|ning)?|chas(?:e|es|ed|ing)|go(?:es|ing)?|went|tak(?:e|es|ing)|named|model+ed"
    r"|sought|(?:clean|pick|tid[yi])\w* up|(?:swim|swimm|rac|sprint|hurri|hurry|rush|div)(?:e|e?s|ed|ing)?"
)
_FACING = (
    r"st(?:and|ands|anding|ood)|s[ia]t(?:s|ting)?|seated|kneel\w*|knelt|bow\w*|pos(?:e|es|ed|ing)|l(?:ies?|ying|aid)"
    r"|placed|spread|parked|testif\w+|brought"
)
_ONLOOKERS = r"mirror|crowd|audience|judges?|jury|camera|altar|court|congress|committee|panel|class|king|queen|backdrop"
_HAPPENINGS = r"\w+[st]ion|\w{3,}ing|breakfast|lunch|dinner|crash|goal|race|game|match|fight|show|speech|start|end|jump"
_HEADING = r"the|his|her|its|their|to|and|(?:turn|pan|mov|look|veer|swing|shift|step|lean|go|tilt|slid)\w*"


def _always(left: Words, right: Words) -> bool:
    return True


def _is_event(words: Words) -> bool:
    """Whether the words tell of something that happens, and not just of a thing or a person."""
    if is_clause(words) or (opens_with_verb(words) and words[0].key.endswith("ing")):
        return True
    return has(rf"^(?:(?:an?|the) )?(?:{_HAPPENINGS})$", words)


def _after(left: Words, right: Words) -> bool:
    """Not "looks after a baby", nor "day after day"."""
    repeated = bool(left) and left[-1].key == right[0].key and not has(OPENERS, right[:1])
    return not (repeated or has(rf"(?:{_CHASING})$", left)) or _is_event(right)


def _before(left: Words, right: Words) -> bool:
    """Not "stands before a mirror"."""
    facing = has(rf"(?:{_FACING})(?: \w+ly| still)?$", left)
    watched = bool(left) and has(rf"^(?:an?|the|his|her) (?:\w+ ){{0,2}}(?:{_ONLOOKERS})(?: of .*)?$", right)
    return not (facing or watched or has("^(?:him|her|them|us|me|it)$", right)) or _is_event(right)


def _states(left: Words, right: Words) -> bool:
    """For words that mostly mean something else, such as "as": only a full clause will do."""
    return is_clause(right) and (not left or has_verb(left))


def _once(left: Words, right: Words) -> bool:
    """Not "jumps once on the bed", nor "a once famous singer"."""
    if not left or has(rf"^(?:{OPENERS})", right):
        return True
    return not has(r"(?:an?|the|was|were|who)$", left) and right[0].token.pos_ not in ("ADP", "CCONJ", "PUNCT")


def _trails(left: Words, right: Words) -> bool:
    """Not "a dog following a man", nor "runs ahead of the pack"."""
    if not left or left[-1].key == ",":
        return _is_event(right) or has_verb(right) or has(",", right)
    if has("(?:is|are|was|were|keeps?|starts?|begins?)$", left) or has("^(?:him|her|them|it|behind)", right):
        return False
    return _are_scenes(left, right) or _is_event(right)


def _are_scenes(*sides: Words) -> bool:
    """Whether each side could be a caption: one has a verb, and the other a verb or several words."""
    return any(map(has_verb, sides)) and all(len(side) > 3 or has_verb(side) for side in sides)


def _refers_back(left: Words, right: Words) -> bool:
    """As in "a man sings, and a dog barks after it", not "a dog runs after it"."""
    return has(_BREAK, left) and not has(rf"(?:{_CHASING}|{_FACING})$", left)


def _followed(left: Words, right: Words) -> bool:
    """Not "a man is followed by a dog"."""
    passive = has(r"(?:is|are|was|were|being|gets?)(?: \w+ly)?$", left)
    return not passive or (not has("being", left[-2:]) and has_verb(left[:-1]))


def _participle(left: Words, right: Words) -> bool:
    """As in "having eaten" and "upon entering", not "having fun" or "upon a hill"."""
    return opens_with_verb(right) and not has("(?:is|are|was|were)$", left)


def _two_sentences(left: Words, right: Words) -> bool:
    return not left or not right or _are_scenes(left, right)


_RULES: tuple[tuple[Link, str, Callable[[Words, Words], bool]], ...] = (
    ("then", rf"{_JUST}(?:after|following) (?:which|{_THAT}(?= (?:,|{OPENERS}) | [.!]?$|$))", _always),
    ("then", rf"{_BREAK} {_JUST}(?:after|following) {_THAT}(?! (?:is|was|'s) )", _always),
    ("then", rf"{_JUST}(?:after(?= ,)|afterwards?|thereafter|subsequently)|(?:{_DEGREE}) after{_ENDS}", _always),
    (
        "then",
        rf"after (?:a {_UNIT}(?= (?:,|{OPENERS}) )|(?!a {_UNIT} |a little (?!while|bit)){_DELAY}(?! of ))",
        _always,
    ),
    ("then", rf"{_DELAY} later|later on|(?:and )?(?:only )?then", _always),
    ("then", rf"(?:^|{_BREAK} )(?:next(?! (?:to|door)\b)|later|finally|lastly|eventually|secondly|thirdly)", _always),
    ("then", rf"(?:[,.;]|and) (?:second|third|last)(?= ,)|(?:next|later){_ENDS}|and than|[-=]{{1,2}}>|→", _always),
    ("then", rf"{_JUST}after (?:it|that|this){_ENDS}|(?:second|third|last){_ENDS}", _refers_back),
    ("then", r"(?:and|,) (?:in|at) the end(?! of)", lambda left, right: has_verb(left) and is_clause(right)),
    ("then", r"and (?:it )?(?:ends|ending|finishes|finishing) with", _always),
    ("then", r"(?:(?:this|that|which) is )?(?:\w+ly )?(?:follow(?:ed|ing)|succeeded) by", _followed),
    ("earlier", rf"{_JUST}(?:before|prior to) (?:which|{_THAT}(?= (?:,|{OPENERS}) | [.!]?$|$))", _always),
    ("earlier", rf"{_BREAK} {_JUST}(?:before|prior to) {_THAT}(?! (?:is|was|'s) )|but first|beforehand", _always),
    ("earlier", rf"{_JUST}before (?:it|that|this){_ENDS}", _refers_back),
    ("earlier", rf"[,.;] (?:earlier|previously)|earlier{_ENDS}|(?:which is |is )?(?:\w+ly )?preceded by", _always),
    ("meanwhile", r"meanwhile|in the meantime|(?:[,.;]|and) (?:at the same time(?! as| that)|simultaneously)", _always),
    ("after", r"not (?:before|until)|as soon as|subsequent to|later than|in the wake of", _always),
    ("after", rf"{_JUST}after(?: having| when| as(?! soon))?", _after),
    ("after", rf"(?:{_DEGREE}) following", _always),
    ("after", "following", _trails),
    ("after", r"when(?= (?:\w+ ){1,14}(?:(?:has|have|is|are) (?:finished|done|ended|over)|finishes|ends)\b)", _always),
    ("after", "once", _once),
    (
        "after",
        r"having(?: just| already| first)?(?= \w+(?:ed|en|[tne]|ung|unk|aid|ood|eld|und) )|upon(?= \w+ing\b)",
        _participle,
    ),
    ("before", rf"{_JUST}(?:prior to|previous to|in advance of|earlier than|preceding)|by the time", _always),
    (
        "before",
        r"(?:up )?(?:until|untill|til)|(?<!the )(?<!a )till|leading up to|in the (?:run|lead)[ -]up to",
        _always,
    ),
    ("before", rf"{_JUST}before(?: when| as)?", _before),
    ("before", rf"{_JUST}ahead of", _trails),
    ("while", r"(?:all the )?while|whilst|during|at the same (?:time|moment) (?:as|that)|simultaneously with", _always),
    ("while", r"(?:just )?(?:as|when)", _states),
    ("then", "[.;!?]", _two_sentences),
)
_ANY_LINK = "|".join([_NOT_TIME, EDGE, *(f"(?P<rule{number}>{rule[1]})" for number, rule in enumerate(_RULES))])
JOINS_EQUALS = ("then", "earlier", "meanwhile")


def split_at_links(words: Words) -> list[Clause]:
    """Cut at every link. The first clause is led by a "then" that stands for the start."""
    hits = [
        (at, _RULES[int(name.removeprefix("rule"))])
        for at, found in find(_ANY_LINK, words)
        if (name := found.lastgroup)
    ]
    clauses: list[Clause] = []
    lead: Link = "then"
    left: list[Word] = []
    done = 0
    for number, (at, (link, _, holds)) in enumerate(hits, 1):
        left += words[done : at.start]
        done = at.stop
        right = words[at.stop : hits[number][0].start if number < len(hits) else None]
        if link in JOINS_EQUALS:
            accepted = holds(left, right)
        else:
            accepted = not all(word.is_mark for word in right) and holds(left, right)
        if not accepted:
            left += words[at]
            continue
        if words[at.start].key in ("right", "straight") and has(rf"(?:{_HEADING})$", left):
            left.append(words[at.start])
        cut = len(left)
        if link in JOINS_EQUALS and not has(f"^{_BREAK}", words[at]):
            cut = _clause_start(left, right, ends_sentence=done == len(words) or words[done].key in ".;!?")
        if cut or not left:
            clauses.append(Clause(lead, left[:cut]))
            left = left[cut:]
            lead = link
        elif lead in JOINS_EQUALS:
            lead = link
    return [*clauses, Clause(lead, [*left, *words[done:]])]


def _clause_start(left: Words, right: Words, *, ends_sentence: bool) -> int:
    """Where in `left` the later clause begins, if the link lies inside it: "and the woman then sits"."""
    start = max((at.stop for at, _ in find(_BREAK, left)), default=0)
    if ends_sentence:
        return start
    tail = left[start:]
    if not tail or not opens_with_verb(right) or any(word.is_verb and word.token.pos_ != "AUX" for word in tail):
        return len(left)
    is_subject = any(word.token.dep_.startswith("nsubj") and word.token.head.idx > tail[-1].start for word in tail)
    mistaken_verb = tail[-1].token.tag_ == "NNS" and right[0].key.endswith("s")
    return start if is_subject and not mistaken_verb else len(left)
