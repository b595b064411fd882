"""What a timeline needs besides the right frames: sound, reels, colour, markers, and the right picture."""

import csv
import io
import re
import shutil
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import opentimelineio as otio
import pytest
from PIL import Image

from tests.export.test_clips import frames_of, moment
from tests.export.tones import Tone, heard_in, write_tones
from tests.video.numbered import X264, number_in, write
from zsvmr.errors import InputError, VideoError
from zsvmr.export import export, write_clip
from zsvmr.moment_json import moment_from_json
from zsvmr.moments import Moment, Span, Step
from zsvmr.notices import collecting


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A mono pair, a silent file, and stereo beside a mono track."""
    folder = tmp_path_factory.mktemp("mixed")
    tones = {"pair": [Tone(300, layout="FL"), Tone(1000, layout="FR")], "silent": []}
    tones["three"] = [Tone(300, layout="stereo"), Tone(1000)]
    return [moment(write_tones(folder / f"{name}.mov", each), 1, 2) for name, each in tones.items()]


@pytest.fixture(scope="module")
def lenses(tmp_path_factory):
    """Moments in the second and the first picture of one file."""
    path = write_tones(tmp_path_factory.mktemp("lenses") / "dashcam.mp4", [Tone(300, "aac")], firsts=[0, 1000])
    return [Moment(str(path), "a car", 1, 1, 1.4, 0.1, track=track) for track in (1, 0)]


def written(moments, to, folder):
    (path,) = export(moments, to, folder)
    return path


def test_otio_has_a_track_for_each_sound_track(tmp_path, mixed):
    tracks = otio.adapters.read_from_file(str(written(mixed, "otio", tmp_path))).audio_tracks()
    assert [[clip.name for clip in track] for track in tracks] == [["pair.mov", "", "three.mov"]] * 2
    channels = [[clip.metadata["Resolve_OTIO"]["Channels"] for clip in track.find_clips()] for track in tracks]
    assert [[[each["Source Track ID"] for each in clip] for clip in track] for track in channels] == [
        [[0], [0, 1]],
        [[1], [2]],
    ]


def test_fcpxml_declares_every_sound_track(tmp_path, mixed):
    assets = ElementTree.parse(written(mixed, "fcpxml", tmp_path)).iter("asset")
    assert [(each.get("audioSources"), each.get("audioChannels")) for each in assets] == [
        ("2", "2"),
        (None, None),
        ("2", "3"),
    ]


def test_an_edl_takes_a_mono_pair_and_names_what_it_cannot_hold(tmp_path, mixed):
    with collecting() as notices:
        text = written(mixed, "edl", tmp_path).read_text()
    assert re.findall(r"^\d{3} +\w+ +(\S+)", text, re.MULTILINE) == ["AA/V", "V", "AA/V"]
    assert [(notice.path.name, "2 of its 3" in notice.text) for notice in notices] == [("three.mov", True)]


def test_xml_links_every_sound_channel_to_its_picture(tmp_path, mixed):
    path = written(mixed, "xml", tmp_path)
    timeline = otio.adapters.read_from_file(str(path))
    assert [[each.name for each in track] for track in timeline.audio_tracks()] == [["pair.mov", "", "three.mov"]] * 2
    media = ElementTree.parse(path).find("sequence/media")
    channels = [
        [each.text for each in track.iterfind("*/sourcetrack/trackindex")] for track in media.iterfind("audio/track")
    ]
    assert channels == [["1", "1"], ["2"], ["2", "3"]]
    assert [len(clip.findall("link")) for clip in media.iterfind("video/track/clipitem")] == [3, 0, 4]
    for link in media.iter("link"):
        place = (
            f"{link.findtext('mediatype')}/track[{link.findtext('trackindex')}]/clipitem[{link.findtext('clipindex')}]"
        )
        assert media.find(place).get("id") == link.findtext("linkclipref")
    assert [each.text for each in media.iterfind("video//file/media/audio/channelcount")] == ["1", "1", "2", "1"]


def test_xml_has_markers_and_counts_other_rates_at_the_sequences(tmp_path, video):
    fast = write(tmp_path / "fast.mov", rate=50, seconds=2, tags={"timecode": "10:00:00:00"})
    steps = (Step("a <dog>", 1, 1.2), Step("jumps & 犬", 1.6, 9))
    path = written([moment(video(), 2, 6), Moment(str(fast), "", 2, 1, 2, 0, steps=steps)], "xml", tmp_path)
    timeline = otio.adapters.read_from_file(str(path))
    one, two = timeline.video_tracks()[0]
    assert timeline.global_start_time.to_timecode() == "01:00:00:00"
    assert (two.source_range.start_time.to_timecode(), two.duration().to_seconds()) == ("10:00:01:00", 1)
    markers = [(each.name, each.marked_range.start_time.to_seconds()) for each in (*one.markers, *two.markers)]
    assert markers == [("a dog jumps", 2), ("a <dog>", 1), ("jumps & 犬", 1.6)]
    assert [each.text for each in ElementTree.parse(path).iterfind(".//video//clipitem/in")] == ["50", "25"]


def test_each_source_has_a_reel_of_its_own(tmp_path, video):
    names = ["a/IMG_0001.mp4", "b/IMG_0001.mp4", "DJI_20260101_1.mp4", "DJI_20260101_2.mp4", "bl.mp4", "视频.mp4"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(video(), tmp_path / name)
    write_tones(tmp_path / "card.mov", [], seconds=0.2, tags={"timecode": "01:00:00:00", "reel_name": "A001R2EC"})
    moments = [moment(tmp_path / name, 0, 0.2) for name in [*names, "card.mov", "b/../a/IMG_0001.mp4"]]
    timeline = otio.adapters.read_from_file(str(written(moments, "edl", tmp_path)), rate=25)
    reels = [clip.metadata["cmx_3600"]["reel"] for clip in timeline.video_tracks()[0]]
    assert reels == ["IMG_0001", "IMG_00_2", "DJI_2026", "DJI_20_2", "BL_2", "REEL", "A001R2EC", "IMG_0001"]


@pytest.mark.parametrize(
    ("tags", "space"),
    [
        ("bt2020 arib-std-b67 bt2020nc", "9-18-9 (Rec. 2020 HLG)"),
        ("bt2020 smpte2084 bt2020nc", "9-16-9 (Rec. 2020 PQ)"),
        ("bt2020 bt2020-10 bt2020nc", "9-1-9 (Rec. 2020)"),
        ("bt709 bt709 bt709", "1-1-1 (Rec. 709)"),
        ("unknown unknown unknown", None),
    ],
)
def test_fcpxml_names_the_colour_space(tmp_path, tags, space):
    options = X264 | dict(zip(["color_primaries", "color_trc", "colorspace"], tags.split(), strict=True))
    source = write(tmp_path / "take.mp4", seconds=0.2, options=options, sound=None)
    root = ElementTree.parse(written([moment(source, 0, 1)], "fcpxml", tmp_path))
    assert [each.get("colorSpace") for each in root.iter("format")] == [space]
    assert (root.find("library").get("colorProcessing") == "wide-hdr") == ("b67" in tags or "2084" in tags)


@pytest.mark.parametrize("copy", [False, True])
def test_clips_show_the_moments_track(tmp_path, lenses, copy):
    clips = export(lenses, "clips", tmp_path, copy=copy)
    assert [clip.name for clip in clips] == ["01_dashcam_track-1_0m01s_a-car.mp4", "02_dashcam_track-0_0m01s_a-car.mp4"]
    assert [number_in(frames_of(clip)[-1][1]) // 1000 for clip in clips] == [1, 0]
    assert heard_in(clips[0]) == [[[300]]]


def test_reels_previews_and_reports_show_the_moments_track(tmp_path, lenses):
    assert [number_in(pixels) for _, pixels in frames_of(written(lenses, "reel", tmp_path))[::10]] == [1025, 25]
    write_clip(Path(lenses[0].video), Span(1, 2), tmp_path / "preview.mp4", track=1, quick=True)
    assert number_in(frames_of(tmp_path / "preview.mp4")[0][1]) == 1025
    page = written(lenses, "html", tmp_path).read_text()
    pictures = [np.array(Image.open(io.BytesIO(b64decode(each)))) for each in re.findall('base64,(.+?)"', page)]
    assert [number_in(each) for each in pictures[1::3]] == [1030, 30] and "track 1" in page


def test_tables_and_timelines_name_the_moments_track(tmp_path, lenses):
    rows = csv.DictReader(written(lenses, "csv", tmp_path).read_text("utf-8-sig").splitlines())
    assert [row["track"] for row in rows] == ["1", "0"]
    assert [path.stem[-7:] for path in export(lenses, "vtt", tmp_path)] == ["track-1", "track-0"]
    fcpxml, xml = (written(lenses, to, tmp_path) for to in ("fcpxml", "xml"))
    assert [each.get("srcID") for each in ElementTree.parse(fcpxml).iter("video")] == ["2", "1"]
    clips = otio.adapters.read_from_file(str(fcpxml))[0].find_clips()
    assert {(clip.source_range.start_time.value, clip.duration().value) for clip in clips} == {(25, 10)}
    assert [each.text for each in ElementTree.parse(xml).iterfind(".//video//sourcetrack/trackindex")] == ["2", "1"]
    with collecting() as notices:
        assert "* PICTURE: track 1" in written(lenses, "edl", tmp_path).read_text()
        timeline = otio.adapters.read_from_file(str(written(lenses, "otio", tmp_path)))
    assert [clip.metadata["zsvmr"]["track"] for clip in timeline.tracks[0]] == [1, 0]
    assert "cannot choose among a file's pictures" in notices[0].text


def test_a_track_that_is_not_there_is_refused(tmp_path, video):
    with pytest.raises(VideoError, match="no track 1"):
        export([Moment(str(video()), "", 1, 0, 1, 0, track=1)], "clips", tmp_path)


def test_a_track_is_read_back_as_a_whole_number():
    fields = {"video": "a.mp4", "start": 0, "end": 1}
    assert [repr(moment_from_json(fields | {"track": each}).track) for each in (None, 0, 1.0)] == ["None", "0", "1"]
    for wrong in (-1, 0.5, True):
        with pytest.raises(InputError, match='"track" must be'):
            moment_from_json(fields | {"track": wrong})
