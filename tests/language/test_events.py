import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zsvmr.language import PARSERS, Query

parse = PARSERS["events"]


def shape(text):
    """The events, with anchors in brackets and picks after # and @, then the relations."""
    query = parse(text)
    events = [
        (event.text if event.asked else f"[{event.text}]")
        + (f" #{event.ordinal}" if event.ordinal else "")
        + (f" @{event.place}" if event.place else "")
        for event in query.events
    ]
    relations = sorted(f"{r.first}{'<' if r.kind == 'before' else '='}{r.second}" for r in query.relations)
    return " | ".join(events + relations).lower()


FORMS = {
    "{a} | {b} | 0<1": [
        "{a}, then {b}",
        "{a} and then {b}",
        "{a} followed by {b}",
        "{a}, immediately followed by {b}",
        "{a}; afterwards {b}",
        "{a} and {b} afterwards",
        "{a}. After that, {b}.",
        "{a} and after that {b}",
        "{a}, after which {b}",
        "{a}, and a few seconds later {b}",
        "{a}, after a while {b}",
        "{a}, and {b} right after it",
        "{a}. Next, {b}",
        "first {a}, then {b}",
        "First, {a}. Second, {b}.",
        "{a} first, then {b}",
        "{a} first, {b} second",
        "{a} and finally {b}",
        "it starts with {a} and ends with {b}",
        "{a} -> {b}",
    ],
    "{a} | {b} | 1<0": ["{a}. Before that, {b}", "{a}, preceded by {b}", "{a}, but first {b}"],
    "{a} | [{b}] | 1<0": [
        "{a} after {b}",
        "{a} right after {b}",
        "{a}, shortly after {b}",
        "after {b}, {a}",
        "Just after {b},{a}",
        "after {b} then {a}",
        "{a} once {b}",
        "once {b}, {a}",
        "{a} as soon as {b}",
        "{a} following {b}",
        "following {b}, {a}",
        "{a}, but not before {b}",
        "{a} but only after {b}",
        "find the moment when {a} after {b}",
    ],
    "{a} | [{b}] | 0<1": [
        "{a} before {b}",
        "{a} just before {b}",
        "{a} a few seconds before {b}",
        "before {b}, {a}",
        "{a} prior to {b}",
        "Prior to {b}, {a}",
        "{a} until {b}",
        "{a} leading up to {b}",
        "{a}, which happens before {b}",
        "{a} ahead of {b}",
    ],
    "{a} | {b} | 0=1": ["{a} while {b}", "while {b}, {a}", "{a}, meanwhile {b}", "{a} at the same time as {b}"],
    "{a} #2": [
        "{a} for the second time",
        "{a} a second time",
        "the 2nd time {a}",
        "the second time that {a}",
        "{a} (second time)",
        "{a}, 2nd time",
        "second occurrence of {a}",
        "{a}, occurrence number 2",
        "{a} the second time around",
        "{a} again",
        "the second time we see {a}",
        "{a}, the second time it happens",
    ],
    "{a} #1": ["first time {a}", "when {a} for the very first time", "the earliest time {a}"],
    "{a} #-1": ["{a} for the final time", "the last time {a}", "{a} one last time", "{a} for the third and last time"],
    "{a} #-2": ["the second-to-last time {a}", "{a} for the penultimate time"],
    "{a} @start": ["{a} at the start", "at the beginning of the video, {a}", "the clip opens with {a}", "at first {a}"],
    "{a} @end": ["{a} at the very end", "in the end {a}", "{a} near the end of the video", "{a} in the last seconds"],
}
PAIRS = [("a man is singing", "a dog jumps over a fence"), ("girl checking her phone", "cartoon birds are flying")]


@pytest.mark.parametrize(("expected", "form"), [(key, form) for key, forms in FORMS.items() for form in forms])
def test_phrasings_in_any_letter_case(expected, form):
    for a, b in PAIRS:
        for case in str, str.upper, str.title:
            assert shape(case(form.format(a=a, b=b))) == expected.format(a=a, b=b)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("she opens the fridge, then drinks", "she opens the fridge | she drinks | 0<1"),
        (
            "A woman opens the fridge, takes the milk, then drinks from it.",
            "a woman opens the fridge | a woman takes the milk | a woman drinks from the milk | 0<1 | 1<2",
        ),
        ("A man picks up a cup. He sits down.", "a man picks up a cup | a man sits down | 0<1"),
        ("After she opens the door, the woman sits", "the woman sits | [the woman opens the door] | 1<0"),
        ("having opened the door, the man sits down", "the man sits down | [the man opened the door] | 1<0"),
        ("a man cooks, after a while models are walking", "a man cooks | models are walking | 0<1"),
        ("a man stands up, then starts dancing", "a man stands up | a man starts dancing | 0<1"),
        ("he pauses before leaving", "he pauses | [he is leaving] | 0<1"),
        ("a man enters and the woman then sits", "a man enters | the woman sits | 0<1"),
        ("a car drives to the left, then to the right", "a car drives to the left | a car drives to the right | 0<1"),
        ("after the man sits down the dog barks", "the dog barks | [the man sits down] | 1<0"),
        ("the camera pans right after the race begins", "the camera pans right | [the race begins] | 1<0"),
        ("a man runs after the dog barks", "a man runs | [the dog barks] | 1<0"),
        ("when the song has finished, people clap", "people clap | [the song has finished] | 1<0"),
        ("a man waves as a train passes", "a man waves | a train passes | 0=1"),
        ("First the cat. Next the coffee. Finally the rocket.", "the cat | the coffee | the rocket | 0<1 | 1<2"),
        ("the cat after the coffee but before the rocket", "the cat | [the coffee] | [the rocket] | 0<2 | 1<0"),
        ("the child touches the ground the second time", "the child touches the ground #2"),
        ("we first see a red backpack", "a red backpack #1"),
        ("a man jumps, then jumps again", "a man jumps | a man jumps | 0<1"),
        ("a cat before a rocket appears for the last time", "a cat | [a rocket] #-1 | 0<1"),
        ("a man sits before a dog barks while it rains", "a man sits | [a dog barks] | [it rains] | 0<1 | 1=2"),
    ],
)
def test_sentences(text, expected):
    assert shape(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a man on the second floor",
        "first aid kit on a table",
        "a nurse gives first aid",
        "a first time mother holds her baby",
        "he dives head first into the pool",
        "a woman looks after a baby",
        "a dog runs after a ball",
        "she stands before a mirror",
        "a band plays before a large crowd",
        "before and after photos",
        "cars pass one after another",
        "wave after wave on a beach",
        "he sits for a while",
        "she waits a second",
        "salt and pepper",
        "a man opens a door and walks in",
        "a dog following a man",
        "a man is followed by a dog",
        "a man at the end of the table",
        "a player runs in the end zone",
        "a girl stands next to a car",
        "a man dressed as a clown is dancing",
        "a man having fun on a beach",
        "he jumps once on the bed",
        "a man talks to Dr. Smith sitting at a desk.",
        "The man then sits down",
        "before the cyclists appear",
        "then",
        "the first time",
    ],
)
def test_what_only_looks_temporal_stays_whole(text):
    assert parse(text) == Query.whole(text)


def test_plain_sentences_do_not_load_spacy():
    texts = ["A man opens the door and sits next to a dog.", "salt, pepper", "a cat for the second time"]
    code = f"import sys, zsvmr.language as l; [l.PARSERS['events'](t) for t in {texts}]; print('spacy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_threads_agree():
    texts = [f"a man opens door {number}, then he drinks after sitting down" for number in range(24)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(parse, texts)) == list(map(parse, texts))


PIECES = sorted(
    {word for forms in FORMS.values() for form in forms for word in re.findall(r"[\w-]+|[,.;()]", form)}
    | {"he", "she", "it", "them", "her", "a man", "the dog barks", "sits", "eating", "having", "as", "İ", "'s", "🙂"}
)


@settings(max_examples=250)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map(" ".join) | st.text(min_size=1))
def test_any_text_gives_a_sound_query(text):
    for parser in PARSERS.values():
        query = parser(text)
        assert query.text == text
        assert any(event.asked for event in query.events)
        assert query == Query.whole(text) or all(any(map(str.isalnum, event.text)) for event in query.events)
        for relation in query.relations:
            assert 0 <= min(relation.first, relation.second) < max(relation.first, relation.second) < len(query.events)
