"""Every sound track reaches the clip, and the reader behind that gives the right samples."""

import tracemalloc

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.export.test_clips import beeps_in, frames_of, moment
from tests.export.tones import Tone, heard_in, pitches, write_tones
from tests.video.numbered import MPEG, VPX, number_in, write
from zsvmr.export import export
from zsvmr.moments import Span
from zsvmr.notices import collecting
from zsvmr.video.sound import SoundReader
from zsvmr.video.sound_tracks import Mix

SPEECH_RATE = 16000


def two(codec, layout="stereo", second=None):
    return [Tone(300, codec, layout), Tone(1000, second or codec, layout)]


COPIES = {
    "camcorder.MTS": {"tones": two("pcm_bluray"), "format": "mpegts", "muxing": {"mpegts_m2ts_mode": "1"}},
    "languages.mp4": {"tones": two("aac", second="ac3")},
    "broadcast.ts": {"tones": two("mp2", second="eac3")},
    "pair.mov": {"tones": two("pcm_s24le", "mono")},
    "security_camera.mp4": {"tones": two("pcm_mulaw", "mono"), "format": "mov"},
    "browser.webm": {"tones": two("libopus"), "format": "matroska"},
    "vorbis.webm": {"tones": two("vorbis"), "codec": "libvpx", "options": VPX},
    "dvd.vob": {"tones": two("pcm_dvd", second="ac3"), "codec": "mpeg2video", "options": MPEG, "format": "dvd"},
    "adpcm.avi": {"tones": two("adpcm_ms"), "codec": "mpeg4", "options": MPEG},
    "raw.nut": {"tones": two("pcm_s16le"), "codec": "rawvideo", "options": {}, "pix_fmt": "rgb24"},
    "dnx.mxf": {
        "tones": two("pcm_s24le", "mono"),
        "codec": "dnxhd",
        "options": {"profile": "dnxhr_lb"},
        "pix_fmt": "yuv422p",
        "size": (256, 128),
    },
    "raw.y4m": {"tones": [], "codec": "wrapped_avframe", "options": {}},
    "animated.apng": {"tones": [], "codec": "apng", "options": {}, "pix_fmt": "rgb24"},
}


def codecs(path):
    with av.open(str(path)) as container:
        return sorted(
            stream.codec_context.codec.canonical_name for stream in container.streams if stream.type != "data"
        )


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_of_any_length_plays_every_track(tmp_path, name):
    source = write_tones(tmp_path / name, **COPIES[name])
    spans = [(1.3, 1.7), (0, 0.01), (1.2, 1.21), (1.9, 9)]
    clips = export([moment(source, *span) for span in spans], "clips", tmp_path / "out", copy=True)
    assert sorted((tmp_path / "out").iterdir()) == clips
    for clip, (start, _) in zip(clips, spans, strict=True):
        assert codecs(clip) == codecs(source) and sorted(heard_in(clip)) == sorted(heard_in(source))
        assert int(start * 25) in [number_in(pixels) for _, pixels in frames_of(clip)]


def test_a_copy_keeps_languages_and_the_default_track(tmp_path):
    tones = [Tone(300, "aac", language="eng"), Tone(1000, "aac", language="fra", default=True)]
    (clip,) = export([moment(write_tones(tmp_path / "film.mkv", tones), 0, 1)], "clips", tmp_path, copy=True)
    with av.open(str(clip)) as container:
        assert [(each.language, int(each.disposition)) for each in container.streams.audio] == [("eng", 0), ("fra", 1)]


def test_a_copy_stays_in_step_where_sound_comes_in_long_packets(tmp_path):
    source = write(tmp_path / "old.avi", codec="mjpeg", options={"qmax": "4"}, pix_fmt="yuvj420p", sound="adpcm_ms")
    (clip,) = export([moment(source, 2.7, 3.5)], "clips", tmp_path, copy=True)
    times = {number_in(pixels): time for time, pixels in frames_of(clip)}
    assert beeps_in(clip) == pytest.approx([times[75]], abs=0.04)


MONO_TRACKS = {
    "left and right": ([Tone(300, layout="FL"), Tone(1000, layout="FR")], [[[300], [1000]]]),
    "right and left": ([Tone(300, layout="FR"), Tone(1000, layout="FL")], [[[1000], [300]]]),
    "unnamed": ([Tone(300), Tone(1000)], [[[300], [1000]]]),
    "two pairs": ([Tone(300), Tone(500), Tone(700), Tone(1000)], [[[300], [500]], [[700], [1000]]]),
    "with a centre": ([Tone(300, layout="FL"), Tone(500, layout="FR"), Tone(700)], [[[300, 700], [500, 700]]]),
    "languages": ([Tone(300, language="eng"), Tone(1000, language="fra", default=True)], [[[1000]], [[300]]]),
}


@pytest.mark.parametrize("name", MONO_TRACKS)
def test_encoding_joins_mono_tracks_that_belong_together(tmp_path, name):
    tones, expected = MONO_TRACKS[name]
    moments = [moment(write_tones(tmp_path / "take.mov", tones), 0.5, 1.5)]
    assert heard_in(export(moments, "clips", tmp_path / "out")[0]) == expected
    with collecting() as notices:
        assert heard_in(export(moments, "reel", tmp_path / "out")[0]) == expected[:1]
    assert ["main sound track" in notice.text for notice in notices] == [True] * (len(expected) - 1)


def test_any_track_can_be_read_alone_at_any_rate(tmp_path):
    with SoundReader(write_tones(tmp_path / "take.mov", two("pcm_s16le", "mono"))) as sound:
        choices = [None, *(Mix((track,)) for track in sound.tracks)]
        rows = [next(sound.read(Span(0.5, 1.5), rate=SPEECH_RATE, mix=mix))[0] for mix in choices]
    assert [pitches(row, SPEECH_RATE) for row in rows] == [[300, 1000], [300], [1000]]


@pytest.mark.parametrize("kind", ["plain.mp4", "late_start.ts", "edit_list.mp4", "vp9.webm", "mpeg2.mpg"])
@settings(max_examples=8, deadline=None, derandomize=True)
@given(start=st.floats(0, 7), length=st.floats(0.01, 3), chunk=st.integers(100, 20_000))
def test_sound_is_on_the_players_clock_in_chunks_of_any_size(video, kind, start, length, chunk):
    with SoundReader(video(kind)) as sound:
        chunks = list(sound.read(span := Span(start, start + length), rate=SPEECH_RATE, chunk=chunk))
    row = np.concatenate(chunks, axis=1)[0]
    assert len(row) == round(span.length * SPEECH_RATE) and {each.shape for each in chunks[:-1]} <= {(1, chunk)}
    times = start + np.arange(len(row)) / SPEECH_RATE
    beep = (times % 1 > 0.02) & (times % 1 < 0.08) & (times < 8)
    assert np.abs(row[(times % 1 > 0.13) & (times % 1 < 0.97) | (times > 8.05)]).max(initial=0) < 0.1
    assert beep.sum() < 16 or np.abs(row[beep]).mean() > 0.3


def test_reading_long_sound_holds_only_a_chunk(video):
    with SoundReader(video()) as sound:
        tracemalloc.start()
        count = sum(chunk.size for chunk in sound.read(Span(0, 600), rate=SPEECH_RATE))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert count == 600 * SPEECH_RATE and peak < count / 10


@pytest.mark.parametrize("copy", [False, True])
def test_sound_runs_on_where_a_broadcast_changes_its_stream_ids(tmp_path, copy):
    halves = [{"start": 1}, {"start": 3, "first": 50, "muxing": {"mpegts_start_pid": "512", "tables_version": "1"}}]
    data = b"".join(write(tmp_path / "half.ts", seconds=2, sound="mp2", **half).read_bytes() for half in halves)
    (source := tmp_path / "broadcast.ts").write_bytes(data)
    (clip,) = export([moment(source, 1.5, 3.5)], "clips", tmp_path, copy=copy)
    times = {number_in(pixels): time for time, pixels in frames_of(clip)}
    assert beeps_in(clip) == pytest.approx([times[50], times[75]], abs=0.045) and len(codecs(clip)) == 2


@pytest.mark.parametrize("copy", [False, True])
def test_tracks_that_cannot_be_kept_are_named(tmp_path, copy):
    source = write_tones(tmp_path / "film.mkv", [Tone(300, "aac"), Tone(500, "ac3"), Tone(1000, "flac")])
    data = source.read_bytes().replace(b"A_AC3", b"A_XYZ")
    # The third track becomes subtitles: its codec's name, and then its type.
    head, tail = data.split(b"\x86\x86A_FLAC")
    source.write_bytes(head + b"\x86\x86S_DVBS" + tail.replace(b"\x83\x81\x02", b"\x83\x81\x11", 1))
    with collecting() as notices:
        (clip,) = export([moment(source, 0, 1)], "clips", tmp_path, copy=copy)
    assert heard_in(clip) == [[[300]]]
    assert [notice.text for notice in notices if notice.path == source] == [
        "1 of its sound tracks cannot be read, and will be missing",
        "its subtitles are left out",
    ]
