"""English verbs, grouped by the state that they bring about, much as in Levin's classes."""

from dataclasses import dataclass

from zsvmr.language.inflect import forms

PLAIN, FAINT = 1.0, 0.35
"""How plainly single frames tend to show a difference: a posture or a light does, and what a hand holds does not."""


@dataclass(frozen=True)
class VerbClass:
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
PLACE = (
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
_NOT_FOLIAGE = "".join(map("(?<!{} )".format, "autumn fall fallen falling green red yellow dry dead tea tree".split()))
_NOT_BODIES = r"(?<!rain )(?<!snow )(?<!water )(?<!leaves )(?<!night )(?<!rain is )(?<!snow is )(?<!water is )"

CLASSES = (
    VerbClass(
        "{who} standing",
        "{who} sitting",
        rf"{forms('sit plop slump flop')}{_BACK} down|{forms('take')} (?:a|his|her|their) seats?|{forms('get')} seated",
    ),
    VerbClass(
        "{who} sitting|{who} lying on the floor",
        "{who} standing",
        rf"{forms('stand get jump leap spring')}{_BACK} up(?! (?:the|a|on|onto|for|and down|comed\w+) )"
        rf"|{forms('get rise jump leap spring scramble')} to (?:his|her|their|its) feet"
        rf"|{forms('get rise arise climb')} (?:out of|from|off(?: of)?) {_SEAT}"
        rf"|{forms('pick')} (?:him|her|them)sel\w+ up",
    ),
    VerbClass(
        "{who} standing",
        "{who} lying on the floor",
        rf"{_NOT_BODIES}{forms('fall collapse topple tumble faint')}(?! (?:asleep|in love|apart|behind)\b)"
        rf"|{forms('trip slip stumble')}(?: (?:over|on|and)|$)|{forms('keel')} over|{forms('pass')} out$"
        rf"|{forms('drop')} to the (?:floor|ground)|(?:is|gets?|got|was) knocked (?:down|over|out)",
    ),
    VerbClass(
        "{who} standing|{who} sitting",
        "{who} lying down",
        rf"(?:lies?|lays?|laid|lain){_BACK} down{_END}|{forms('get go climb')} (?:into|to) bed",
    ),
    VerbClass(
        "{who} lying asleep",
        "{who} sitting up awake",
        rf"{forms('wake awake awaken')}|{forms('sit')} up",
        rf"{forms('fall')} asleep|{forms('doze nod')} off|{forms('go')} to sleep",
    ),
    VerbClass(
        "{who} standing upright",
        "{who} crouching|{who} bending over",
        rf"{forms('kneel crouch squat duck bend stoop')} (?:down|over)|kneels|crouches|squats|ducks{_END}|bows{_END}",
        rf"{forms('straighten')} up",
    ),
    VerbClass(
        "a dark room",
        "a brightly lit room",
        rf"{_SWITCH}{_BACK} (?:on {_LIGHT}|{_LIGHT}(?: switch)?{_BACK} on)|(?:lights?|lamps?) (?:\w+ )?"
        rf"(?:{_SWITCH}|{forms('come go')}){_BACK} on|{forms('light')} up$"
        rf"|{forms('get become grow')} (?:light|bright)\w*",
        rf"{_SWITCH}{_BACK} (?:(?:off|out) {_LIGHT}|{_LIGHT}(?: switch)?{_BACK} (?:off|out))|(?:lights?|lamps?) "
        rf"(?:\w+ )?(?:{_SWITCH}|{forms('go')}) (?:off|out)|{forms('get go become grow turn')} dark\w*"
        rf"|{forms('dim kill')} {_LIGHT}",
    ),
    VerbClass(
        "{what} switched off",
        "{what} switched on",
        rf"{forms('turn switch power')}@ on(?! (?:to|his|her|its) )|{forms('boot start')}@ up",
        rf"{forms('turn switch power shut')}@ off|{forms('shut power')}@ down",
    ),
    VerbClass(
        "{who} without {what}",
        "{who} wearing {what}",
        rf"{_WORN}(?:{forms('put pull slip throw try')}@ on(?! (?:the|a) (?:table|floor|shelf|bed|chair|hook))|dons)",
        rf"{_WORN}(?:{forms('take pull slip kick')}@ off|{forms('remove')})",
        FAINT,
    ),
    VerbClass(
        "{who} standing beside {what}",
        "{who} riding {what}",
        rf"{_MOUNT}(?:{forms('mount')}|{forms('get hop climb jump')} (?:on|onto))",
        rf"{_MOUNT}(?:{forms('dismount')}|{forms('get hop climb jump')} off(?: of)?)",
    ),
    VerbClass(
        "{who} on the ground",
        "{who} flying in the air",
        rf"{forms('take lift blast')} off{_END}|{forms('launch')}{_END}",
        rf"(?:lands|landed|landing){_END}|{forms('touch')} down",
    ),
    VerbClass(
        "an empty {where}",
        "{who} in the {where}",
        rf"{forms('enter')}|{forms('arrive appear reappear emerge return')}{_END}|{forms('show turn pull')} up{_END}"
        rf"|{_GO}{_BACK} (?:(?:in|inside|home)(?= (?:through|from|and|[,.!?])(?!\S)|$)|into(?= {PLACE}|view))"
        rf"|{forms('come')}{_BACK} in(?:to)?|(?:parks|is parking)(?= (?:in|on|at|by|outside|near|next)|$)",
        rf"{forms('exit depart disappear vanish flee')}|{_NOT_FOLIAGE}{forms('leave')}(?:{_END}|(?= {PLACE}))"
        rf"|{_GO}{_BACK} (?:(?:out|outside|away|off){_END}|out of(?= {PLACE}|view|sight|frame))",
    ),
    VerbClass(
        "a closed {thing}",
        "an open {thing}",
        rf"(?!(?:(?<=is )|(?<=are ))open\b){forms('open unlock unzip unwrap unbox uncover')}(?: up)?"
        rf"|{forms('pull push swing slide throw')}@ open",
        rf"{forms('close shut slam zip')}(?! (?:to|ups?|by|-)(?!\S))|{forms('pull push swing slide')}@ (?:shut|closed)",
        FAINT,
    ),
    VerbClass(
        "an empty {thing}",
        "a full {thing}",
        rf"{forms('fill refill')}(?! with)(?: up)?|{forms('pour')} (?:\w+ ){{0,4}}into|{forms('load')}",
        rf"(?:empties|emptied|emptying)|{forms('drain unload')}",
        FAINT,
    ),
    VerbClass("a whole {thing}", "a broken {thing}", forms("break smash shatter crack burst tear rip"), "", FAINT),
    VerbClass(
        "a whole {thing}", "{what} cut into pieces", forms("chop slice dice") + rf"|{forms('cut')}@ up", "", FAINT
    ),
    VerbClass("{what} spread out", "a folded {thing}", forms("fold"), forms("unfold unroll unfurl"), FAINT),
    VerbClass("a flat {thing}", "an inflated {thing}", forms("inflate"), forms("deflate"), FAINT),
    VerbClass("a solid {thing}", "a melted {thing}", forms("melt thaw"), "", FAINT),
    VerbClass("a bud", "{what} in full bloom", forms("bloom blossom"), forms("wilt"), FAINT),
    VerbClass(
        "an unlit {thing}",
        "{what} burning with a flame",
        rf"{forms('ignite explode erupt')}|{forms('catch')} fire|{forms('light')}(?= (?:an?|the|some) )",
        rf"{forms('extinguish')}|{forms('blow')}@ out",
    ),
    VerbClass("{what} lowered", "{what} raised high", forms("raise hoist"), forms("lower"), FAINT),
    VerbClass(
        "{who}",
        "{who} holding {what}|{who} carrying {what}",
        rf"{forms('pick')}@ up|{forms('take')}(?! (?:an? |some )?(?:pictures?|photos?|selfies?|part|turns|place|care"
        rf"|shower|bath|nap|look|break|walk|step|bite|sip|drink)\b)(?: out| down)?"
        rf"|{forms('grab lift fetch snatch steal catch retrieve collect receive remove')}|{forms('pull get')}@ out",
        rf"{forms('put set lay')}@ (?:down|away|back)|{forms('put place drop deliver throw toss release')}"
        rf"|{forms('leave')}(?= (?:an?|the|some|his|her|their) )"
        rf"|{forms('hang')}@ up|{forms('let')} go of",
        FAINT,
    ),
)
ACTIONS = forms(
    "walk run jump leap hop dance throw toss kick punch hit strike swing wave shake clap push pull climb crawl swim "
    "dive ride spin roll slide chase fight wrestle catch pour stir wipe sweep wash scrub tidy dig shoot jog sprint "
    "skip flip bounce cross pass sneeze cough hug stretch dress undress crash collide skid move turn knock point reach"
)
"""Verbs that need movement, and name no change of state."""
