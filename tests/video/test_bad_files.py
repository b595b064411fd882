import os
import socket
from contextlib import suppress

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.video.numbered import FIT, RATE, SECONDS, number_in, picture, write
from zsvmr.errors import VideoError
from zsvmr.moments import Span
from zsvmr.video import container, open_video, probe, streams


def refusal(path):
    with pytest.raises(VideoError) as caught:
        open_video(path)
    message = str(caught.value)
    assert message.startswith(f"{path}: ") and "\n" not in message
    return message


@pytest.mark.parametrize("name", ["text.mp4", "notes.txt", "art.nfo", "source.ts", "text.h264"])
def test_text_is_no_video(tmp_path, name):
    (tmp_path / name).write_text("This is not a video.\n" * 500)
    refusal(tmp_path / name)


@pytest.mark.parametrize("format", ["jpeg", "png", "gif", "webp", "bmp", "avif"])
def test_a_still_image_is_no_video(tmp_path, format):
    for name in (f"photo.{format}", "photo.mp4"):
        Image.fromarray(picture(0)).save(tmp_path / name, format)
        refusal(tmp_path / name)


def test_other_things_that_are_no_video(tmp_path, video):
    assert "No such file" in refusal(tmp_path / "missing.mp4")
    assert "not a regular file" in refusal(tmp_path)
    (tmp_path / "empty.mp4").touch()
    assert "empty" in refusal(tmp_path / "empty.mp4")
    whole = video("anamorphic.mp4").read_bytes()
    (tmp_path / "unfinished.mp4").write_bytes(whole[: whole.rindex(b"moov") - 4])
    assert "too damaged" in refusal(tmp_path / "unfinished.mp4")
    with av.open(str(video())) as source, av.open(str(tmp_path / "sound.mp4"), "w") as sound:
        stream = sound.add_stream_from_template(source.streams.audio[0])
        for packet in filter(lambda packet: packet.size, source.demux(audio=0)):
            packet.stream = stream
            sound.mux(packet)
    assert "only sound" in refusal(tmp_path / "sound.mp4")


@pytest.mark.parametrize("name", ["list.m3u8", "list.mp4"])
def test_a_file_never_leads_to_another_or_to_a_url(tmp_path, name):
    write(tmp_path / "real.ts", seconds=1)
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/real.ts"
        for place in ("real.ts", url):
            playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{place}\n#EXT-X-ENDLIST\n"
            for text in (playlist, f"ffconcat version 1.0\nfile {place}\n"):
                (tmp_path / name).write_text(text)
                assert "not a video" in refusal(tmp_path / name)
        with pytest.raises(VideoError):
            open_video(url)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no colon in a name")
def test_a_name_is_never_a_protocol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "concat:2.mp4", seconds=1)
    with open_video("concat:2.mp4") as reader:
        assert reader.info.duration == 1


def test_a_day_is_within_the_limits_and_more_than_a_week_is_not(tmp_path):
    hourly = {"rate": 1, "keep": lambda number: number % 3600 == 0, "sound": None}
    with open_video(write(tmp_path / "day.mkv", seconds=24 * 3600 + 1, **hourly)) as reader:
        assert reader.info.duration == 24 * 3600 + 1
    too_long = write(tmp_path / "long.mkv", seconds=(probe.MAX_HOURS + 2) * 3600, **hourly)
    assert "limit of 168 hours" in refusal(too_long)


def test_frames_past_the_limit_are_refused(video, monkeypatch):
    assert container.MAX_PIXELS >= 8192 * 4320
    monkeypatch.setattr(streams, "MAX_PIXELS", 1000)
    assert "past the limit" in refusal(video())


def scanned(path):
    with open_video(path) as reader:
        frames = list(reader.scan(Span(0, 120), gap=0.25, fit=FIT))
        return frames, reader.unreadable, reader.info.duration


@pytest.mark.parametrize("kind", ["plain.mp4", "h264.mkv", "latin1_title.avi"])
def test_a_cut_file_plays_to_the_cut_and_names_its_lost_tail(tmp_path, video, kind):
    whole = video(kind).read_bytes()
    (tmp_path / kind).write_bytes(whole[: len(whole) * 6 // 10])
    frames, (lost,), duration = scanned(tmp_path / kind)
    assert 4 < duration < 5.5 and len(frames) > 15
    assert (lost.start, lost.end) == pytest.approx((duration, SECONDS), abs=0.2)


@pytest.mark.parametrize("extra", [0, 77])
def test_a_cut_transport_stream_says_that_its_end_is_lost(tmp_path, video, extra):
    with av.open(str(video("late_start.ts"))) as source:
        keyframe = [packet.pos for packet in source.demux(video=0) if packet.is_keyframe][4]
    (tmp_path / "cut.ts").write_bytes(video("late_start.ts").read_bytes()[: keyframe + 2 * 188 + extra])
    _, (lost,), duration = scanned(tmp_path / "cut.ts")
    assert lost.end == duration == pytest.approx(121 / RATE, abs=0.05)


@pytest.mark.parametrize(
    "kind", ["plain.mp4", "h264.mkv", "late_start.ts", "latin1_title.avi", "mpeg2.mpg", "vp9.webm"]
)
def test_a_hole_is_named_and_the_rest_is_read_at_true_times(tmp_path, video, kind):
    data = bytearray(video(kind).read_bytes())
    hole = len(data) // 7
    data[3 * hole : 4 * hole] = bytes(hole)
    (tmp_path / kind).write_bytes(data)
    frames, (lost,), duration = scanned(tmp_path / kind)
    assert 2 < lost.start < 3.8 and 4.2 < lost.end < 6.1 and duration == pytest.approx(SECONDS, abs=0.05)
    sound = [frame for frame in frames if frame.time < 2 or frame.time > 6.1]
    assert len(sound) == 16
    assert [number_in(frame.pixels) for frame in sound] == [round(frame.time * RATE) for frame in sound]
    with open_video(tmp_path / kind) as reader:
        assert list(reader.at([4.0], fit=FIT)) == [None]


def test_a_transport_stream_is_read_past_a_hole_of_many_megabytes(tmp_path, video):
    data = bytearray(video("late_start.ts").read_bytes())
    data[3 * len(data) // 7 : 4 * len(data) // 7] = bytes(188 * 50_000)
    (tmp_path / "hole.ts").write_bytes(data)
    frames, (lost,), _ = scanned(tmp_path / "hole.ts")
    assert 2 < lost.start < lost.end < 6.1 < 7 < frames[-1].time


@given(
    kind=st.sampled_from(["plain.mp4", "h264.mkv", "joined.ts", "latin1_title.avi", "bare.h264", "streamed.webm"]),
    seed=st.integers(0, 10**6),
    reach=st.sampled_from([600, 5000, 10**9]),
)
def test_mangled_files_give_frames_or_one_error(tmp_path_factory, video, kind, seed, reach):
    random, data = np.random.default_rng(seed), np.fromfile(video(kind), np.uint8)
    data[random.integers(0, min(reach, len(data)), 8 if reach < 10**9 else 300)] = random.integers(256)
    path = tmp_path_factory.getbasetemp() / f"mangled_{kind}"
    data.tofile(path)
    with suppress(VideoError), open_video(path) as reader:
        times = [frame.time for frame in reader.scan(Span(0, 10), gap=1, fit=FIT)]
        assert times == sorted(set(times))
