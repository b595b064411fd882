from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cameras import time_zone
from zsvmr.recordings.names import read_name

FORMS = {
    "ffmpeg": "cam/%Y%m%d_%H%M%S.mp4",
    "OBS": "%Y-%m-%d %H-%M-%S.mkv",
    "Frigate": "recordings/%Y-%m-%d/%H/door/%M.%S.mp4",
    "old Frigate": "recordings/%Y-%m/%d/%H/door/%M.%S.mp4",
    "Hikvision": "ch01_%Y%m%d%H%M%S.mp4",
    "Hikvision upload": "192.168.1.64_01_%Y%m%d%H%M%S000_MOTION_DETECTION.mp4",
    "Dahua": "%Y-%m-%d/001/dav/%H/%H.%M.%S-%H.%M.59[M][0@0][0].dav",
    "Dahua export": "NVR_ch1_main_%Y%m%d%H%M%S_%Y%m%d%H%M59.dav",
    "Reolink": "Mp4Record/%Y-%m-%d/RecM01_%Y%m%d_%H%M%S_%H%M59_6D28%M0_13CE%S7.mp4",
    "Reolink upload": "%Y/%m/%d/Drive_00_%Y%m%d%H%M%S.mp4",
    "Blue Iris": "Cam1.%Y%m%d_%H%M%S.mp4",
    "Tesla": "SentryClips/%Y-%m-%d_%H-%M-59/%Y-%m-%d_%H-%M-%S-left_repeater.mp4",
    "Viofo": "%Y_%m%d_%H%M%S_0%MF.MP4",
    "BlackVue": "%Y%m%d_%H%M%S_NF.mp4",
    "Nextbase": "%y%m%d_%H%M%S_0%M_FH.MP4",
    "70mai": "NO%Y%m%d-%H%M%S-0001%MF.MP4",
    "Thinkware": "REC_%Y_%m_%d_%H_%M_%S_F.MP4",
    "Shinobi": "%Y-%m-%dT%H-%M-%S.mp4",
    "motionEye": "Camera1/%Y-%m-%d/%H-%M-%S.mp4",
    "Yi": "%YY%mM%dD%HH/%MM%SS60.mp4",
    "Unix time": "porch-%s.ts",
    "Unix milliseconds": "%Y-%m-%d/%s000.mp4",
    "worded": "Yard %d %b %Y %I.%M.%S %p.mp4",
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@given(st.lists(st.datetimes(datetime(2018, 1, 1), datetime(2032, 1, 1)), min_size=2, max_size=2))
def test_a_recorders_names_give_their_time_and_one_camera(form, times):
    times = [time.replace(microsecond=0) for time in times]
    with time_zone("UTC"):
        names = [read_name(Path("/footage", time.strftime(form))) for time in times]
    assert [name.start for name in names] == times
    assert names[0].camera == names[1].camera


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("Cam1.20260314_215000Z.mp4", "2026-03-14T21:50:00+00:00"),
        ("2026-03-14T21-50-00-0500.mp4", "2026-03-14T21:50:00-05:00"),
        ("Door 3-14-2026, 21.50.00 GMT+1 - 3-14-2026, 21.51.00 GMT+1.mp4", "2026-03-14T21:50:00+01:00"),
        ("20260314-215000-0001.mp4", "2026-03-14T21:50:00"),
        ("14.03.2026_21.50.00.mp4", "2026-03-14T21:50:00"),
        ("20260314/21/50.mp4", "2026-03-14T21:50:00"),
        ("2026-03-14/20/door/50.00.mp4", "2026-03-14T21:50:00"),
        ("1773521400.mp4", "2026-03-14T21:50:00"),
    ],
)
def test_an_offset_is_kept_only_if_the_name_states_one(name, start):
    with time_zone("Europe/Berlin"):
        assert read_name(Path("/footage", name)).start.isoformat() == start


@pytest.mark.parametrize(
    "name",
    [
        "2026-03-14/GX010123.MP4",
        "2026-03-14/IMG_120001.MOV",
        "holiday 2026-03-14.mp4",
        "1920x1080.mp4",
        "20261399_215000.mp4",
    ],
)
def test_other_numbers_are_no_time(name):
    assert read_name(Path("/footage", name)).start is None


@given(st.text("0123456789-_.: /TZ+YMDH", max_size=40))
def test_no_name_fails(text):
    assert read_name(Path(f"/footage/{text}.mp4")).camera
