import re
from fractions import Fraction
from xml.etree import ElementTree

import av
import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.video.numbered import write
from zsvmr.errors import InputError
from zsvmr.export import export
from zsvmr.export.timecode import STANDARD_RATES, TimecodeRate, standard_rate, tidy_rate
from zsvmr.moments import Moment, Step

FILM, NTSC, DOUBLE_NTSC = (Fraction(1000 * base, 1001) for base in (24, 30, 60))
NASTY = 'a <b> & "c"\n002  AX V C 00:00:00:00\x00\ud800 犬'
TAKES = {
    # The source's first label; the moment 1.01 s to 2.49 s as labels, and as frames from the start of the file.
    FILM: ("10:00:59:00", "10:01:00:00", "10:01:01:12", 24, 60),
    Fraction(25): ("09:59:58:20", "09:59:59:20", "10:00:01:08", 25, 63),
    NTSC: ("01:00:58;29", "01:00:59;29", "01:01:01;16", 30, 75),
    DOUBLE_NTSC: ("02:08:59;00", "02:09:00;04", "02:09:01;34", 60, 150),
}
TIMECODE = r"\d\d:[0-5]\d:[0-5]\d[:;]\d\d"


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    return {
        rate: write(folder / f"take #{round(rate)} & é.mov", rate=rate, seconds=3, tags={"timecode": labels[0]})
        for rate, labels in TAKES.items()
    }


def moments_in(path):
    steps = (Step("first", 1.01, 1.5), Step(NASTY, 2, 9))
    return [Moment(str(path), NASTY, 1, 1.01, 2.49, 0.2, 0.9, steps), Moment(str(path), NASTY, 2, 0, 0.5, 0.1)]


def first_frame(path):
    """The frame count that FFmpeg itself wrote into the timecode track."""
    with av.open(str(path)) as container:
        return int.from_bytes(bytes(next(container.demux(data=0))))


def seconds(element, name):
    assert re.fullmatch(r"\d+(/\d+)?s", element.get(name))
    return Fraction(element.get(name)[:-1])


@pytest.mark.parametrize("rate", TAKES, ids=str)
@pytest.mark.parametrize("to", ["otio", "edl", "xml"])
def test_opentimelineio_reads_back_the_right_frames(tmp_path, takes, to, rate):
    (path,) = export(moments_in(takes[rate]), to, tmp_path)
    timeline = otio.adapters.read_from_file(str(path), **({"rate": float(rate)} if to == "edl" else {}))
    (picture,), (sound,) = timeline.video_tracks(), timeline.audio_tracks()
    assert [clip.source_range for clip in picture] == [clip.source_range for clip in sound]
    start, _, _, first, stop = (first_frame(takes[rate]), *TAKES[rate][1:])
    frames = [(clip.source_range.start_time.value - start, clip.duration().value) for clip in picture]
    assert frames[0] == (first, stop - first) and frames[1][0] == 0 and len(frames) == 2
    assert picture[0].source_range.start_time.rate == pytest.approx(float(rate))
    assert picture[0].name == takes[rate].name
    url = takes[rate].as_uri().replace("file://", "file://localhost")
    assert picture[0].media_reference.target_url == (url if to == "xml" else str(takes[rate]))


@pytest.mark.parametrize("rate", TAKES, ids=str)
def test_an_edl_keeps_to_the_cmx_3600_layout(tmp_path, takes, rate):
    (path,) = export(moments_in(takes[rate]), "edl", tmp_path)
    title, mode, *lines = path.read_text("utf-8").splitlines()
    label, source_in, source_out, *_ = TAKES[rate]
    assert title.startswith("TITLE: ") and mode == ("FCM: DROP FRAME" if ";" in label else "FCM: NON-DROP FRAME")
    events = [line for line in lines if line and not line.startswith("* ")]
    assert all(re.fullmatch(rf"\d{{3}}  TAKE\d\dE  B {{5}}C {{7}}( {TIMECODE}){{4}}", line) for line in events)
    one, two = (line.split()[4:] for line in events)
    assert one[:2] == [source_in, source_out] and two[0] == label
    assert one[2].replace(";", ":") == "01:00:00:00" and two[2] == one[3]


@pytest.mark.parametrize("rate", TAKES, ids=str)
def test_fcpxml_has_exact_times_on_frame_borders(tmp_path, takes, rate):
    (path,) = export(moments_in(takes[rate]), "fcpxml", tmp_path)
    root = ElementTree.parse(path).getroot()
    (format, asset), sequence = root.find("resources"), root.find("library/event/project/sequence")
    one, two = sequence.find("spine")
    label, _, _, first, stop = TAKES[rate]
    assert seconds(format, "frameDuration") == 1 / rate and sequence.get("format") == format.get("id")
    assert (asset.get("src"), asset.get("id")) == (takes[rate].as_uri(), one.get("ref"))
    assert seconds(asset, "start") * rate == first_frame(takes[rate]) == seconds(one, "start") * rate - first
    assert seconds(one, "duration") * rate == stop - first
    assert seconds(one, "offset") == seconds(sequence, "tcStart") == seconds(two, "offset") - seconds(one, "duration")
    assert seconds(sequence, "duration") == seconds(one, "duration") + seconds(two, "duration")
    assert one.get("tcFormat") == sequence.get("tcFormat") == ("DF" if ";" in label else "NDF")
    assert [marker.get("value")[:11] for marker in one] == ["first", NASTY[:11]]


def test_opentimelineio_reads_back_fcpxml_at_the_whole_rates_that_it_can(tmp_path, takes):
    (path,) = export(moments_in(takes[25]), "fcpxml", tmp_path)
    clip, _ = otio.adapters.read_from_file(str(path))[0].find_clips()
    assert clip.source_range.start_time.to_timecode() == TAKES[25][1] and clip.duration().value == 38
    assert clip.media_reference.target_url == takes[25].as_uri()


def test_mixed_rates_keep_their_own_timecode_and_speed(tmp_path, takes, caplog):
    silent = write(tmp_path / "silent.mkv", rate=15, seconds=2, sound=None)
    spans = [(takes[25], 0, 3), (takes[DOUBLE_NTSC], 1.01, 2.49), (silent, 1, 2)]
    moments = [Moment(str(path), "", 1, start, end, 0) for path, start, end in spans]
    timeline = otio.adapters.read_from_file(str(export(moments, "otio", tmp_path)[0]))
    assert [round(clip.duration().rate) for clip in timeline.tracks[0]] == [25, 60, 15]
    assert isinstance(timeline.tracks[1][2], otio.schema.Gap)
    clips = list(ElementTree.parse(export(moments, "fcpxml", tmp_path)[0]).iter("asset-clip"))
    assert [seconds(clip, "duration") * 25 for clip in clips] == [75, 37, 25]
    assert [clip.find("conform-rate") is not None for clip in clips] == [False, True, True]
    (edl,) = export(moments, "edl", tmp_path)
    timeline = otio.adapters.read_from_file(str(edl), rate=25)
    starts = [clip.source_range.start_time for clip in timeline.tracks[0]]
    assert [start.to_timecode() for start in starts] == ["09:59:58:20", "02:09:00:01", "00:00:01:00"]
    assert "an EDL has one frame rate" in caplog.text


def test_an_edl_refuses_more_events_than_it_can_number(tmp_path, takes):
    with pytest.raises(InputError, match="999"):
        export(moments_in(takes[25]) * 500, "edl", tmp_path)


@given(rate=st.sampled_from(STANDARD_RATES), drop=st.booleans(), minute=st.integers(0, 1430), frame=st.integers(-9, 9))
def test_timecode_agrees_with_opentimelineio(rate, drop, minute, frame):
    timecode = TimecodeRate(rate, drop and rate in (NTSC, DOUBLE_NTSC))
    number = abs(timecode.number(0, minute, 0, frame))
    label = timecode.label(number)
    assert label == otio.opentime.RationalTime(number, float(rate)).to_timecode(float(rate), timecode.drop)
    assert TimecodeRate.of(rate, label) == (timecode, number)


@pytest.mark.parametrize(
    ("measured", "tidy", "standard"),
    [
        ("2997/100", NTSC, NTSC),
        ("3004/100", 30, 30),
        (15, 15, 30),
        ("25/2", 12.5, 25),
        (120, 120, 60),
        ("19.88", 20, 60),
    ],
)
def test_odd_rates_find_a_standard_one(measured, tidy, standard):
    assert (tidy_rate(Fraction(measured)), standard_rate(tidy_rate(Fraction(measured)))) == (tidy, standard)
