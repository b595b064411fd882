"""Negation, choice, examples and filters, from each interface."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.fakes import COLOURS, write_colour_video
from zsvmr import Locator, Picture, Request, Span
from zsvmr.errors import InputError
from zsvmr.examples import Example
from zsvmr.exclusion import anchored, is_excluded
from zsvmr.explain.parse import remarks
from zsvmr.frames import Fit
from zsvmr.methods.confidence import CALIBRATIONS
from zsvmr.notices import collecting
from zsvmr.request_options import OPTIONS, read_options


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    scenes = [("grey", 10), ("red", 5.4), ("grey", 10), ("red", 14.2), ("grey", 10), ("blue", 8), ("green", 8)]
    write_colour_video(folder / "a.mp4", scenes)
    write_colour_video(folder / "b.mp4", [("grey", 6), ("red", 8), ("grey", 12)])
    return folder


@pytest.fixture
def locator(colours, monkeypatch):
    monkeypatch.setitem(CALIBRATIONS, colours.identity, next(iter(CALIBRATIONS.values())))
    return Locator()


def spans(moments):
    return [(round(each.start), round(each.end)) for each in moments]


def printed(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_choice_lists_both_even_where_they_touch(locator, folder):
    found = locator.locate(folder / "a.mp4", "blue or green", all=True)
    assert (spans(found), [each.steps[0].text for each in found]) == ([(50, 58), (58, 66)], ["blue", "green"])


@pytest.mark.parametrize(("unwanted", "start"), [("blue", 58), ("green", 50)])
def test_what_is_ruled_out_does_not_come(locator, folder, unwanted, start):
    video = folder / "a.mp4"
    assert spans(locator.locate(video, "blue or green", not_=unwanted, all=True)) == [(start, start + 8)]
    assert spans(locator.locate(video, f"blue or green, but no {unwanted}", all=True)) == [(start, start + 8)]


def test_what_cannot_be_checked_is_named_and_lowers_the_confidence(locator, folder):
    [plain] = locator.locate(folder, "blue", top=1)
    with collecting() as notices:
        [moved] = locator.locate(folder, "blue, camera pans left", top=1)
    assert (moved.span, moved.confidence < 0.8 * plain.confidence) == (plain.span, True)
    assert "'camera pans left' cannot be checked" in notices[0].text


def test_explain_shows_them(cli, locator, folder, tmp_path):
    sentence, video = "blue or green, no red, in slow motion", folder / "a.mp4"
    lines = ["A rules out: red, cyan", "A is any of: blue | green", "Cannot be checked: in slow motion"]
    assert remarks(locator.answer(locator.footage(video), sentence, not_="cyan").query) == lines
    options = "--unlike", f"{video}@52", "--min-length", 3, "--shots", "-o", tmp_path / "why.png"
    assert cli("explain", video, sentence, *options).exit_code == 0


@pytest.mark.parametrize("top", [1, 2, 5])
def test_lengths_apply_before_top(locator, folder, top):
    assert spans(locator.locate(folder, "red", min_length=13, top=top))[0] == (25, 40)
    short = locator.locate(folder, "red, at most 6 seconds long", top=top)
    assert (spans(short)[0], max(each.span.length for each in short) <= 6) == ((10, 15), True)
    assert short == locator.locate(folder, "red, at most 6 seconds long", top=50)[:top]


def test_shots_are_whole_and_cut_to_the_frame(colours, folder):
    found = Locator(effort="fast").locate(folder / "a.mp4", "red", shots=True, top=20)
    assert {each.span for each in found[:2]} == {Span(10.0, 15.4), Span(25.4, 39.6)}
    assert len({each.span for each in found}) == len(found)


def test_an_excluded_file_is_neither_indexed_nor_an_error(cli, colours, tmp_path):
    write_colour_video(tmp_path / "a.mp4", [("red", 4)])
    (tmp_path / "bad.mp4").write_text("no video")
    result = cli("locate", tmp_path, "red", "--exclude", "a.*", "--exclude", "bad*")
    assert (result.exit_code, colours.frames_encoded, "leaves no video" in result.stderr) == (1, 0, True)


@pytest.mark.parametrize(
    ("pattern", "matches"),
    {"*.mov": True, "old": True, "old/*": True, "*ld/": True, "*ld*": False, "a [1].mov": True, "./old": True}.items(),
)
def test_patterns(pattern, matches):
    assert is_excluded(Path("old/a [1].mov"), [anchored(pattern)]) == matches


def test_a_part_of_a_picture_is_the_example(tmp_path):
    Image.fromarray(np.array([[COLOURS["red"], COLOURS["blue"]]] * 2, np.uint8)).save(path := tmp_path / "x@2x.png")
    assert Example.read(f"{path}#0.5,0,0.5,1").picture().fitted(Fit(1, 1)).tolist() == [[list(COLOURS["blue"])]]


def test_every_field_has_an_outside_name():
    assert {field for field, _ in OPTIONS.values()} == {*Request.__dataclass_fields__} - {"sentence", "clock_words"}
    given = {"not": "a\nb", "min-length": "1:00", "all": "TRUE", "top": "3", "to": None, "colour": 1}
    assert read_options(given, Example.picture) == {"not_": ["a", "b"], "min_length": 60, "all": True, "top": 3}


@pytest.mark.parametrize(
    "given",
    [
        *({"all": "perhaps"}, {"top": 1.5}, {"not": [3]}, {"like": [3]}, {"like": "a.mp4@1:99"}, {"exclude": [""]}),
        *({"min_length": 9, "max_length": 3}, {"min_length": -1}, {"max_length": 0}, {"unlike": "a.png#0,0,2,1"}),
    ],
)
def test_bad_options_are_refused(given):
    with pytest.raises(InputError):
        Request("red", **read_options(given, Example.picture))


def test_lists_and_tables_take_the_options(cli, locator, folder, tmp_path):
    options = "--all", "--exclude", "b.mp4", "--unlike", f"{folder}/a.mp4@12", "--like", f"{folder}/a.mp4@30"
    expected = printed(cli("locate", folder, "red", *options))
    assert [round(each["start"]) for each in expected] == [25]
    asked = {"query": "red", "all": True, "exclude": ["b.mp4"], "unlike": options[4], "like": [options[6]]}
    (tmp_path / "q.jsonl").write_text(json.dumps(asked))
    (tmp_path / "q.csv").write_text(f"Query,All,Exclude,Unlike,Like\nred,yes,b.mp4,{options[4]},{options[6]}\n")
    for name in "q.jsonl", "q.csv":
        assert printed(cli("locate", folder, "--queries", tmp_path / name)) == expected


def test_an_example_needs_no_words(cli, colours, folder):
    [first] = printed(cli("locate", folder, "--like", f"{folder}/a.mp4@52", "--top", 1))
    assert (Span(first["start"], first["end"]).iou(Span(50, 58)) > 0.7, first["confidence"]) == (True, None)
    late = cli("locate", folder, "red", "--like", f"{folder}/a.mp4@9:00")
    assert (late.exit_code, "the video ends at 1:05.6" in late.stderr) == (2, True)


def test_other_methods_refuse_to_be_steered(colours, folder):
    with pytest.raises(InputError, match="takes neither"):
        Locator(method="window").locate(folder, "red", not_="blue")


def test_the_ceilings_hold_in_a_library(locator, tmp_path, monkeypatch):
    names = list(COLOURS)
    for number in range(20):
        write_colour_video(tmp_path / f"{number}.mp4", [("grey", 4 + number), (names[number % 6], 4)], rate=1)
    asked = {"query": "red or blue, no green", "like": f"{tmp_path}/3.mp4@9", "top": 8}
    bounded = locator.locate(tmp_path, **asked)
    monkeypatch.setattr("zsvmr.search.SHORTLIST", 100)
    assert bounded == locator.locate(tmp_path, **asked)


def test_the_real_model_is_steered(real_encoder, sample_video):
    from skimage import data

    locator = Locator(model=real_encoder, effort="fast")
    cat, rocket = (locator.locate(sample_video, text, top=1)[0] for text in ("a cat", "a rocket"))

    def seen(query, **options):
        found = locator.locate(sample_video, query, all=True, **options)
        return [each.query for each in (cat, rocket) if any(each.span.iou(other.span) > 0.5 for other in found)]

    assert seen("a cat or a rocket") == ["a cat", "a rocket"]
    assert seen("a cat or a rocket", unlike=cat) == seen("a cat or a rocket, but no cat") == ["a rocket"]
    assert seen(None, like=Picture("cat", data.chelsea())) == ["a cat"]
