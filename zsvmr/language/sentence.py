"""A whole sentence: its events, what each rules out or leaves open, and what cannot be checked."""

from dataclasses import replace

from zsvmr.language.choice import read_choices
from zsvmr.language.cues import read_cue
from zsvmr.language.events import split_into_events
from zsvmr.language.negation import take_negation
from zsvmr.language.query import Event, Query
from zsvmr.language.unmet import take_unmet
from zsvmr.language.words import has, read, write
from zsvmr.language.words import without as without_words

SAID_WORDS = 6
"""A sentence of this many words may be what somebody says, even if it has a negation."""
_SET_APART = (
    r"(?:[,;(]|but|with) (?:no|not|without|except)(?! (?:\S+ ){4})|without (?:any )?(?:text|captions|subtitles)$"
)
_APPEARS = r"(?:appears?|appeared|shows up|showed up|comes into view)$"
"""To count a thing's appearances, or to go by one, is to look for the thing."""


def read_sentence(text: str) -> Query:
    """What somebody is said to say is left as it stands."""
    words, unmet = take_unmet(read(text))
    if unmet and read_cue(text).is_spoken:
        unmet = ()
    query = split_into_events(write(words) if unmet else text)
    return replace(query, events=tuple(map(_refined, query.events)), unmet=unmet)


def unsplit(query: Query) -> Event:
    """The sentence as one event, less what any of its events rules out."""
    if not any(event.without for event in query.events):
        return Event(query.text)
    without = tuple(dict.fromkeys(each for event in query.events for each in event.without))
    wanted = ", ".join(event.text for event in query.events)
    return Event(wanted, without=without, spoken=_if_said(query.text, wanted))


def _if_said(text: str, wanted: str) -> str | None:
    """What speech is searched for: all of a long sentence, or its `wanted` part if the negation is set apart."""
    said = wanted if has(_SET_APART, read(text)) else text
    return said if len(read(said)) >= SAID_WORDS and not read_cue(text).lean else None


def _refined(event: Event) -> Event:
    """Of words that are said, only a negation that is set apart from a topic is taken out."""
    if (event.ordinal or not event.asked) and (thing := without_words(_APPEARS, read(event.text))):
        event = replace(event, text=write(thing))
    cue, words = read_cue(event.text), read(event.text)
    if cue.is_spoken and not (cue.lean == "topic" and has(_SET_APART, words)):
        return event
    wanted, without = take_negation(words)
    if without:
        event = replace(
            event, text=wanted, without=without, spoken=wanted if cue.is_spoken else _if_said(event.text, wanted)
        )
    return event if cue.is_spoken else replace(event, choices=read_choices(event.text))
