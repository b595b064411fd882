import re

import pytest

from zsvmr.language.every import take_every
from zsvmr.language.inflect import forms
from zsvmr.language.states import find_change, is_action


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("A woman sat back down", "a woman standing", "a woman sitting"),
        ("someone takes a seat", "a person standing", "a person sitting"),
        ("the old man has collapsed", "the old man standing", "the old man lying on the floor"),
        ("she switches the lights off", "a brightly lit room", "a dark room"),
        ("the TV is switched on", "the tv switched off", "the tv switched on"),
        ("a courier walks into the lobby", "an empty lobby", "a courier in the lobby"),
        ("a van drives off", "a van in the place", "an empty place"),
        ("the gate was opened", "a closed gate", "an open gate"),
        ("he slams the boot shut", "an open boot", "a closed boot"),
        ("she fills a glass with milk", "an empty glass", "a full glass"),
        ("she takes her coat off", "a person wearing her coat", "a person without her coat"),
        ("a plane takes off", "a plane on the ground", "a plane flying in the air"),
        ("a courier leaves a package", "a courier holding a package", "a courier"),
        ("the sky goes from blue to red", "the sky blue", "the sky red"),
    ],
)
def test_a_verb_names_two_states(text, before, after):
    change = find_change(text)
    assert (change.before[0], change.after[0]) == (before, after)


@pytest.mark.parametrize(
    "text",
    [
        *("an open door", "the door is open", "a close up of a cat", "autumn leaves", "snow falls", "a waterfall"),
        *("a man walks in the park", "a person lying down", "she takes a photo", "a {who} sign", "a street light"),
    ],
)
def test_these_name_no_change(text):
    assert find_change(text) is None


def test_actions_need_movement():
    assert [is_action(text) for text in ("a dog ran", "he sits down", "a dog sitting", "a run")] == [1, 1, 0, 0]


@pytest.mark.parametrize("word", ["drop", "dropped", "dropping", "hurries", "hurried", "lying", "fell", "fleeing"])
def test_verbs_match_in_every_form(word):
    assert re.fullmatch(forms("drop hurry lie fall flee"), word)


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("every time a dog barks", "a dog barks"),
        ("Show me all shots of the harbour", "the harbour"),
        ("How many times does someone enter the room?", "someone enter the room"),
        ("a cat jumps, every time", "a cat jumps"),
        ("all the players on the pitch", None),
        ("every time", None),
    ],
)
def test_words_that_ask_for_every_occurrence(text, rest):
    assert take_every(text) == (rest or text, rest is not None)
