import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zsvmr.cli.queries import Asked, read_queries
from zsvmr.errors import InputError
from zsvmr.table import Header

JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["query", "video", "id"]), inner),
)


def read(folder, text, encoding="utf-8"):
    (folder / "list").write_bytes(text.encode(encoding))
    return [entry for batch in read_queries(str(folder / "list"), need_video=False) for entry in batch]


@pytest.mark.parametrize(
    "text",
    [
        "a dog\nsits, then eats\n",
        "# Monday\na dog\n// later\nsits, then eats\n",
        '\ufeffa dog\r\n\r\n""\r\n"sits, then eats"',
        'Shots for Monday\n\nQuery\na dog\n"sits, then eats"\n',
        "Shots;\n;\nNote;QUERY\nfirst;a dog\n;\n;sits, then eats\n",
        '"query","note"\n"a dog",\n"sits, then eats","x"\n',
        "note\tQuery text\n\ta dog\n\tsits, then eats\n",
        'query, notes, priority\na dog\n"sits, then eats", x, 1\n',
        'shot name, query\nfirst, a dog\nsecond, "sits, then eats"\n',
        'query,the notes\na dog,"two\nlines"\n"sits, then eats",\n',
        "Query;;\na dog;;\nsits, then eats;;\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == [Asked("a dog"), Asked("sits, then eats")]


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    "sentence",
    [
        "a man shows his passport, ID, and ticket",
        "she types a name, query, or code",
        "she types a name,query,or code",
        "ID, passport and ticket lie on a desk",
        "passport, ID, ticket",
        "someone edits photos, video",
        "people shoot video; video plays on screens; video",
        "clerk types customer name, query, ID",
    ],
)
def test_prose_is_never_a_header(tmp_path, sentence, place):
    lines = ["a dog", "a cat sits, then eats"]
    lines.insert(place, sentence)
    assert read(tmp_path, "\n".join(lines)) == list(map(Asked, lines))


def test_a_title_is_passed_over_with_a_notice(tmp_path, caplog):
    assert read(tmp_path, "Monday\n\nquery\na dog\n") == [Asked("a dog")]
    assert "above the header in line 3" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["un café 猫\r\n", "id\tquery\r\n\tun café 猫\r\n", '{"query": "un café 猫"}'])
def test_utf_16_reads_like_utf_8(tmp_path, text, encoding):
    assert read(tmp_path, "\ufeff" + text, encoding) == [Asked("un café 猫")]


def test_utf_16_is_read_from_a_pipe():
    code = "from zsvmr.textfile import read_lines; print(ascii(list(read_lines('-'))))"
    printed = subprocess.check_output([sys.executable, "-c", code], input="é\r\nb".encode("utf-16"))
    assert printed.strip() == rb"['\xe9\n', 'b']"


def test_a_row_holds_every_named_column():
    header = Header.of("Query text;Min length;NOT;;not\n")
    assert header.row("a dog;2;a cat;;a fox") == {"query": "a dog", "min_length": "2", "not": "a cat\na fox", "": ""}


def test_a_table_names_videos_and_ids_and_its_bad_rows(tmp_path):
    good, *bad = read(tmp_path, 'ID,Video,Query\n7,a.mp4,a dog\n8,a.mp4,sits, then eats\n9,a.mp4,\n1,a.mp4,"two\n')
    assert good == Asked("a dog", tmp_path / "a.mp4", "7")
    for error, words in zip(bad, ["line 3: more cells", "line 4: the query is empty", "line 5: a quoted"], strict=True):
        assert words in str(error)


def test_a_table_without_a_query_column_is_refused(tmp_path):
    [error] = read(tmp_path, "video;description\na.mp4;a dog\n")
    assert "line 1: this header has no column called query" in str(error)


@given(st.sampled_from(["", "id;query\n"]), st.text() | st.text('a;"{ \n') | JSON.map(json.dumps))
def test_any_line_is_a_query_or_a_clear_error(tmp_path_factory, header, line):
    for entry in read(tmp_path_factory.getbasetemp(), header + line):
        assert "\n" not in str(entry) if isinstance(entry, InputError) else entry.query.strip()
