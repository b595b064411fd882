"""The user's own labels, as people save them."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zsvmr.bench import Label, load_dataset
from zsvmr.errors import InputError
from zsvmr.moments import Span

EXPECTED = (
    Label("0", "clips/a.mp4", "a café opens", (Span(1.5, 75), Span(1250.5, 3600))),
    Label("1", "b.mp4", "a dog", ()),
)
CLEAN = "video,query,start,end\nclips/a.mp4,a café opens,1.5,75\nb.mp4,a dog,,\nclips/a.mp4,a café opens,1250.5,3600\n"
GERMAN = CLEAN.replace(",", ";").replace(".5", ",5")
ROWS = [
    {"video": "clips/a.mp4", "query": "a café opens", "windows": [[1.5, "1:15"], [1250.5, 3600]]},
    {"video": "b.mp4", "query": "a dog", "windows": []},
]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")

    def load(text, name="labels.csv"):
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_dataset(folder / name).labels

    return load


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("video,query,start,end", "Video file,QUERY,Start (s),end_time"),
        CLEAN.partition("\n")[2],
        "My labels, May\n,,,\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("75", "1:15").replace("1250.5", "0:20:50.5").replace("3600", "1:00:00"),
        CLEAN.replace("1250.5", '"1,250.5"').replace("/", "\\"),
        CLEAN.replace("1.5", '"1,5"'),
        GERMAN,
        GERMAN.replace("75", "7,50E+01"),
        "sep=;\n" + GERMAN.replace("1250,5", "1.250,5"),
        GERMAN.replace("1250,5", "1\u202f250,5").replace("1,5", "1,500"),
        "End,Notes,Query,Start,Video\n75,x,a café opens,1.5,clips/a.mp4\n,,a dog,,b.mp4\n"
        '3600,"two\nlines",a café opens,1250.5,clips/a.mp4',
    ],
)
def test_tables_as_people_save_them(load, text):
    assert load(text) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, ROWS)),
        "\ufeff\r\n" + "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps(ROWS, indent=2),
        json.dumps(ROWS).encode("utf-16"),
    ],
)
def test_json_as_people_save_it(load, text):
    assert load(text, "labels.jsonl") == EXPECTED


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("a.mp4,a dog,9,3", "the end .* is not after the start"),
        ("a.mp4,a dog,soon,3", "'soon' is not a time"),
        ("a.mp4,a dog,1,", "no 'end'"),
        ("a.mp4,a dog", "only 2 of 4 cells"),
        (",a dog,1,2", "no 'video'"),
        ("a.mp4,?,1,2", "has no words"),
        ("a.mp4,a dog,1,5,3,5", "more cells"),
        ('a.mp4,a dog,1,"1,250"', "1,250 may be 1250 or about 1 seconds"),
        ('a.mp4,"a dog,1,2\nb.mp4,a cat,1,2', "quotation marks"),
    ],
)
def test_a_bad_row_is_named_with_its_line(load, row, complaint):
    with pytest.raises(InputError, match=rf"labels.csv, line 4: .*{complaint}"):
        load(f"video,query,start,end\n\nb.mp4,a cat,1,2\n{row}\n")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('{"video": "a", "query": "b"}', "no 'windows'"),
        ('{"video": "a", "query": 7, "windows": []}', "'query' cannot be 7"),
        ('{"video": "a", "query": "b", "windows": [1, 2]}', r"expected \[start, end\]"),
        ('{"video": "a", "query": "b", "windows": [[NaN, 2]]}', "NaN is not a time"),
        ('{"video": "a", "query": "b"', "not valid JSON"),
        ("7", "expected an object"),
        ('{"a":' * 100_000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named(load, line, complaint):
    with pytest.raises(InputError, match=rf"labels.jsonl, line 2: .*{complaint}"):
        load(f"{json.dumps(ROWS[0])}\n{line}\n{json.dumps(ROWS[1])}\n", "labels.jsonl")


@pytest.mark.parametrize(
    ("content", "name", "complaint"),
    [
        (CLEAN.encode("cp1252"), "labels.csv", "save it again as UTF-8"),
        (CLEAN.replace("start", "start (ms)"), "labels.csv", "no column called start"),
        ("video,query,start,end,end\n", "labels.csv", "two columns are called end"),
        (GERMAN.replace("3600", "3.600"), "labels.csv", "3.600 may be 3600"),
        ("video,query,start,end\n", "labels.csv", "no labels"),
        (b"PK", "labels.xlsx", "save it as CSV"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(load, content, name, complaint):
    with pytest.raises(InputError, match=complaint):
        load(content, name)


def test_ids_that_repeat_are_made_distinct(load):
    labels = load("id,video,query,start,end\nx,a,one,1,2\nx,a,two,1,2\n,a,three,1,2\n")
    assert [label.id for label in labels] == ["x#0", "x#1", "2"]


def assert_sound(labels):
    assert len({label.id for label in labels}) == len(labels)
    assert all(label.video and label.query for label in labels)
    assert all(0 <= window.start < window.end for label in labels for window in label.windows)


@given(st.sampled_from([CLEAN, GERMAN, json.dumps(ROWS)]), st.data())
def test_any_damage_gives_sound_labels_or_a_message(load, text, data):
    for _ in range(3):
        at, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 5))
        text = text[:at] + data.draw(st.text('",;\t\n\r:.-1e[]{}\\\0é', max_size=3)) + text[at + length :]
    with suppress(InputError):
        assert_sound(load(text, "labels.txt"))


PLAIN = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
VALUES = PLAIN | st.lists(PLAIN | st.lists(PLAIN, max_size=3), max_size=2)


@given(st.dictionaries(st.sampled_from([*ROWS[0], "id", "kind", "duration", "start", "relevant_windows"]), VALUES))
def test_any_field_values_give_sound_labels_or_a_message(load, changes):
    with suppress(InputError):
        assert_sound(load(json.dumps(ROWS[0] | changes), "labels.jsonl"))
