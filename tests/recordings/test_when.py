from datetime import datetime

import pytest

from zsvmr.errors import InputError
from zsvmr.moments import Span
from zsvmr.recordings.phrases import take_period
from zsvmr.recordings.when import describe, read_period

NOW = datetime(2026, 3, 15, 9, 30)


@pytest.mark.parametrize(
    ("since", "until", "meant"),
    [
        ("yesterday 22:00", None, "from 2026-03-14 22:00:00 on"),
        ("2 hours ago", "now", "from 2026-03-15 07:30:00 to 09:30:00"),
        ("2 days ago", None, "from 2026-03-13 00:00:00 on"),
        ("2026-03-14 23:00", "1:00", "from 2026-03-14 23:00:00 to 2026-03-15 01:00:00"),
        ("11 pm", "2026-03-15T01:00", "from 2026-03-14 23:00:00 to 2026-03-15 01:00:00"),
        ("14 March", "14 March", "from 2026-03-14 00:00:00 to 2026-03-15 00:00:00"),
        ("14/03/2026 22:00", None, "from 2026-03-14 22:00:00 on"),
        ("20260314_215000", None, "from 2026-03-14 21:50:00 on"),
        (None, "yesterday", "up to 2026-03-15 00:00:00"),
        ("today", None, "from 2026-03-15 00:00:00 on"),
        ("last night 2:00", "this morning", "from 2026-03-15 02:00:00 to 12:00:00"),
    ],
)
def test_options(since, until, meant):
    assert describe(read_period(since, until, NOW).span) == meant


def test_an_offset_is_honoured():
    assert read_period("2026-03-14T22:00:00+02:00", None).span.start == 1773518400


@pytest.mark.parametrize(
    ("since", "until", "problem"),
    [
        ("03/04/2026", None, "day or month"),
        ("soon", None, "not a date"),
        ("", None, "not a date"),
        ("5", None, "not a date"),
        ("25:00", None, "not a date"),
        ("99999999 years ago", None, "not a date"),
        ("2026-03-15", "2026-03-01", "forwards"),
    ],
)
def test_refusals(since, until, problem):
    with pytest.raises(InputError, match=problem):
        read_period(since, until, NOW)


@pytest.mark.parametrize(
    ("since", "until", "meant"),
    [
        ("22:00", "6:00", "from 2026-02-01 22:00:00 to 2026-02-02 06:00:00"),
        ("21:00", None, "from 2026-02-01 21:00:00 on"),
        (None, "1:00", "up to 2026-02-02 01:00:00"),
    ],
)
def test_a_time_of_day_falls_on_the_footage(since, until, meant):
    footage = Span(datetime(2026, 2, 1, 21, 50).timestamp(), datetime(2026, 2, 2, 0, 10).timestamp())
    assert describe(read_period(since, until, NOW).on(footage)) == meant


@pytest.mark.parametrize(
    ("sentence", "meant"),
    [
        ("a man falls last night between 22:00 and 23:00", "from 2026-03-14 22:00:00 to 23:00:00"),
        ("Last night between 11 and 2 am, a man falls", "from 2026-03-14 23:00:00 to 2026-03-15 02:00:00"),
        ("a man falls last night between 10:00 and 11:30", "from 2026-03-14 22:00:00 to 23:30:00"),
        ("a man falls between 21:51 and 21:55 on 14 March 2026", "from 2026-03-14 21:51:00 to 21:55:00"),
        ("a man falls from 9am to 5pm on Friday", "from 2026-03-13 09:00:00 to 17:00:00"),
        ("a man falls last night", "from 2026-03-14 18:00:00 to 2026-03-15 06:00:00"),
        ("a man falls yesterday after 3 pm", "from 2026-03-14 15:00:00 to 2026-03-15 00:00:00"),
        ("a man falls yesterday before noon", "from 2026-03-14 00:00:00 to 12:00:00"),
        ("a man falls before yesterday", "up to 2026-03-14 00:00:00"),
        ("a man falls in the last two hours", "from 2026-03-15 07:30:00 on"),
        ("a man falls since yesterday 22:00", "from 2026-03-14 22:00:00 on"),
        ("a man falls on 14 March 2026 at 22:15", "from 2026-03-14 22:10:00 to 22:20:00"),
    ],
)
def test_a_sentence(sentence, meant):
    rest, since, until = take_period(sentence)
    assert (rest, describe(read_period(since, until, NOW).span)) == ("a man falls", meant)


@pytest.mark.parametrize(
    "sentence",
    [
        "a street at night",
        "a dog runs between 2 and 3 cars",
        "the last time someone falls after he stands up",
        'she says "see you tonight"',
        "he talks about last night",
        "today's weather",
        "a black Friday sale",
        "soldiers march 3 abreast",
        "a clock shows 10:30",
        "yesterday",
    ],
)
def test_other_words_are_left_alone(sentence):
    assert take_period(sentence) is None
