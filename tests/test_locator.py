"""The real model and parser on the sample video, and libraries with the colour encoder."""

import pytest
from skimage import data

import zsvmr
from tests.fakes import COLOURS, ColourEncoder, write_colour_video
from zsvmr import Locator, Picture, Span
from zsvmr.errors import VideoError

COFFEE, ROCKET, CATS = Span(12, 19), Span(19, 25), (Span(6, 12), Span(25, 30))


@pytest.fixture(scope="module")
def real(real_encoder, tmp_path_factory):
    return Locator(model=real_encoder, store=tmp_path_factory.mktemp("store"))


@pytest.mark.parametrize("method", ["adaptive", "paper"])
@pytest.mark.parametrize(("query", "span"), [("a cup of coffee", COFFEE), ("a rocket stands on a launch pad", ROCKET)])
def test_the_right_moment(real, sample_video, method, query, span):
    assert real.using(method).locate(sample_video, query)[0].span.iou(span) > 0.8


def test_an_event_that_happens_twice_gives_two_confident_moments(real, sample_video):
    found = sorted(moment.span for moment in real.locate(sample_video, "a tabby cat", min_confidence=0.5))
    assert [span.iou(cat) > 0.6 for span, cat in zip(found, CATS, strict=True)] == [True, True]


@pytest.mark.parametrize(
    ("query", "span"),
    [
        ("a cat after the rocket", CATS[1]),
        ("the first time we see a cat", CATS[0]),
        ("coffee, then a rocket", Span(12, 25)),
    ],
)
def test_time_in_the_sentence(real, sample_video, query, span):
    assert real.locate(sample_video, query)[0].span.iou(span) > 0.8


def test_an_absent_event_exits_1(real, sample_video, cli, monkeypatch):
    monkeypatch.setenv("ZSVMR_CACHE", str(real.indexer.files.catalogue.folder))
    result = cli("locate", sample_video, "footballers celebrate a goal", "--min-confidence", 0.5)
    assert (result.exit_code, result.stdout) == (1, "")


def test_a_picture_finds_its_scene(real, sample_video):
    assert real.locate(sample_video, Picture("rocket", data.rocket()))[0].span.iou(ROCKET) > 0.8


def test_one_call_gives_the_cached_answer(real, sample_video):
    store = real.indexer.files.catalogue.folder
    assert zsvmr.locate(sample_video, "an astronaut", store=store) == real.locate(sample_video, "an astronaut")


def test_a_timeline_gives_times_and_vectors(real, sample_video):
    timeline = real.timeline(sample_video)
    assert (timeline.times.tolist(), timeline.vectors.shape) == (list(range(1, 30, 2)), (15, 768))


def test_a_library_larger_than_the_shortlist(tmp_path):
    for number in range(40):
        colour = "red" if number in (7, 33) else list(COLOURS)[1 + number % 5]
        write_colour_video(tmp_path / f"{number}.mp4", [("grey", 4 + number), (colour, 6), ("grey", 8)], rate=1)
    locator = Locator(model=ColourEncoder())
    found = locator.locate(tmp_path, "red", top=2)
    assert {moment.video: moment.start for moment in found} == {
        str(tmp_path / f"{n}.mp4"): pytest.approx(4 + n, abs=1) for n in (7, 33)
    }
    assert locator.locate(tmp_path, "red", start=30)[0].video == str(tmp_path / "33.mp4")


def test_a_bad_file_raises_unless_it_is_handed_over(tmp_path):
    write_colour_video(tmp_path / "good.mp4", [("red", 4)])
    (tmp_path / "bad.mp4").write_text("no video")
    locator, errors = Locator(model=ColourEncoder()), []
    with pytest.raises(VideoError, match=r"bad\.mp4"):
        locator.locate(tmp_path, "red")
    assert len(locator.locate(tmp_path, "red", top=1, on_error=errors.append)) == len(errors) == 1
