"""Searching captions, with the real sentence model and parser."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from tests.fakes import ColourEncoder
from tests.speech.spoken import write_srt, write_video
from zsvmr import Locator
from zsvmr.errors import InputError
from zsvmr.explain import explain
from zsvmr.methods import Adaptive
from zsvmr.methods.base import Candidate, chance
from zsvmr.methods.confidence import CALIBRATIONS
from zsvmr.methods.fusion import Heard, fuse
from zsvmr.moments import Span

LECTURE = [
    (1, 5, "Plants make their own food from sunlight."),
    (5, 10, "The leaves take in carbon dioxide and give off oxygen."),
    (10, 15, "Chlorophyll captures the energy of the light."),
    (15, 20, "That energy is stored as sugar in the plant."),
    (20, 22, "Are there any questions?"),
    (40, 45, "The central bank raised interest rates again."),
    (45, 50, "Loans cost more, and so prices rise more slowly."),
    (50, 55, "First we save, and then we spend after the harvest."),
    (55, 59, "People keep talking about the price of bread these days."),
]
SCENES = [("blue", 8), ("grey", 16), ("blue", 8), ("grey", 20), ("blue", 8)]


@pytest.fixture
def lecture(tmp_path):
    write_srt(tmp_path / "lecture.srt", *LECTURE)
    return write_video(tmp_path / "lecture.mkv", SCENES)


@pytest.fixture
def calibrated(monkeypatch, locator):
    monkeypatch.setitem(CALIBRATIONS, "colours", next(iter(CALIBRATIONS.values())))
    return locator


def best(locator, paths, query, **options):
    return locator.locate(paths, query, top=1, **options)[0]


@pytest.mark.parametrize(
    ("query", "span"),
    [
        ("take in carbon dioxide and give off", (5, 10)),
        ('she says "any questions"', (20, 22)),
        ("“and then we spend after”", (50, 55)),
        ("first we save, and then we spend after the harvest", (50, 55)),
        ("people keep talking about the price of bread these days", (55, 59)),
        ("how plants get energy from the sun", (1, 22)),
        ("she explains monetary policy", (40, 59)),
        ("die Zentralbank erhöht die Zinsen", (40, 59)),
        ("央行提高利率", (40, 59)),
    ],
)
def test_a_quote_gets_its_sentence_and_a_topic_its_passage(lecture, locator, query, span):
    moment = best(locator, lecture, query)
    assert moment.source == "speech" and moment.span.iou(Span(*span)) > 0.75
    assert moment.said == " ".join(text for start, _, text in LECTURE if moment.start <= start < moment.end)


def test_time_words_work_across_speech_and_picture(lecture, locator):
    for word, span in ("after", Span(24, 32)), ("before", Span(0, 8)):
        moment = best(locator, lecture, f'the blue slide {word} she says "any questions"')
        assert (moment.source, moment.said) == ("both", "Are there any questions?") and moment.span.iou(span) > 0.6


def test_the_sentence_leans_and_the_option_overrides(lecture, locator):
    write_srt(lecture.with_suffix(".srt"), (35, 38, "The sky is blue today."))
    assert best(locator, lecture, "a shot of the blue sky").source == "picture"
    assert best(locator, lecture, "he talks about the blue sky").source == "speech"
    assert best(locator, lecture, "a shot of the blue sky", in_="speech").source == "speech"
    assert {each.source for each in locator.locate(lecture, '"the sky is blue"', in_="picture")} == {"picture"}
    with pytest.raises(InputError, match="does not search speech"):
        locator.using("window").locate(lecture, "blue", in_="speech")
    with pytest.raises(InputError, match="in must be one of"):
        locator.locate(lecture, "blue", in_="sound")


def test_unrelated_speech_changes_no_picture(lecture, locator):
    query = "a man holds a blue umbrella"
    assert locator.locate(lecture, query, top=3) == locator.locate(lecture, query, top=3, in_="picture")


def test_confidence_tells_what_is_said_from_what_is_not(lecture, calibrated):
    assert best(calibrated, lecture, "why interest rates went up", in_="speech").confidence > 0.5
    for absent in "the rules of chess", '"any objections"', '"interested"':
        assert not calibrated.locate(lecture, absent, in_="speech", min_confidence=0.5)
    assert [round(each.start) for each in calibrated.locate(lecture, 'every time she says "energy"')] == [10, 15]


def test_a_time_range_holds(lecture, locator):
    moments = locator.locate(lecture, "how plants get energy", in_="speech", start=12, end=47)
    assert moments and all(12 <= each.start < each.end <= 47 for each in moments)


def test_a_library_is_searched_exactly_without_visiting_every_video(tmp_path, calibrated, monkeypatch):
    for number, cue in enumerate(LECTURE):
        write_srt(tmp_path / f"{number}.srt", (0, 3, cue[2]), (3, 6, LECTURE[number - 4][2]))
        write_video(tmp_path / f"{number}.mkv", [("grey", 6 + number)])
    monkeypatch.setattr("zsvmr.search.SHORTLIST", 1)
    visited, ask = set(), Adaptive.__call__
    monkeypatch.setattr(Adaptive, "__call__", lambda *args: visited.add(args[2].extent) or ask(*args))
    queries = "interest rates", '"any questions"', "she talks about sunlight", "energy is stored as sugar in the plant"
    bounded = []
    for query in queries:
        visited.clear()
        bounded.append(calibrated.locate(tmp_path, query, top=2, in_="speech"))
        assert len(visited) < len(LECTURE) / 2
    monkeypatch.setattr(Adaptive, "ceilings", lambda self, question, library: np.full(len(library), np.inf))
    assert bounded == [calibrated.locate(tmp_path, query, top=2, in_="speech") for query in queries]


def test_speech_is_found_in_a_later_file_of_a_recording(tmp_path, locator):
    for minute, cue in enumerate([LECTURE[0], LECTURE[4]]):
        write_srt(tmp_path / f"20260314_21{minute:02}00.srt", cue)
        video = write_video(tmp_path / f"20260314_21{minute:02}00.mkv", [("grey", 59), (["red", "blue"][minute], 1)])
    assert len(locator.library(tmp_path).recordings) == 1
    moment = best(locator, tmp_path, '"any questions"')
    assert (moment.video, moment.start, moment.clock_start) == (str(video), 20, "2026-03-14T21:01:20.000")
    assert not locator.locate(tmp_path, '"any questions"', until="2026-03-14 21:01:10")[0].said.endswith("?")


def test_a_folder_that_is_gone_still_answers_from_its_captions(tmp_path, locator):
    (folder := tmp_path / "drive").mkdir()
    write_srt(folder / "a.srt", *LECTURE[:2])
    write_video(folder / "a.mkv", [("grey", 12)])
    expected = best(locator, folder, "oxygen", in_="speech")
    folder.rename(tmp_path / "elsewhere")
    assert best(Locator(model=ColourEncoder()), folder, "oxygen", in_="speech") == expected


def test_words_stay_text_wherever_they_are_written(tmp_path, cli, colours, locator, monkeypatch):
    video, words = write_video(tmp_path / "a.mkv", [("red", 5)]), "=SUM(1) <b>bold</b> --> $x_$ \x1b[31m end"
    escaped = words.replace("<", "&lt;").replace(">", "&gt;")
    (tmp_path / "a.vtt").write_text(f"WEBVTT\n\n00:01.000 --> 00:04.000\n{escaped}\n")
    printed = cli("locate", video, "bold", "--in", "speech").stdout
    assert json.loads(printed)["said"] == words
    assert "&lt;b&gt;bold&lt;/b&gt; --&gt;" in cli("transcript", video).stdout
    (tmp_path / "found.jsonl").write_text(printed)
    for kind in "html", "csv":
        assert cli("export", tmp_path / "found.jsonl", "--to", kind, "-o", tmp_path / f"out.{kind}").exit_code == 0
    assert "&lt;b&gt;bold" in (tmp_path / "out.html").read_text("utf-8")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as table:
        assert next(csv.DictReader(table))["said"].startswith("'=SUM(1)")
    assert explain(locator, video, '"bold"', tmp_path / "why.svg").candidates[0].said == words
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda self: True)
    table = cli("locate", video, "bold", "--in", "speech").stdout
    assert "<b>bold</b>" in table and "\x1b[31m" not in table


def test_fusion_marks_agreement_and_leaves_a_subject_to_speech():
    seen = [Candidate(Span(0, 10), 3.0, chance(3)), Candidate(Span(2, 4), 2.0, chance(2))]
    heard = Heard(Span(5, 12), 1.0, chance(1), source="speech", said="words")
    assert fuse([seen, [heard]]) == [replace(seen[0], source="both", said="words"), seen[1]]
    first, second = fuse([seen, [replace(heard, visible=0.1)]])
    assert (first.span, first.source) == (heard.span, "speech")
    assert second.confidence == pytest.approx(0.1 * seen[1].confidence)


def test_each_line_of_a_query_list_says_where_to_look(lecture, cli, colours, tmp_path):
    lines = (json.dumps({"query": "blue light", "in": where}) + "\n" for where in ("picture", "speech"))
    (tmp_path / "list.jsonl").write_text("".join(lines))
    printed = cli("locate", lecture, "--queries", tmp_path / "list.jsonl", "--top", 1).stdout
    assert [json.loads(line)["source"] for line in printed.splitlines()] == ["picture", "speech"]
