import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zsvmr.language import Query
from zsvmr.language.lengths import take_lengths
from zsvmr.language.sentence import read_sentence, unsplit
from zsvmr.moments import ALL_TIME, Span


@pytest.mark.parametrize(
    ("text", "wanted", "without"),
    [
        ("a car, no text on screen", "a car", ["text"]),
        ("A street WITHOUT people or cars", "A street", ["people", "cars"]),
        ("a street, no cars, no people, at night", "a street at night", ["cars", "people"]),
        ("a man without a hat rides a horse", "a man rides a horse", ["a hat"]),
        ("nobody in the kitchen", "the kitchen", ["a person"]),
        ("a beach with nobody on it", "a beach", ["a person"]),
        ("a room empty of people", "a room", ["people"]),
        ("any animal except a dog", "any animal", ["a dog"]),
        ("a person who is not smiling", "a person", ["smiling"]),
        ("a man doesn’t wear a helmet", "a man", ["wear a helmet"]),
        ("no people", "a scene", ["people"]),
        ("she explains gradients, not momentum", "she explains gradients", ["momentum"]),
    ],
)
def test_a_negation_is_taken_out(text, wanted, without):
    [event] = read_sentence(text).events
    assert (event.text, list(event.without), event.choices) == (wanted, without, ())


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("a dog, a cat or a horse", ["a dog", "a cat", "a horse"]),
        ("either a dog or a cat on a sofa", ["a dog on a sofa", "a cat on a sofa"]),
        ("a red or blue car", ["a red car", "a blue car"]),
        ("a man rides a horse or a bike", ["a man rides a horse", "a man rides a bike"]),
        ("a woman opens or closes a door", ["a woman opens a door", "a woman closes a door"]),
        ("a dog barks or a cat sleeps", ["a dog barks", "a cat sleeps"]),
        ("a dog or a cat, no people", ["a dog", "a cat"]),
    ],
)
def test_each_choice_stands_alone(text, choices):
    assert list(read_sentence(text).events[0].choices) == choices


@pytest.mark.parametrize(
    "text",
    [
        "a no-parking sign",
        "a no parking sign on a wall",
        'a shirt with "no pain or gain" on it',
        "she says do not touch or move it",
        "we do not know the weights",
        "a boy tries not to laugh",
        "children play trick or treat",
        "a frying pan on a stove",
        "a horse jumps over a second hurdle",
    ],
)
def test_other_sentences_stay_whole(text):
    assert (read_sentence(text), take_lengths(text)) == (Query.whole(text), (text, ALL_TIME))


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("a car, no dog", None),
        ("the length of a list matters here, not its order", "the length of a list matters here"),
        ("the loop does not end when it should", "the loop does not end when it should"),
    ],
)
def test_speech_gets_a_negation_only_as_part_of_what_may_be_said(text, spoken):
    assert unsplit(read_sentence(text)).spoken == spoken


def test_they_combine_with_time_words():
    query = read_sentence("a man without a hat enters, then a dog or a cat runs")
    first, second = query.events
    assert (first.text, first.without, second.choices) == ("a man enters", ("a hat",), ("a dog runs", "a cat runs"))
    assert ("hat" in unsplit(query).text, unsplit(query).without) == (False, ("a hat",))


@pytest.mark.parametrize(
    ("text", "rest", "part"),
    [
        ("a car, camera pans left", "a car", "camera pans left"),
        ("slow zoom in on a face", "a face", "slow zoom in on"),
        ("a dog in slow motion", "a dog", "in slow motion"),
        ("a street, no music", "a street", "no music"),
    ],
)
def test_what_cannot_be_checked_is_named(text, rest, part):
    query = read_sentence(text)
    assert (query.events, query.unmet) == (Query.whole(rest).events, (part,))


@pytest.mark.parametrize(
    ("text", "least", "most"),
    [
        ("a dog, at least 10 seconds long", 10, math.inf),
        ("a dog, 5-8 seconds", 5, 8),
        ("a dog (between 30 seconds and two minutes)", 30, 120),
        ("a dog, no longer than twenty-five seconds", 0, 25),
        ("a dog under 5s", 0, 5),
        ("a dog, half a minute or longer", 30, math.inf),
        ("a 10-second-long shot of a dog", 7.5, 12.5),
    ],
)
def test_lengths(text, least, most):
    assert take_lengths(text) == ("a dog", Span(least, most))


WORDS = "a dog , no not or without nobody runs on the either ( ) 5 seconds long at least camera pans but then"


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9))
def test_any_words_leave_something_to_look_for(words):
    for event in read_sentence(take_lengths(" ".join(["dog", *words]))[0]).events:
        assert all((event.text, *event.choices, *event.without))
