import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.cameras import RATE, lines, write_frames
from zsvmr import Locator
from zsvmr.store import activity

WALL = np.kron(np.random.default_rng(0).integers(60, 180, (6, 8, 3)), np.ones((20, 20, 1)))
GRAIN = np.random.default_rng(1).normal(0, 6, (7, *WALL.shape))


def camera(seconds, walker=lambda time: None, clock="%H:%M:%S"):
    """A noisy room in drifting light, with a clock that passes midnight. `walker` gives a left, top and colour."""
    font = ImageFont.load_default(10)
    for number in range(seconds * RATE):
        time, wall = number / RATE, WALL.copy()
        if place := walker(time):
            left, top, shade = place
            wall[top : top + 14, round(left) : round(left) + 6] += shade
        picture = Image.fromarray((wall * (1 + 0.004 * time) + GRAIN[number % 7]).clip(0, 255).astype(np.uint8))
        told = np.datetime64("2026-03-14T23:59:45") + np.timedelta64(int(time), "s")
        ImageDraw.Draw(picture).text((4, 3), f"{told.item():%Y-%m-%d {clock}}", font=font)
        yield np.asarray(picture)


@pytest.mark.parametrize("clock", ["%H:%M:%S", "%H:%M"])
def test_noise_a_clock_and_daylight_are_not_movement(tmp_path, colours, cli, clock):
    result = cli("locate", write_frames(tmp_path / "idle.mp4", camera(30, clock=clock)), "--motion", "--all")
    assert (result.exit_code, result.stdout) == (1, "")


@pytest.mark.parametrize(("speed", "shade"), [(12, 60), (12, -25), (1.5, 40)], ids=["small", "dark", "slow"])
def test_a_walker_is_found_with_no_model(tmp_path, colours, speed, shade):
    video = write_frames(
        tmp_path / "a.mp4", camera(24, lambda time: 8 <= time < 16 and (speed * (time - 7), 70, shade))
    )
    [moment] = Locator().locate(video, motion=True, all=True)
    assert (moment.start, moment.end) == pytest.approx((8, 16), abs=1.3)
    assert (moment.source, moment.confidence, colours.frames_encoded) == ("motion", None, 0)


def test_a_new_region_costs_no_decoding(tmp_path, colours, cli, monkeypatch):
    def walker(time):
        return (3 <= time < 7 and (8 * time, 40, 60)) or (17 <= time < 21 and (8 * time - 40, 95, 60))

    video = write_frames(tmp_path / "a.mp4", camera(24, walker))
    assert len(lines(cli("locate", video, "--motion"))) == 2
    monkeypatch.setattr(activity, "open_video", None)
    [moment] = lines(cli("locate", video, "--motion", "--region", "0.5,0.5,0.5,0.5"))
    assert moment["start"] == pytest.approx(17, abs=1)


@pytest.mark.parametrize(
    ("asked", "problem"),
    [
        (("--motion", "--region", "0,0,2,1"), "fractions of the picture"),
        (("--motion", "--region", "nan,0,1"), "fractions of the picture"),
        (("red", "--region", "0,0,1,1"), "needs motion"),
        (("a red door", "--motion"), "takes no query"),
        (("red last night", "--since", "22:00"), "keep one"),
    ],
)
def test_refusals(cli, colours, asked, problem):
    result = cli("locate", "a.mp4", *asked)
    assert result.exit_code == 2 and problem in result.stderr
