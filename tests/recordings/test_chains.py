import random
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cameras import START, time_zone
from zsvmr.notices import collecting
from zsvmr.recordings.chains import chain
from zsvmr.recordings.coverage import near
from zsvmr.recordings.when import read_period
from zsvmr.video.reader import Details


class File(NamedTuple):
    path: Path
    duration: float = 60.0
    details: Details = Details()
    modified: float | None = None
    track: int | None = None


def minutes(form, numbers, start=START, **fields):
    return [File(Path("/f", f"{start + timedelta(minutes=n):{form}}"), **fields) for n in numbers]


def offsets(files):
    return [[link.offset for link in links] for links in chain(files)]


@pytest.mark.parametrize(
    "forms",
    [
        ("cam1_%Y%m%d_%H%M%S.mp4", "cam2_%Y%m%d_%H%M%S.mp4"),
        ("%Y%m%d_%H%M%S_001.mp4", "%Y%m%d_%H%M%S_002.mp4"),
        ("%Y_%m%d_%H%M%S_1%MF.mp4", "%Y_%m%d_%H%M%S_2%MR.mp4"),
        ("%Y-%m-%d/01/%H-%M-%S.mp4", "%Y-%m-%d/02/%H-%M-%S.mp4"),
        ("a/%Y%m%d_%H%M%S.mp4", "b/%Y%m%d_%H%M%S.mp4"),
    ],
)
def test_cameras_stay_apart_across_midnight(forms):
    cameras = [minutes(form, range(4)) for form in forms]
    mixed = random.Random(0).sample(cameras[0] + cameras[1], 8)
    assert sorted([link.file for link in links] for links in chain(mixed)) == sorted(cameras)


def test_a_gap_stays_on_the_timeline():
    assert offsets(minutes("%Y%m%d_%H%M%S.mp4", [0, 1, 10, 11, 30])) == [[0, 60, 600, 660, 1800]]


def test_a_recorder_that_saves_only_events_is_one_recording():
    assert offsets(minutes("RecM01_%Y%m%d_%H%M%S_%H%M20_6D28900_13CE8C7.mp4", [0, 7], duration=20)) == [[0, 420]]


def test_phone_clips_are_never_joined():
    assert offsets(minutes("VID_%Y%m%d_%H%M%S.mp4", [0, 1, 2])) == [[0]] * 3
    assert offsets(minutes("%Y%m%d_%H%M%S.mp4", [0, 1, 2], details=Details(is_phone=True))) == [[0]] * 3
    assert offsets(minutes("%Y%m%d_%H%M%S.mp4", [0, 5, 90])) == [[0]] * 3


def test_chapters_are_joined_and_count_on_from_the_first():
    made = Details(created="2026-03-14T21:50:00Z")
    files = [File(Path(name), 500, made) for name in ("GX010007.MP4", "GX010008.MP4", "GX020007.MP4")]
    [seven, eight] = chain(files)
    assert [link.file for link in seven] == files[::2] and len(eight) == 1
    assert seven[1].clock.isoformat() == "2026-03-14T21:58:20+00:00"
    assert offsets([File(Path("GOPR0007.MP4")), File(Path("GP010007.MP4"))]) == [[0, 60]]


def test_other_numbered_files_must_show_that_they_follow_on():
    def numbered(details):
        return offsets([File(Path(f"FILE000{n}.MOV"), details=details(n)) for n in range(2)])

    assert numbered(lambda n: Details()) == [[0], [0]]
    assert numbered(lambda n: Details(created="2026-03-14T21:50:00Z")) == [[0], [0]]
    assert numbered(lambda n: Details(created=f"2026-03-14T21:5{n}:00Z")) == [[0, 60]]
    assert numbered(lambda n: Details(origin=1.4 + 60 * n)) == [[0, 60]]
    for later, expected in ((60.4, [[0, 60]]), (0.4, [[0], [0]])):
        assert offsets([File(Path(f"out{n}.mp4"), modified=1e9 + n * later) for n in range(2)]) == expected


def test_day_and_month_are_never_guessed():
    form, start = "%d-%m-%Y_%H-%M-%S.mp4", datetime(2026, 3, 4, 12)
    with collecting() as notices:
        [links] = chain(minutes(form, [0, 1], start))
    assert [link.clock for link in links] == [None, None]
    assert "4 March or 3 April" in notices[0].text
    assert chain(minutes(form, [0, 1, 9 * 1440], start))[0][0].clock == start
    assert chain(minutes(form, [0], start, modified=start.timestamp() + 60))[0][0].clock == start


@pytest.mark.parametrize("zone", ["Europe/Berlin", "UTC"])
def test_the_hour_that_repeats_is_played_in_order(zone):
    with time_zone("Europe/Berlin"):
        first = datetime(2026, 10, 25, 1, 30).timestamp()
        files = [File(Path(f"/f/{datetime.fromtimestamp(first + 420 * n):%Y%m%d_%H%M%S}.mp4"), 420) for n in range(26)]
    with time_zone(zone):
        [links] = chain(sorted(files))
    assert [link.file for link in links] == files
    assert [link.offset for link in links] == [420 * n for n in range(26)]


def test_the_hour_that_spring_skips_is_no_gap():
    with time_zone("Europe/Berlin"):
        assert offsets([File(Path(f"/f/20260329_{time}.mp4")) for time in ("015900", "030000")]) == [[0, 60]]


@given(st.lists(st.tuples(st.integers(0, 900), st.integers(1, 200)), unique_by=lambda pair: pair[0], max_size=12))
def test_every_file_is_placed_once_and_none_overlap(spans):
    files = [File(Path(f"/f/cam_{START + timedelta(seconds=at):%Y%m%d_%H%M%S}.ts"), length) for at, length in spans]
    chains = chain(files)
    assert sorted(link.file for links in chains for link in links) == sorted(files)
    assert all(a.span.end <= b.offset + 1e-6 for links in chains for a, b in pairwise(links))


def test_names_rule_out_most_files_of_other_nights():
    paths = [file.path for name in "ab" for file in minutes(f"{name}_%Y%m%d_%H%M%S.mp4", range(0, 9000, 10))]
    kept = near(paths, read_period("2026-03-17 22:05", "2026-03-17 23:00"))
    assert {path for path in paths if "_20260317_22" in path.name or "_20260317_2159" in path.name} <= {*kept}
    assert len(kept) < 80 and {paths[0], paths[-1]} <= {*kept}
