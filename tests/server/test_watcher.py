import threading
from io import BytesIO

import av
import pytest
from PIL import Image

from tests.fakes import COLOURS
from tests.video.composed import combine


def test_files_are_indexed_after_a_failure_that_passes(serve, folder, colours, monkeypatch):
    monkeypatch.setattr("zsvmr.server.watcher.FIRST_RETRY", 0.01)
    encode, failures = colours.encode_frames, [RuntimeError("out of memory")] * 2

    def flaky(frames):
        if failures and threading.current_thread().name == "zsvmr-watch":
            raise failures.pop()
        return encode(frames)

    monkeypatch.setattr(colours, "encode_frames", flaky)
    assert serve(folder).wait_until(ready=2)["problems"] == [] and not failures


@pytest.fixture
def two_tracks(serve, folder, colours):
    """A server of one file, and the ids of its tracks. At 11 s the first is red and the second blue."""
    server = serve(combine(folder.parent / "dash.mp4", folder / "a.mp4", folder / "b.mp4"))
    server.wait_until(ready=2)
    return server, [each["id"] for each in server.get("videos").json()]


def test_each_track_is_shown_and_only_the_default_is_left_to_the_browser(two_tracks):
    server, ids = two_tracks
    shown = [Image.open(BytesIO(server.get("frame", video=id, at=11).content)).getpixel((9, 9)) for id in ids]
    assert shown == [pytest.approx(COLOURS[colour], abs=8) for colour in ("red", "blue")]
    assert [bool(server.get("info", video=id).json()["type"]) for id in ids] == [True, False]
    assert [server.get("video", video=id).is_success for id in ids] == [True, False]


def test_another_track_plays_through_previews(two_tracks):
    server, ids = two_tracks
    with av.open(BytesIO(server.get("preview", video=ids[1], start=11, end=12).content)) as clip:
        pixel = next(clip.decode(video=0)).to_ndarray(format="rgb24")[9, 9]
    assert pixel.tolist() == pytest.approx(COLOURS["blue"], abs=16)
