from contextlib import closing

import pytest

from tests.video.composed import combine, splice
from tests.video.numbered import FIT, HEIGHT, MPEG, RATE, WIDTH, number_in, write
from zsvmr.errors import VideoError
from zsvmr.moments import Span
from zsvmr.video import open_video
from zsvmr.video.damage import Damage
from zsvmr.video.surveyed import open_track


def numbers(path, times, track=None):
    with open_video(path, track=track) as reader:
        return [frame and number_in(frame.pixels) for frame in reader.at(times, fit=FIT)], reader.info


@pytest.fixture
def make(tmp_path):
    return lambda name, **options: write(tmp_path / f"{name}.mp4", **{"sound": None, "seconds": 3} | options)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize("stills", [1, 3])
def test_the_stills_of_a_motion_photo_are_not_the_video(tmp_path, make, suffix, stills):
    still = make("still", seconds=stills / RATE, size=(2 * WIDTH, 2 * HEIGHT), first=999)
    found, info = numbers(combine(tmp_path / f"photo.{suffix}", still, make("video"), default=(0, 1)), [2])
    assert (found, info.tracks, info.comes_first) == ([50], 1, False)


def test_a_track_of_thumbnails_is_not_the_video(tmp_path, make):
    thumbnails = make("thumbnails", rate=1, seconds=12, size=(48, 24), first=999)
    found, info = numbers(combine(tmp_path / "both.mp4", thumbnails, make("video", seconds=12)), [2])
    assert (found, info.tracks) == ([50], 1)


@pytest.mark.parametrize("name", ["two.mp4", "two.mkv", "two.ts"])
def test_each_moving_picture_can_be_opened(tmp_path, make, name):
    path = combine(tmp_path / name, make("front"), make("rear", first=1000), default=(1,))
    assert [numbers(path, [0, 2], track)[0] for track in (0, 1)] == [[0, 50], [1000, 1050]]
    _, info = numbers(path, [])
    assert (info.track, info.tracks) == (0 if name == "two.ts" else 1, 2)
    with pytest.raises(VideoError, match="no track 2"):
        open_video(path, track=2)


def test_a_few_slides_beside_a_talk_are_a_moving_picture(tmp_path, make):
    slides = make("slides", rate="1/4", seconds=12, size=(2 * WIDTH, 2 * HEIGHT))
    assert numbers(combine(tmp_path / "talk.mp4", make("talk", seconds=12), slides), [])[1].tracks == 2


def ids(pid, **more):
    return {"mpegts_start_pid": str(pid), **{name: str(value) for name, value in more.items()}}


CHANGES = {
    "new version": [ids(256), ids(512, tables_version=1), ids(768, tables_version=2)],
    "and back": [ids(256), ids(512), ids(256)],
    "new service": [ids(256 * n, mpegts_service_id=n, mpegts_pmt_start_pid=4096 + n) for n in (1, 2, 3)],
    "sound takes the picture's id": [ids(257), ids(256), ids(255)],
    "padded": [ids(256 * n, muxrate=2_000_000) for n in (1, 2, 3)],
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_broadcast_is_read_through_its_changes_of_id(tmp_path, change):
    path = splice(tmp_path / "broadcast.ts", *CHANGES[change])
    with open_video(path) as reader:
        frames = list(reader.scan(Span(0, 60), gap=0.4, fit=FIT))
        assert [number_in(frame.pixels) for frame in frames] == list(range(5, 150, 10))
        assert [number_in(next(reader.at([time], fit=FIT)).pixels) for time in (5, 1, 3)] == [125, 25, 75]
        assert (reader.info.duration, reader.info.tracks, reader.unreadable) == (pytest.approx(6), 1, ())
    with closing(open_track(path, Damage())) as track:
        heard = [time for time, _ in track.sound(track.container.streams.audio[0].index, 0, 6)]
    assert {int(time) for time in heard} == set(range(6))


def test_a_stretch_in_another_codec_is_named(tmp_path):
    head = write(tmp_path / "a.ts", seconds=2, start=1, codec="mpeg2video", options=MPEG).read_bytes()
    tail = write(tmp_path / "b.ts", seconds=2, start=3, muxing=ids(512)).read_bytes()
    (tmp_path / "both.ts").write_bytes(head + tail)
    with open_video(tmp_path / "both.ts") as reader:
        assert number_in(next(reader.scan(Span(0, 60), gap=0.4, fit=FIT)).pixels) == 5
        list(reader.scan(Span(0, 60), gap=0.4, fit=FIT))
        [lost] = reader.unreadable
    assert (lost.start, lost.end) == pytest.approx((2, 4), abs=0.2)


@pytest.mark.parametrize("muxing", [{}, {"muxrate": "2000000"}])
@pytest.mark.parametrize("jump", [3, 30])
def test_a_forward_jump_at_a_splice_is_not_damage(tmp_path, jump, muxing):
    with open_video(splice(tmp_path / "jump.ts", muxing, muxing, jump=jump)) as reader:
        seen = {number_in(frame.pixels) for frame in reader.scan(Span(0, 60), gap=0.4, fit=FIT)}
        assert reader.unreadable == () and min(seen) < 10 and max(seen) >= 90


@pytest.mark.parametrize("name", ["pause.ts", "pause.mpg"])
def test_a_forward_jump_within_a_recording_is_not_damage(tmp_path, name):
    coding = {"codec": "mpeg2video", "options": MPEG} if name == "pause.mpg" else {}
    path = write(tmp_path / name, seconds=20, sound=None, keep=lambda number: not 40 < number < 450, **coding)
    with open_video(path) as reader:
        frames = list(reader.scan(Span(0, 60), gap=1, fit=FIT))
        assert reader.unreadable == () and number_in(frames[-1].pixels) == 487
