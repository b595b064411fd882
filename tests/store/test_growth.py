import av
import numpy as np
import pytest

from tests.cameras import grow, room, stream_bytes, write_frames
from zsvmr import Locator
from zsvmr.notices import collecting
from zsvmr.store import files, growth
from zsvmr.store.upkeep import describe, prune

VISITS = [(20, 30), (124, 134)]


@pytest.mark.parametrize("suffix", [".ts", ".mkv", ".mp4"])
def test_a_growing_file_is_read_from_where_it_was(tmp_path, colours, monkeypatch, store_path, suffix):
    content, sizes = stream_bytes(video := tmp_path / f"live{suffix}", 150, VISITS)
    locator, hashed, hash_bytes = Locator(exact=True, effort="fast"), [], growth.hash_bytes
    grow(video, content, sizes[50])
    locator.index(video)
    assert len(locator.locate(video, motion=True)) == 1
    monkeypatch.setattr(files, "digest", None)
    monkeypatch.setattr(growth, "hash_bytes", lambda path, *ends: hashed.append(ends) or hash_bytes(path, *ends))
    with collecting() as notices:
        for size in (sizes[100] + 100, sizes[128], len(content)):
            grow(video, content, size)
            prune(store_path)
            assert not locator.index(video).skipped
    assert not notices
    assert hashed[0][0] == sizes[50] and sum(stop - start for start, stop in hashed) == len(content) - sizes[50]
    assert 75 <= colours.frames_encoded <= 75 + 3 * 4
    assert describe(store_path).videos == 1
    monkeypatch.undo()
    fresh = Locator(model=colours, exact=True, effort="fast", store=tmp_path / "fresh")
    assert np.array_equal(locator.timeline(video).vectors, fresh.timeline(video).vectors)
    spans = [(moment.start, moment.end) for moment in locator.locate(video, motion=True, all=True)]
    assert spans == [pytest.approx(visit, abs=1) for visit in VISITS]


def test_a_file_that_grows_while_it_is_encoded_keeps_its_work(tmp_path, colours, monkeypatch):
    content, sizes = stream_bytes(video := tmp_path / "live.ts", 60, VISITS)
    grow(video, content, sizes[40])
    encode, steps = colours.encode_frames, iter(sizes[41:])
    monkeypatch.setattr(colours, "encode_frames", lambda frames: grow(video, content, next(steps)) or encode(frames))
    [moment] = Locator().locate(video, "red", top=1)
    assert (moment.start, moment.end) == pytest.approx(VISITS[0], abs=2)


def test_a_longer_file_with_another_start_is_another_video(tmp_path, colours):
    locator, video = Locator(), tmp_path / "live.ts"
    locator.index(write_frames(video, room(0, 40, [(10, 20)])))
    [moment] = locator.locate(write_frames(video, room(0, 80, [(50, 60)])), "red", top=1)
    assert moment.start == pytest.approx(50, abs=2)


def test_an_unfinished_mp4_waits(tmp_path, colours, cli):
    done = write_frames(tmp_path / "done.mp4", room(0, 40, VISITS))
    content = bytearray(done.read_bytes())
    content[(at := content.index(b"mdat")) - 4 : at] = bytes(4)
    (tmp_path / "open.mp4").write_bytes(content[: content.index(b"moov") - 4])
    with pytest.raises(av.FFmpegError):
        av.open(tmp_path / "open.mp4")
    result = cli("locate", tmp_path, "red")
    assert result.exit_code == 0 and "open.mp4: passed over: not finished yet" in result.stderr
