import shutil

import pytest

from tests.cameras import calibrate, lines, on_the_clock, record, room, write_frames
from zsvmr import Locator, Request
from zsvmr.cli.results import print_table
from zsvmr.moment_json import moment_from_json

VISITS = [(16, 26), (56, 66), (104, 112)]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    record(folder / "door", range(8), VISITS)
    write_frames(folder / "whole.mp4", room(0, 160, VISITS))
    return folder


@pytest.fixture
def door(made, tmp_path, colours, monkeypatch):
    calibrate(monkeypatch)
    return shutil.copytree(made / "door", tmp_path / "door")


def spans(moments):
    return [pytest.approx(on_the_clock(moment), abs=2) for moment in moments]


@pytest.mark.parametrize("query", ["red", "the last time it is red", "the second time it is red"])
def test_a_folder_answers_as_the_whole_file_does(made, door, query):
    [whole], [moment] = (Locator().locate(path, query, top=1) for path in (made / "whole.mp4", door))
    assert on_the_clock(moment) == pytest.approx((whole.start, whole.end), abs=0.01)
    assert moment.confidence == whole.confidence
    assert whole.clock_start is None


def test_a_moment_across_files_and_midnight_is_one(door):
    first, second, third = sorted(Locator().locate(door, "red", top=3), key=on_the_clock)
    assert spans([first, second, third]) == VISITS
    assert [(part.video[-10:], round(part.start / 5)) for part in second.parts] == [
        ("235940.mp4", 3),
        ("000000.mp4", 0),
    ]
    assert (second.video, second.start, second.end) == (second.parts[0].video, second.parts[0].start, 20)
    assert (second.clock_start[:10], second.clock_end[:10]) == ("2026-03-14", "2026-03-15")
    assert moment_from_json(second.to_json()) == second
    assert "parts" not in third.to_json()


def test_the_table_shows_the_clock_and_every_file(door, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "250")
    locator = Locator()
    print_table("red", locator.run(locator.library(door), Request("red", top=3)), many_videos=True)
    shown = capsys.readouterr().out
    assert "2026-03-14 23:59:5" in shown and "–2026-03-15 00:00:0" in shown and "20260315_000000.mp4" in shown


def test_a_gap_is_reported_and_parts_a_moment(door, cli):
    shutil.rmtree(door)
    record(door, [0, 1, 3, 4], [(34, 66)])
    result = cli("locate", door, "--motion", "--all")
    assert spans(lines(result)) == [(34, 40), (60, 66)]
    assert "no footage from 2026-03-14 23:59:40 to 2026-03-15 00:00:00" in result.stderr
    found = sorted(Locator().locate(door, "red", top=2), key=on_the_clock)
    assert spans(found) == [(34, 40), (60, 66)]


def test_a_copy_of_the_folder_counts_once_but_equal_files_keep_their_places(door):
    shutil.copytree(door, door.with_name("backup"))
    [recording] = Locator().library(door.parent).recordings
    assert len(recording.links) == 8 > len({link.file.fingerprint for link in recording.links})


@pytest.mark.parametrize(
    "asked",
    [
        ("red", "--since", "2026-03-14 23:59:50", "--until", "00:00:15"),
        ("red", "--since", "23:59:50", "--until", "00:00:15"),
        ("red between 23:59:50 and 00:00:15 on 14 March 2026",),
    ],
)
def test_a_clock_range_is_shown_and_only_it_is_indexed(door, cli, colours, asked):
    result = cli("locate", door, *asked, "--effort", "fast", "--exact")
    assert spans(lines(result))[0] == VISITS[1]
    assert all(50 <= start < end <= 75 for start, end in map(on_the_clock, lines(result)))
    assert "searching from 2026-03-14 23:59:50 to 2026-03-15 00:00:15" in result.stderr
    assert colours.frames_encoded <= 20


@pytest.mark.parametrize("asked", [("--since", "2026-04-01"), ("--from", "22:00:00", "--to", "23:00:00")])
def test_a_range_outside_the_footage_says_what_there_is(door, cli, colours, asked):
    result = cli("locate", door, "red", *asked)
    assert (result.exit_code, result.stdout, colours.frames_encoded) == (1, "", 0)
    assert "runs from 2026-03-14 23:59:00 to 2026-03-15 00:01:40" in result.stderr


def test_a_file_with_no_clock_is_named_when_a_range_leaves_it_out(made, door, cli):
    result = cli("locate", door, made / "whole.mp4", "red", "--since", "2026-03-14")
    assert "whole.mp4: not searched" in result.stderr and "whole" not in result.stdout


@pytest.mark.parametrize("metadata", [{}, {"creation_time": "2020-01-01T12:00:00Z"}])
def test_words_of_the_clock_are_plain_words_in_an_ordinary_video(tmp_path, colours, cli, metadata):
    result = cli("locate", write_frames(tmp_path / "a.mp4", room(0, 40, VISITS), metadata=metadata), "red tonight")
    assert lines(result)[0]["steps"][0]["text"] == "red tonight" and "as it stands" in result.stderr


def test_metadata_gives_the_clock_where_the_name_does_not(tmp_path, colours):
    video = write_frames(tmp_path / "a.mp4", room(0, 30, VISITS), metadata={"creation_time": "2026-03-14T21:50:00Z"})
    [moment] = Locator().locate(video, motion=True)
    assert moment.clock_start.startswith("2026-03-14T21:50:15") and moment.clock_start.endswith("+00:00")


def test_query_objects_take_the_options(door, cli):
    asked = '{"query": "red", "since": "2026-03-15 00:00:30"}\n{"motion": true, "until": "2026-03-14 23:59:40"}\n'
    (file := door.with_name("asked.jsonl")).write_text(asked)
    result = cli("locate", door, "--queries", file, "--top", 1)
    assert spans(lines(result)) == [VISITS[2], VISITS[0]]


def test_a_range_of_one_file_encodes_little_and_nothing_twice(made, colours):
    locator = Locator(effort="fast", exact=True)
    [before] = locator.locate(made / "whole.mp4", "red", start=100, end=116, top=1)
    assert colours.frames_encoded <= 12
    locator.index(made / "whole.mp4")
    assert colours.frames_encoded == 80
    assert locator.locate(made / "whole.mp4", "red", start=100, end=116, top=1) == [before]
