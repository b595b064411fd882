import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zsvmr.errors import InputError
from zsvmr.export import export, read_moments
from zsvmr.moments import Moment, Step

MOMENTS = [
    Moment("a b.mp4", 'say "hi" ] \u2028 {', 1, 1.5, 3.0, 0.2, 0.9, (Step("say", 1.5, 2.0),), "q1"),
    Moment("视频.mov", "x", 2, 0.0, 1.0, -0.1, track=1),
]
OBJECTS = [moment.to_json() for moment in MOMENTS]
GOOD = '{"video": "a.mp4", "start": 1, "end": 2}\n'
LAYOUTS = {
    "lines": "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in OBJECTS),
    "windows": "\ufeff" + "\r\n\r\n".join(map(json.dumps, OBJECTS)),
    "pretty": "\n".join(json.dumps(each, indent=2) for each in OBJECTS),
    "array": json.dumps(OBJECTS),
    "pretty arrays": "\n".join(json.dumps(part, indent=2) for part in (OBJECTS[:1], [], OBJECTS[1:])),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("moments") / "found.json"

    def read(text):
        path.write_bytes(text.encode(errors="replace"))
        return read_moments(path)

    return read


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_gives_the_same_moments(read, layout):
    assert read(LAYOUTS[layout]) == MOMENTS


def test_a_typed_moment_needs_only_a_video_and_times(read):
    assert read('{"video": "a.mp4", "start": "1:15.5", "end": 80, "note": 1}') == [Moment("a.mp4", "", 1, 75.5, 80, 0)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOOD + "\noops\n", "line 3: not valid JSON"),
        (GOOD + GOOD[:-2] + "\n" + GOOD, "line 2: not valid JSON"),
        (GOOD + GOOD[:-2] + "\n", "line 2: not valid JSON"),
        ('{\n "video": "a",\n "start": 1,,\n}', "line 3: not valid JSON"),
        (f"[\n{GOOD},\n{GOOD.replace('2', '0.5')}]", r'line 4: "end" \(0.5\) must come after'),
        (f"[{GOOD}", "line 2: not valid JSON"),
        (GOOD + '"a.mp4"', "line 2: expected an object"),
        ('{"start": 1, "end": 2}', 'line 1: "video" must be a path'),
        ('{"video": "a", "end": 2}', '"start" is missing'),
        (GOOD.replace("1", "-1"), '"start" must be a time'),
        (GOOD.replace("1", "true"), '"start" must be a number'),
        (GOOD.replace("2", "NaN"), '"end" must be a finite number'),
        (GOOD.replace("2", "9" * 400), '"end" must be a finite number'),
        (GOOD.replace("2", '"soon"'), "line 1: 'soon' is not a time"),
        pytest.param("[" * 100_000, "line 1: not valid JSON", id="deep"),
    ],
)
def test_a_bad_line_is_named(read, text, message):
    with pytest.raises(InputError, match=rf"found\.json, .*{message}"):
        read(text)


@settings(max_examples=300)
@given(
    st.sampled_from(list(LAYOUTS.values())),
    st.integers(0, 500),
    st.integers(0, 5),
    st.text('[]{}",:\\\n-9e x', max_size=4),
)
def test_mangled_text_gives_moments_or_one_error(read, text, place, removed, added):
    with suppress(InputError):
        assert all(moment.start < moment.end for moment in read(text[:place] + added + text[place + removed :]))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "start", "end"]), inner),
    max_leaves=4,
)


@settings(max_examples=150)
@given(field=st.sampled_from(list(OBJECTS[0])), value=VALUES, to=st.sampled_from(["csv", "vtt", "html"]))
def test_any_value_in_any_field_is_refused_or_can_be_exported(read, tmp_path_factory, field, value, to):
    try:
        moments = read(json.dumps(OBJECTS[0] | {field: value}))
    except InputError:
        return
    (path,) = export(moments, to, tmp_path_factory.getbasetemp() / f"fuzzed.{to}", force=True)
    assert path.read_text("utf-8")
