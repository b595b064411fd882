import subprocess
import sys
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from PIL import Image

from tests.video.numbered import FIT, HEIGHT, KINDS, RATE, SECONDS, WIDTH, X264, number_at, number_in, write
from zsvmr.errors import InputError, VideoError
from zsvmr.frames import Fit
from zsvmr.moments import Span
from zsvmr.video import gops, open_video, player, pyav_reader, skim, track

WHOLE = Span(0, 120)


@pytest.fixture
def large(monkeypatch):
    """Treat the small test videos as high definition."""
    monkeypatch.setattr(pyav_reader, "CHEAP_PIXELS", 0)


@pytest.fixture
def decoded(monkeypatch):
    """The timestamps of the packets that reach a decoder."""
    stamps, decode = [], player.decode

    def spy(context, packet):
        stamps.extend([packet.pts] if packet else [])
        return decode(context, packet)

    monkeypatch.setattr(player, "decode", spy)
    monkeypatch.setattr(skim, "decode", spy)
    return stamps


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_file_shows_the_right_picture_at_the_right_time(video, kind):
    with open_video(video(kind)) as reader:
        assert reader.info.duration == pytest.approx(SECONDS, abs=0.05)
        assert (reader.info.width, reader.info.height) == pytest.approx((WIDTH, HEIGHT), abs=1)
        for times in ([6.5, 7.99, 50], np.arange(0, SECONDS, 0.13), [0, 0, 0.01, 1.19, 1.2, 4.01], [2.45]):
            frames = list(reader.at(times, fit=FIT))
            assert [number_in(frame.pixels) for frame in frames] == [number_at(kind, time) for time in times]
            assert [frame.time for frame in frames] == pytest.approx(
                [number_at(kind, time) / RATE for time in times], abs=0.002
            )
        scanned = [number_in(frame.pixels) for frame in reader.scan(WHOLE, gap=2, fit=FIT)]
        assert scanned == [number_at(kind, time) for time in (1, 3, 5, 7)]
        assert reader.unreadable == ()


@pytest.mark.parametrize("kind", ["plain.mp4", "open_gop.mp4", "late_start.ts", "one_keyframe.mp4", "h264.avi"])
@pytest.mark.parametrize("gap", [0.5, 2])
def test_a_span_gives_the_same_frames_to_a_fresh_reader_and_keeps_the_gap(video, large, kind, gap):
    spans = [Span(0, 2.5), Span(2.5, 5), Span(5, 7.5), Span(7.5, 10)]
    times = []
    with open_video(video(kind)) as onward:
        for span in spans:
            with open_video(video(kind)) as fresh:
                for ours, theirs in zip(*(r.scan(span, gap=gap, fit=FIT) for r in (onward, fresh)), strict=True):
                    assert span.start <= ours.time == theirs.time < span.end
                    assert np.array_equal(ours.pixels, theirs.pixels)
                    assert number_in(ours.pixels) == number_at(kind, ours.time)
                    times.append(ours.time)
    assert max(later - earlier for earlier, later in pairwise([0, *times, SECONDS])) <= gap + 1 / RATE


def test_large_frames_are_sampled_at_only_the_keyframes_needed(tmp_path, large, decoded):
    path = write(tmp_path / "camera.mp4", rate=Fraction(30000, 1001), options=X264 | {"bf": "0"}, sound=None)
    with open_video(path) as reader:
        assert [number_in(frame.pixels) for frame in reader.scan(WHOLE, gap=2, fit=FIT)] == [0, 60, 120, 180]
        assert len(decoded) == 4
        exact = reader.scan(WHOLE, gap=2, fit=FIT, exact=True)
        assert [number_in(frame.pixels) for frame in exact] == [30, 89, 149, 209]


@pytest.mark.parametrize("kind", ["plain.mp4", "one_keyframe.mp4"])
def test_nothing_is_decoded_twice_or_past_the_last_frame_wanted(video, decoded, kind):
    with open_video(video(kind)) as reader:
        list(reader.at([0.5, 0.9, 3.7, 3.9], fit=FIT))
    assert len(decoded) == len(set(decoded)) <= {"plain.mp4": 36, "one_keyframe.mp4": 101}[kind]


def test_a_run_too_long_to_hold_is_played_once_across_spans(video, monkeypatch, decoded):
    monkeypatch.setattr(gops, "MAX_PACKETS", 40)
    with open_video(video("one_keyframe.mp4")) as reader:
        frames = [frame for start in range(0, 8, 2) for frame in reader.scan(Span(start, start + 2), gap=2, fit=FIT)]
    assert [number_in(frame.pixels) for frame in frames] == [25, 75, 125, 175]
    assert len(decoded) == len(set(decoded))


def test_a_picture_that_stays_is_repeated_and_is_no_damage(tmp_path):
    with open_video(write(tmp_path / "screen.mkv", keep=lambda number: not 10 < number < 170)) as reader:
        frames = [*reader.scan(Span(0, 4), gap=2, fit=FIT), *reader.scan(Span(4, 8), gap=2, fit=FIT)]
        assert [(frame.time, number_in(frame.pixels)) for frame in frames] == [(0.4, 10), (3, 10), (5, 10), (7, 175)]
        assert reader.unreadable == ()


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("seconds", [0.04, 0.6])
def test_a_very_short_video_gives_a_frame(tmp_path, large, exact, seconds):
    with open_video(write(tmp_path / "short.mp4", seconds=seconds)) as reader:
        assert len(list(reader.scan(WHOLE, gap=2, fit=FIT, exact=exact))) == 1


def test_a_recording_that_states_no_rate_gets_the_one_observed(tmp_path):
    uneven = {number * 40 + number * 7 % 3 for number in range(50)}
    with open_video(
        write(tmp_path / "screen.mkv", rate=1000, seconds=2, keep=uneven.__contains__, sound=None)
    ) as reader:
        assert reader.info.rate == pytest.approx(25, abs=1)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_opening_a_long_file_and_reaching_its_end_reads_little_of_it(tmp_path, monkeypatch, suffix):
    path = write(tmp_path / f"long.{suffix}", rate=5, seconds=300, size=(48, 24), sound=None)
    read, read_packets = [], track.read_packets
    monkeypatch.setattr(track, "read_packets", lambda *args: (read.append(1) or each for each in read_packets(*args)))
    with open_video(path) as reader:
        assert next(reader.at([290], fit=FIT)).time == 290
    assert len(read) < 400


def test_info_has_the_timecode_and_the_sound(tmp_path):
    path = write(tmp_path / "take.mov", rate=Fraction(30000, 1001), seconds=1, tags={"timecode": "01:02:03;04"})
    with open_video(path) as reader:
        info = reader.info
    assert (info.timecode, info.rate, info.codec) == ("01:02:03;04", Fraction(30000, 1001), "h264")
    assert (info.has_audio, info.audio_codec, info.audio_rate, info.audio_channels) == (True, "aac", 48000, 1)


@pytest.mark.parametrize("kind", ["turned_90.mov", "mpeg2.mpg"])
def test_scaling_and_cropping_match_pillow(video, kind):
    with open_video(video(kind)) as reader:
        full, stretched, cropped = (
            next(reader.at([3], fit=fit)).pixels for fit in (FIT, Fit(48, 48), Fit(48, 48, True))
        )
    image = Image.fromarray(full)
    assert np.abs(np.array(image.resize((48, 48)), int) - stretched).mean() < 2
    assert np.abs(np.array(image.resize((96, 48)), int)[:, 24:72] - cropped).mean() < 2


@pytest.mark.parametrize(
    ("size", "matrix", "full", "tagged"),
    [
        ((64, 64), "ITU601", False, False),
        ((1280, 720), "ITU709", False, False),
        ((64, 64), "ITU709", True, True),
        ((1280, 720), "ITU601", False, True),
    ],
)
def test_colours_follow_the_matrix_and_range(tmp_path, size, matrix, full, tagged):
    colour = (30, 200, 60)
    frame = av.VideoFrame.from_ndarray(np.full((*size[::-1], 3), colour, np.uint8), format="rgb24")
    frame = frame.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range="JPEG" if full else "MPEG")
    with av.open(str(tmp_path / "green.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=1, options=X264, width=size[0], height=size[1])
        if tagged:
            stream.codec_context.colorspace, stream.codec_context.color_range = frame.colorspace, frame.color_range
        container.mux(stream.encode(frame) + stream.encode())
    with open_video(tmp_path / "green.mp4") as reader:
        assert next(reader.at([0], fit=Fit(8, 8))).pixels[4, 4].tolist() == pytest.approx(colour, abs=3)


def test_decord_is_right_or_refuses(video):
    pytest.importorskip("decord")
    refused, times = set(), [0, 1.3, 1.31, 4.5, 7.9]
    for kind in KINDS:
        try:
            with open_video(video(kind), "decord") as reader:
                numbers = [number_in(frame.pixels) for frame in reader.at(times, fit=FIT)]
        except VideoError as error:
            assert "use the default decoder" in str(error)
            refused.add(kind)
        else:
            assert numbers == [number_at(kind, time) for time in times], kind
    assert {"late_start.ts", "edit_list.mp4", "latin1_title.avi", "mpeg2.mpg", "open_gop.mp4"} <= refused
    assert not {"plain.mp4", "h264.mkv", "turned_90.mov"} & refused


def test_an_unknown_decoder_is_named(video):
    with pytest.raises(InputError, match=r"'opencv'.*pyav, decord"):
        open_video(video(), "opencv")


def test_importing_the_package_loads_no_decoder():
    subprocess.run([sys.executable, "-c", "import sys, zsvmr.video; sys.exit('av' in sys.modules)"], check=True)
