"""Cameras whose pictures have really been coded, with noise, drifting light and a burnt-in clock."""

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from tests.video.numbered import X264
from zsvmr.frames import Fit
from zsvmr.video import Stillness, open_video

WIDTH, HEIGHT, FRAMES = 448, 336, 20
SCENE = np.asarray(Image.fromarray(data.coffee()).resize((WIDTH, HEIGHT)), float) * 0.6 + 50
LEARNING = [0, 1, 2]
"""The frames that are encoded before a clock is known for one."""


def with_clock(pixels, second, top):
    image = Image.fromarray(pixels)
    font = ImageFont.load_default(18)
    for place, sign in enumerate(f"21:50:{second:02}"):
        ImageDraw.Draw(image).text((20 + 11 * place, top), sign, "white", font, stroke_width=1, stroke_fill="black")
    return np.asarray(image)


@pytest.fixture
def encoded(tmp_path):
    """The numbers of the frames that are not still. `act` may change each frame, given its number."""

    def film(act=lambda pixels, number: None, *, light=1.0, noise=4, clock=10):
        path, random = tmp_path / "camera.mp4", np.random.default_rng(0)
        with av.open(str(path), "w") as container:
            options = X264 | {"preset": "veryfast", "crf": "23", "g": "1"}
            stream = container.add_stream("libx264", rate=1, options=options, width=WIDTH, height=HEIGHT)
            for number in range(FRAMES):
                pixels = SCENE * light + random.normal(0.15 * number, noise, (HEIGHT, WIDTH, 1))
                act(pixels, number)
                pixels = pixels.clip(0, 255).astype(np.uint8)
                pixels = with_clock(pixels, 2 * number, clock) if clock else pixels
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
            container.mux(stream.encode())
        with open_video(path) as reader:
            frames, stillness = reader.at(range(FRAMES), fit=Fit(224, 224)), Stillness()
            return [number for number, frame in enumerate(frames) if not stillness.is_still(frame.pixels)]

    return film


def figure(pixels, left, top, levels, width=6, height=12):
    pixels[top : top + height, left : left + width] -= levels


@pytest.mark.parametrize("clock", [None, 10, 305])
def test_noise_drifting_light_and_a_clock_are_still(encoded, clock):
    assert set(encoded(clock=clock, noise=8)) <= set(LEARNING)


@pytest.mark.parametrize("place", [(200, 200), (300, 14), (135, 14)], ids=["middle", "margin", "beside the clock"])
def test_a_figure_of_3_by_8_pixels_is_seen_to_come_and_go(encoded, place):
    assert encoded(lambda pixels, number: figure(pixels, *place, 25 * (number == 9))) == [*LEARNING, 9, 10]


def test_a_dark_figure_in_a_dark_room_is_seen(encoded):
    def act(pixels, number):
        figure(pixels, 200, 150, 8 * (9 <= number < 12), 20, 50)

    assert encoded(act, light=0.2) == [*LEARNING, 9, 12]


@pytest.mark.parametrize(("top", "pixels_unseen"), [(200, 2), (14, 12)], ids=["middle", "margin"])
def test_a_figure_that_creeps_a_pixel_at_a_time_is_followed(encoded, top, pixels_unseen):
    seen = encoded(lambda pixels, number: figure(pixels, 250 + 2 * number, top, 40), clock=None)
    assert np.diff([*seen, FRAMES]).max() <= pixels_unseen


def test_someone_who_fidgets_where_a_clock_might_be_is_seen_to_leave(encoded):
    def act(pixels, number):
        figure(pixels, 300 + 4 * (number % 2), 14, 40 * (3 <= number < 12))

    seen = encoded(act, clock=None)
    assert seen[:2] == [0, 3] and 12 <= seen[-1] <= 14


def test_movement_on_the_spot_is_no_clock(encoded):
    assert len(encoded(lambda pixels, number: figure(pixels, 200 + 4 * (number % 2), 200, 40))) == FRAMES


def test_a_lamp_or_a_slight_pan_is_not_still():
    for other in SCENE * 0.9, np.roll(SCENE, 1, axis=1):
        stillness = Stillness()
        assert [stillness.is_still(each.astype(np.uint8)) for each in (SCENE, SCENE, other)] == [False, True, False]


def test_any_shapes_can_follow_each_other():
    stillness, scene = Stillness(), SCENE.astype(np.uint8)
    frames = scene, scene[:100], scene[:1, :2], scene[:1, :2], 255 - scene[:1, :2]
    assert [stillness.is_still(frame) for frame in frames] == [False, False, False, True, False]
