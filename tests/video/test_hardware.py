"""Hardware decoding. All but the last test run against a stand-in: a software decoder that poses as a device's."""

from types import SimpleNamespace

import av
import numpy as np
import pytest

from tests.fakes import ColourEncoder
from tests.video.numbered import FIT, number_in
from zsvmr import Locator
from zsvmr.frames import Fit
from zsvmr.video import hardware, open_video, pyav_reader


@pytest.fixture(autouse=True)
def worth_hardware(monkeypatch):
    monkeypatch.setattr(pyav_reader, "CHEAP_PIXELS", 0)
    monkeypatch.setattr(pyav_reader, "HARDWARE_SECONDS", 0)
    monkeypatch.setattr(hardware, "_idle", [])
    monkeypatch.setattr(hardware, "_unusable", set())


@pytest.fixture
def stand_in(monkeypatch):
    """A machine with CUDA and VA-API. It notes the devices that are opened, and those that decode."""
    machine = SimpleNamespace(opened=[], decoding=set(), usable={"cuda", "vaapi"}, codec=None)

    class Posing:
        def __init__(self, codec, mode, device):
            machine.opened.append(device)
            real = av.CodecContext.create(machine.codec or codec, mode)
            vars(self).update(real=real, device=device, is_hwaccel=device[0] in machine.usable)

        def __setattr__(self, name, value):
            setattr(self.real, name, value)

        def __getattr__(self, name):
            machine.decoding.add(self.device)
            return getattr(self.real, name)

    library = {"CodecContext": SimpleNamespace(create=Posing), "VideoCodecContext": Posing}
    monkeypatch.setattr(hardware, "av", SimpleNamespace(FFmpegError=av.FFmpegError, **library))
    monkeypatch.setattr(hardware, "HWAccel", lambda kind, number, options: (kind, number))
    monkeypatch.setattr(hardware, "hwdevices_available", lambda: ["cuda", "vaapi"])
    return machine


def number(path, device="auto"):
    with open_video(path, device=device) as reader:
        return number_in(next(reader.at([3], fit=FIT)).pixels)


@pytest.mark.parametrize(("device", "used"), [("cpu", []), ("cuda:1", [("cuda", "1")]), ("auto", [("cuda", None)])])
def test_the_stand_in_is_used_only_where_the_model_may_run(video, stand_in, device, used):
    encoder = ColourEncoder()
    locator = Locator(device=device, model=encoder)
    locator.index(video())
    locator.footage(video()).look(np.array([3.0]))
    assert stand_in.opened == used and stand_in.decoding == set(used)


def test_one_stand_in_decoder_serves_reader_after_reader(video, stand_in):
    assert [number(video()) for _ in range(5)] == [75] * 5
    assert len(stand_in.opened) == 1


def test_a_stand_in_that_accelerates_nothing_is_passed_over(video, stand_in):
    stand_in.usable = {"vaapi"}
    assert number(video()) == 75 and stand_in.decoding == {("vaapi", None)}


def test_a_stand_in_that_fails_gives_way_to_software(video, stand_in):
    stand_in.codec = "hevc"
    assert number(video()) == 75 and stand_in.decoding


def test_the_stand_in_keeps_colour_tags_that_only_the_container_has(tmp_path, stand_in):
    colour = (30, 200, 60)
    frame = av.VideoFrame.from_ndarray(np.full((64, 64, 3), colour, np.uint8), format="rgb24")
    planes = frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG").to_ndarray()
    with av.open(str(tmp_path / "bare.mkv"), "w") as container:
        stream = container.add_stream("libx264", rate=1, width=64, height=64)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")) + stream.encode())
    with av.open(str(tmp_path / "bare.mkv")) as source, av.open(str(tmp_path / "tagged.mkv"), "w") as container:
        stream = container.add_stream_from_template(source.streams.video[0])
        stream.codec_context.colorspace = 1
        packet = next(source.demux())
        packet.stream = stream
        container.mux(packet)
    with open_video(tmp_path / "tagged.mkv", device="auto") as reader:
        assert next(reader.at([0], fit=Fit(8, 8))).pixels[4, 4].tolist() == pytest.approx(colour, abs=3)
    assert stand_in.decoding


def test_whatever_hardware_the_machine_has_gives_the_right_frame(video):
    assert number(video()) == 75
