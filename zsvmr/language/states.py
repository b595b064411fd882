"""What an event's verb implies: the states before and after it, and whether anything has to move.

The verbs are grouped by the state that they bring about, much as in Levin's classes of English verbs. They are matched
by their forms, since loading a tagger would cost more than the rest of a query.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from zsvmr.language.inflect import forms
from zsvmr.language.words import read

PLAIN, FAINT = 1.0, 0.35
"""How plainly single frames tend to show a difference: a posture or a light does, and what a hand holds does not."""


@dataclass(frozen=True)
class Change:
    """A state is one or more descriptions of a picture."""

    before: tuple[str, ...]
    after: tuple[str, ...]
    clarity: float = PLAIN


@dataclass(frozen=True)
class _Class:
    """Verbs that lead from one state to the other, and those that lead back.

    In a state, `|` parts descriptions, {who} is the subject, and {what} is the object or, lacking one, the subject.
    In a pattern, `@` stands for an object that may come before the verb's particle.
    """

    before: str
    after: str
    forward: str
    backward: str = ""
    clarity: float = PLAIN


_GO = forms(
    "go come walk run step drive ride fly move pull head rush hurry sneak creep crawl climb jump hop swim sail roll "
    "speed dash storm wander slip back burst barge get march stroll cycle reverse zoom"
)
_PLACE = (
    r"(?:an?|the|his|her|their|our|my) (?:\w+ )?(?:\w*room|house|home|building|kitchen|office|shop|store|garden|\w*yard"
    r"|hall\w*|corridor|lobby|garage|driveway|porch|frame|scene|shot|picture|view|screen|stage|street|field|pitch|area"
    r"|lot|park|station|platform|gate|lift|elevator|harbou?r|apartment|flat|property|premises|table|desk|nest|feeder)"
)
_END = r"(?= (?:from|through|by|via|at|in|with|to|on|and|for|again|quickly|slowly|[,.;!?])(?!\S)|$)"
_SWITCH = forms("turn switch flip flick power shut put click")
_LIGHT = r"(?:(?:an?|the|his|her|some|all the) )?(?:\w+ )?(?:lights?|lamps?)"
_WORN = (
    r"(?=.*\b(?:\w*coat|jacket|hat|cap|helmet|\w*shirt|sweater|hoodie|jumper|dress|scarf|shoes?|boots?|socks?|gloves?"
    r"|\w*glasses|mask|clothes|headphones|backpack|apron|uniform|robe|trousers|pants|vest|tie|wig|costume)\b)"
)
_BACK = "(?: back)?"
_SEAT = r"(?:(?:an?|the|his|her|their) )?(?:\w+ )?(?:bed|chair|seat|sofa|couch|floor|ground|bench)"
_MOUNT = r"(?=.*\b(?:\w*bike|\w*cycle|horse|scooter|skateboard|camel|pony)\b)"
_NOT_FOLIAGE = "".join(f"(?<!{word} )" for word in "autumn fall fallen falling green red yellow dry dead tea tree".split())
_NOT_BODIES = r"(?<!rain )(?<!snow )(?<!water )(?<!leaves )(?<!night )(?<!rain is )(?<!snow is )(?<!water is )"

_CLASSES = (
    _Class(
        "{who} standing",
        "{who} sitting",
        rf"{forms('sit plop slump flop')}{_BACK} down|{forms('take')} (?:a|his|her|their) seats?|{forms('get')} seated",
    ),
    _Class(
        "{who} sitting|{who} lying on the floor",
        "{who} standing",
        rf"{forms('stand get jump leap spring')}{_BACK} up(?! (?:the|a|on|onto|for|and down|comed\w+) )"
        rf"|{forms('get rise jump leap spring scramble')} to (?:his|her|their|its) feet"
        rf"|{forms('get rise arise climb')} (?:out of|from|off(?: of)?) {_SEAT}"
        rf"|{forms('pick')} (?:him|her|them)sel\w+ up",
    ),
    _Class(
        "{who} standing",
        "{who} lying on the floor",
        rf"{_NOT_BODIES}{forms('fall collapse topple tumble faint')}(?! (?:asleep|in love|apart|behind)\b)"
        rf"|{forms('trip slip stumble')}(?: (?:over|on|and)|$)|{forms('keel')} over|{forms('pass')} out$"
        rf"|{forms('drop')} to the (?:floor|ground)|(?:is|gets?|got|was) knocked (?:down|over|out)",
    ),
    _Class(
        "{who} standing|{who} sitting",
        "{who} lying down",
        rf"(?:lies?|lays?|laid|lain){_BACK} down{_END}|{forms('get go climb')} (?:into|to) bed",
    ),
    _Class(
        "{who} lying asleep",
        "{who} sitting up awake",
        rf"{forms('wake awake awaken')}|{forms('sit')} up",
        rf"{forms('fall')} asleep|{forms('doze nod')} off|{forms('go')} to sleep",
    ),
    _Class(
        "{who} standing upright",
        "{who} crouching|{who} bending over",
        rf"{forms('kneel crouch squat duck bend stoop')} (?:down|over)|kneels|crouches|squats|ducks{_END}|bows{_END}",
        rf"{forms('straighten')} up",
    ),
    _Class(
        "a dark room",
        "a brightly lit room",
        rf"{_SWITCH}{_BACK} (?:on {_LIGHT}|{_LIGHT}(?: switch)?{_BACK} on)|(?:lights?|lamps?) (?:\w+ )?"
        rf"(?:{_SWITCH}|{forms('come go')}){_BACK} on|{forms('light')} up$|{forms('get become grow')} (?:light|bright)\w*",
        rf"{_SWITCH}{_BACK} (?:(?:off|out) {_LIGHT}|{_LIGHT}(?: switch)?{_BACK} (?:off|out))|(?:lights?|lamps?) "
        rf"(?:\w+ )?(?:{_SWITCH}|{forms('go')}) (?:off|out)|{forms('get go become grow turn')} dark\w*"
        rf"|{forms('dim kill')} {_LIGHT}",
    ),
    _Class(
        "{what} switched off",
        "{what} switched on",
        rf"{forms('turn switch power')}@ on(?! (?:to|his|her|its) )|{forms('boot start')}@ up",
        rf"{forms('turn switch power shut')}@ off|{forms('shut power')}@ down",
    ),
    _Class(
        "{who} without {what}",
        "{who} wearing {what}",
        rf"{_WORN}(?:{forms('put pull slip throw try')}@ on(?! (?:the|a) (?:table|floor|shelf|bed|chair|hook))|dons)",
        rf"{_WORN}(?:{forms('take pull slip kick')}@ off|{forms('remove')})",
        FAINT,
    ),
    _Class(
        "{who} standing beside {what}",
        "{who} riding {what}",
        rf"{_MOUNT}(?:{forms('mount')}|{forms('get hop climb jump')} (?:on|onto))",
        rf"{_MOUNT}(?:{forms('dismount')}|{forms('get hop climb jump')} off(?: of)?)",
    ),
    _Class(
        "{who} on the ground",
        "{who} flying in the air",
        rf"{forms('take lift blast')} off{_END}|{forms('launch')}{_END}",
        rf"(?:lands|landed|landing){_END}|{forms('touch')} down",
    ),
    _Class(
        "an empty {where}",
        "{who} in the {where}",
        rf"{forms('enter')}|{forms('arrive appear reappear emerge return')}{_END}|{forms('show turn pull')} up{_END}"
        rf"|{_GO}{_BACK} (?:(?:in|inside|home)(?= (?:through|from|and|[,.!?])(?!\S)|$)|into(?= {_PLACE}|view))"
        rf"|{forms('come')}{_BACK} in(?:to)?|(?:parks|is parking)(?= (?:in|on|at|by|outside|near|next)|$)",
        rf"{forms('exit depart disappear vanish flee')}|{_NOT_FOLIAGE}{forms('leave')}(?:{_END}|(?= {_PLACE}))"
        rf"|{_GO}{_BACK} (?:(?:out|outside|away|off){_END}|out of(?= {_PLACE}|view|sight|frame))",
    ),
    _Class(
        "a closed {thing}",
        "an open {thing}",
        rf"(?!(?<=is )open |(?<=is )open$|(?<=are )open\b){forms('open unlock unzip unwrap unbox uncover')}(?: up)?|{forms('pull push swing slide throw')}@ open",
        rf"{forms('close shut slam zip')}(?! (?:to|ups?|by|-)(?!\S))|{forms('pull push swing slide')}@ (?:shut|closed)",
        FAINT,
    ),
    _Class(
        "an empty {thing}",
        "a full {thing}",
        rf"{forms('fill refill')}(?! with)(?: up)?|{forms('pour')} (?:\w+ ){{0,4}}into|{forms('load')}",
        rf"(?:empties|emptied|emptying)|{forms('drain unload')}",
        FAINT,
    ),
    _Class("a whole {thing}", "a broken {thing}", forms("break smash shatter crack burst tear rip"), "", FAINT),
    _Class("a whole {thing}", "{what} cut into pieces", forms("chop slice dice") + rf"|{forms('cut')}@ up", "", FAINT),
    _Class("{what} spread out", "a folded {thing}", forms("fold"), forms("unfold unroll unfurl"), FAINT),
    _Class("a flat {thing}", "an inflated {thing}", forms("inflate"), forms("deflate"), FAINT),
    _Class("a solid {thing}", "a melted {thing}", forms("melt thaw"), "", FAINT),
    _Class("a bud", "{what} in full bloom", forms("bloom blossom"), forms("wilt"), FAINT),
    _Class(
        "an unlit {thing}",
        "{what} burning with a flame",
        rf"{forms('ignite explode erupt')}|{forms('catch')} fire|{forms('light')}(?= (?:an?|the|some) )",
        rf"{forms('extinguish')}|{forms('blow')}@ out",
    ),
    _Class("{what} lowered", "{what} raised high", forms("raise hoist"), forms("lower"), FAINT),
    _Class(
        "{who} with empty hands",
        "{who} holding {what}",
        rf"{forms('pick')}@ up|{forms('take')}(?! (?:an? |some )?(?:pictures?|photos?|selfies?|part|turns|place|care"
        rf"|shower|bath|nap|look|break|walk|step|bite|sip|drink)\b)(?: out| down)?"
        rf"|{forms('grab lift fetch snatch steal catch retrieve collect receive remove')}|{forms('pull get')}@ out",
        rf"{forms('put set lay')}@ (?:down|away|back)|{forms('put place drop deliver throw toss release leave')}"
        rf"|{forms('hang')}@ up|{forms('let')} go of",
        FAINT,
    ),
)
_FROM_TO = re.compile(
    rf"(?P<who>.*?)\b{forms('go change turn switch move')} from (?P<before>\w+(?: \w+)?) to (?P<after>\w+(?: \w+)?)"
)
_BECOMING = re.compile(
    rf"(?P<who>.+?) {forms('turn become go')} (?P<after>red|green|blue|yellow|white|black|orange|brown)\b"
)
_ACTIONS = forms(
    "walk run jump leap hop dance throw toss kick punch hit strike swing wave shake clap push pull climb crawl swim "
    "dive ride spin roll slide chase fight wrestle catch pour stir wipe sweep wash scrub tidy dig shoot jog sprint skip "
    "flip bounce cross pass sneeze cough hug stretch dress undress crash collide skid move turn knock point reach"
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
_PREDICATE = re.compile(rf" (?:is|are|was|were|\w{{3,}}ing|(?:talk|speak|explain|sit|stand|look)s|{_ACTIONS})\b.*")
_ARTICLE = re.compile(r"^(?:an?|the|some|his|her|their|its|my|another|one) ")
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
        for kind in _CLASSES
        for is_back, pattern in enumerate((kind.forward, kind.backward))
        if pattern and (verb := _find_verb(pattern, line))
    ]
    if not found:
        return None
    start, inner, end, kind, is_back = min(found, key=lambda each: each[0])
    who = _subject(line[:start])
    what = inner.strip() or _ENDS_PHRASE.sub("", _PARTICLE.sub("", line[end:].strip())) or who
    place = re.search(_PLACE, line[start:])
    parts = {"who": who, "what": what, "thing": _ARTICLE.sub("", what), "where": _ARTICLE.sub("", place[0] if place else "place")}
    states = [tuple(each.format(**parts) for each in state.split("|")) for state in (kind.before, kind.after)]
    return Change(states[is_back], states[not is_back], kind.clarity)


@lru_cache(maxsize=2048)
def is_action(text: str) -> bool:
    """Whether the event needs movement, as walking does and sitting does not."""
    return bool(find_change(text) or _find_verb(_ACTIONS, _line(text)))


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
