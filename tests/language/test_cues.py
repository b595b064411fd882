import pytest

from zsvmr.language.cues import may_be_said_whole, read_cue
from zsvmr.language.events import split_into_events
from zsvmr.language.every import take_every


@pytest.mark.parametrize(
    ("text", "lean", "words"),
    [
        ('"any questions"', "quote", "any questions"),
        ("when does she say 'don't panic'?", "quote", "don't panic"),
        ("he says: „guten Tag“", "quote", "guten Tag"),
        ("he says that it is late", "saying", "it is late"),
        ("the part where the teacher explains why ice floats", "topic", "why ice floats"),
        ("they talk about the budget", "topic", "the budget"),
        ("someone is talking about cars", "topic", "cars"),
        ("the part about taxes", "topic", "taxes"),
        ("what she says about the merger", "topic", "the merger"),
        ('she talks about "deep work"', "topic", '"deep work"'),
        ('a sign that says "stop"', "picture", "stop"),
        ("a slide explaining the method", "picture", "the method"),
        ("a wide shot of the harbour", "picture", None),
        ("a shot of a man who talks about cars", "picture", None),
        ("the dog's bowl and the cats' toys", None, None),
        ('a 12" pizza and a 6" cake', None, None),
        ("a woman talks", None, None),
        ("how to define a function", None, None),
    ],
)
def test_the_sentence_says_where_to_look(text, lean, words):
    assert read_cue(text) == (lean, words or text)


def test_quoted_words_are_never_taken_apart():
    quote = '"first we eat, then every time after that"'
    assert split_into_events(f"he says {quote}").is_plain and not take_every(quote)[1]
    query = split_into_events(f"the slide after she says {quote}")
    assert [(event.text, event.asked) for event in query.events] == [("the slide", True), (f"she says {quote}", False)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("wash your hands before you cook", True),
        ("she explains what to do before you start", True),
        ("a dog barks after she mentions dinner", False),
        ("the second time he mentions dinner", False),
    ],
)
def test_time_words_may_be_part_of_what_is_said(text, expected):
    assert may_be_said_whole(split_into_events(text)) == expected
