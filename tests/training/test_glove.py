import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zsvmr.errors import InputError
from zsvmr.methods.man.glove import Glove

CLEAN = "the 0.5 -1\ncat 1e-1 2\ncafé 3 4\nParis 5 6\n"
ROWS = np.array([[0.5, -1], [0.1, 2], [3, 4], [5, 6]], np.float32)


def glove(folder, content):
    path = folder / "words.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Glove(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", " \n\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.rstrip(),
        "4 2\n" + CLEAN,
        CLEAN + "the 9 9\nthe other 9 9\n",
    ],
    ids=["clean", "bom", "crlf", "blank-lines", "tabs", "no-last-newline", "word2vec-counts", "repeats"],
)
def test_files_as_they_are_saved_give_the_same_vectors(tmp_path, content):
    words = glove(tmp_path, content)
    assert not words("absent").any()
    np.testing.assert_array_equal(words("The CAT, cafe\u0301 Paris."), ROWS)


def test_an_unknown_word_keeps_its_place_and_a_wholly_unknown_query_gets_a_notice(tmp_path, caplog):
    words = glove(tmp_path, CLEAN)
    np.testing.assert_array_equal(words("dog cat"), [[0, 0], ROWS[1]])
    assert not caplog.messages
    words("hund")
    assert "has none of the words of 'hund'" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a GloVe text file"),
        ("some words of prose\n", "not a GloVe text file"),
        ("the,0.5,1\n", "not a GloVe text file"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"PK\x03\x04\x00\x00", "not UTF-8"),
        ("the 1 2\ncat 1", "the line of 'cat' does not hold 2 numbers"),
        ("the 1 2\ncat 1 nan", "the line of 'cat' does not hold 2 numbers"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"words\.txt: .*{cause}"):
        glove(tmp_path, content)("the cat")


@given(st.lists(st.integers(0, 40), max_size=12))
def test_the_order_of_asking_does_not_matter(tmp_path_factory, asked):
    words = glove(tmp_path_factory.mktemp("glove"), "".join(f"w{n} {n} 1\n" for n in range(30)))
    for n in asked:
        assert words(f"w{n}").tolist() == [[n, 1] if n < 30 else [0, 0]]
