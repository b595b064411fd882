"""Patterns that match an English verb in any of its forms, without a tagger."""

_IRREGULAR = dict(
    entry.split(":")
    for entry in (
        "arise:arose|arisen awake:awoke|awoken bend:bent bite:bit|bitten blow:blew|blown break:broke|broken "
        "bring:brought build:built burn:burnt catch:caught come:came dig:dug dive:dove draw:drew|drawn "
        "drink:drank|drunk drive:drove|driven eat:ate|eaten fall:fell|fallen feed:fed fight:fought flee:fled "
        "fling:flung fly:flew|flown freeze:froze|frozen get:got|gotten give:gave|given go:went|gone grow:grew|grown "
        "hang:hung hide:hid|hidden kneel:knelt lay:laid leap:leapt leave:left light:lit make:made ride:rode|ridden "
        "rise:rose|risen run:ran shake:shook|shaken shoot:shot sink:sank|sunk sit:sat slide:slid sneak:snuck "
        "spill:spilt spin:spun spring:sprang|sprung stand:stood steal:stole|stolen strike:struck sweep:swept "
        "swim:swam|swum swing:swung take:took|taken tear:tore|torn throw:threw|thrown wake:woke|woken "
        "write:wrote|written become:became begin:began"
    ).split()
)


def forms(verbs: str) -> str:
    """A pattern for every form of the verbs, which are given in their plain form with spaces between them."""
    return f"(?:{'|'.join(map(_forms, verbs.split()))})"


def _forms(verb: str) -> str:
    if verb.endswith("ie"):
        regular = f"{verb}[sd]?|{verb[:-2]}ying"
    elif verb.endswith("e"):
        regular = f"{verb}[sd]?|{verb}?ing"
    elif verb.endswith("y") and verb[-2] not in "aeiou":
        regular = f"{verb}(?:ing)?|{verb[:-1]}ie[sd]"
    else:
        regular = f"{verb}(?:e?s|{verb[-1]}?(?:ed|ing))?"
    return f"{regular}|{_IRREGULAR[verb]}" if verb in _IRREGULAR else regular
