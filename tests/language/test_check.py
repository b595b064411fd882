import pytest

from zsvmr.errors import InputError
from zsvmr.language import check_query
from zsvmr.language.check import MAX_CHARACTERS


def test_white_space_is_normalised():
    assert check_query(" a\tdog\u00a0barks\r\n") == "a dog barks"


def test_an_accent_is_the_same_however_it_is_typed():
    assert check_query("a cafe\u0301") == "a caf\u00e9"


@pytest.mark.parametrize("text", ["猫", "42", "x" * MAX_CHARACTERS])
def test_accepted(text):
    assert check_query(text) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "empty"), ("?!", "no words"), ("caf\udce9", "Unicode"), ("x" * (MAX_CHARACTERS + 1), "limit is 2,000")],
    ids=["empty", "wordless", "surrogate", "long"],
)
def test_refused(text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        check_query(text)
    assert str(caught.value).isprintable()
