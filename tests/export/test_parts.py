import csv
from dataclasses import replace

import av
import opentimelineio as otio
import pytest

from tests.cameras import RATE, record
from zsvmr.errors import InputError
from zsvmr.export import export
from zsvmr.moments import Moment, Part, Step


@pytest.fixture(scope="module")
def moment(tmp_path_factory):
    """Red from second 8 to 23, through three files of ten seconds."""
    videos = list(map(str, record(tmp_path_factory.mktemp("door"), range(3), [(8, 23)], seconds=10)))
    parts = Part(videos[0], 8, 10), Part(videos[1], 0, 10), Part(videos[2], 0, 3)
    clock = {"clock_start": "2026-03-14T23:59:08.000", "clock_end": "2026-03-14T23:59:23.000"}
    return Moment(videos[0], "red", 1, 8, 10, 1.0, steps=(Step("leaves", 21, 23),), parts=parts, **clock)


@pytest.mark.parametrize(("to", "copy"), [("clips", False), ("clips", True), ("reel", False)])
def test_it_is_one_unbroken_clip_padded_at_its_ends(moment, tmp_path, to, copy):
    [clip] = export([moment], to, tmp_path, pad=1, copy=copy)
    with av.open(clip) as container:
        frames = [(frame.time, frame.to_ndarray(format="rgb24")[..., 1].mean() < 80) for frame in container.decode()]
    rate = round(len(frames) / 17)
    assert rate == RATE or to == "reel"
    assert [time for time, _ in frames] == pytest.approx([n / rate for n in range(len(frames))], abs=0.03)
    red = [time for time, is_red in frames if is_red]
    assert (red[0], red[-1], len(red) / rate) == pytest.approx((1, 16, 15), abs=0.25)
    assert to == "reel" or "2026-03-14-23-59-08" in clip.name


def test_a_timeline_has_the_parts_end_to_end(moment, tmp_path):
    clips = list(otio.adapters.read_from_file(str(export([moment], "otio", tmp_path)[0])).find_clips())
    assert [clip.source_range.duration.to_seconds() for clip in clips] == [2, 10, 3]
    assert ((marker := clips[2].markers[0]).name, marker.marked_range.start_time.to_seconds()) == ("leaves", 1)
    assert clips[0].metadata["zsvmr"]["clock_start"] == moment.clock_start


@pytest.mark.parametrize("to", ["edl", "xml", "fcpxml", "html", "csv", "vtt"])
def test_documents_name_every_file_and_the_clock(moment, tmp_path, to):
    text = "".join(path.name + path.read_text("utf-8") for path in export([moment], to, tmp_path))
    assert "23:59:08" in text
    assert all(stem in text for stem in ("235900", "235910", "235920"))


def test_a_spreadsheet_has_one_row_with_the_whole_length(moment, tmp_path):
    [row] = csv.DictReader(export([moment], "csv", tmp_path)[0].read_text("utf-8-sig").splitlines())
    assert (float(row["duration"]), row["clock_end"]) == (15, moment.clock_end)


def test_no_part_is_ever_overwritten(moment):
    with pytest.raises(InputError, match="never overwritten"):
        export([replace(moment, query="")], "reel", moment.parts[1].video, force=True)
