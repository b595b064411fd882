import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zsvmr.moments import ALL_TIME, Span, unit
from zsvmr.store import packs, peaks
from zsvmr.store.packs import Pack, Part
from zsvmr.store.peaks import PeakFinder


def like_real(count, width=768, seed=0):
    """As with SigLIP, one component holds a quarter of each vector's energy."""
    vectors = unit(np.random.default_rng(seed).normal(size=(count, width)))
    vectors[:, 5] += 0.6
    return unit(vectors)


def stored(folder, *timelines, suffix=".i8"):
    path, parts = (folder / packs.new_pack_name()).with_suffix(suffix), []
    for vectors in timelines:
        clock, rows = packs.as_rows(2.0 * np.arange(len(vectors)), vectors, path)
        parts.append(Part.of(packs.append_rows(path, rows), clock))
    return Pack(path, timelines[0].shape[1]), parts


@pytest.mark.parametrize("width", [512, 768, 1152])
def test_a_byte_a_component_keeps_cosines(tmp_path, width):
    vectors, queries = like_real(200, width), like_real(50, width, seed=1)
    pack, parts = stored(tmp_path, vectors)
    read = pack.frames(parts)[1]
    assert pack.path.stat().st_size == 200 * (width + 4)
    assert np.linalg.norm(read, axis=1) == pytest.approx(1, abs=5e-7)
    assert ((read - vectors) @ queries.T).std() < 0.0005


@given(st.lists(st.integers(0, 2), min_size=1, max_size=12), st.integers(0, 24), st.integers(0, 24))
def test_still_frames_are_stored_once_and_read_as_exact_repeats(tmp_path_factory, shown, start, length):
    pack, [part] = stored(tmp_path_factory.getbasetemp(), like_real(3, 64)[shown])
    (times, vectors), is_still = pack.frames([part]), np.diff(shown) == 0
    assert len(pack.rows) == part.length == len(shown) - is_still.sum()
    assert times.tolist() == list(range(0, 2 * len(shown), 2)) and not np.signbit(times).any()
    assert np.array_equal((vectors[1:] == vectors[:-1]).all(axis=1), is_still)
    inside, piece = (start <= times) & (times < start + length), pack.frames([part.between(start, start + length)])
    assert np.array_equal(piece[0], times[inside]) and np.array_equal(piece[1], vectors[inside])


@pytest.mark.parametrize("suffix", [".i8", ".f32"])
def test_peaks_bound_the_best_cosine_closely(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(packs, "CHUNK_BYTES", 20_000)
    pack, parts = stored(tmp_path, *(like_real(30, seed=seed) for seed in range(6)), suffix=suffix)
    videos = [parts[4:], [], parts[:1], parts[2:3]]
    for query in like_real(20, seed=9):
        exact = np.array([(pack.frames(each)[1] @ query).max(initial=-np.inf) for each in videos])
        found = PeakFinder(pack, videos)(query, ALL_TIME, None)
        assert (found >= exact - 1e-6).all() and found == pytest.approx(exact, abs=0.005)


def test_a_still_frame_counts_at_each_of_its_times(tmp_path):
    wanted, other = like_real(2)
    pack, parts = stored(tmp_path, np.array([other, wanted, wanted, wanted, other]))
    found = [PeakFinder(pack, [parts])(wanted, Span(at - 0.5, at + 0.5), None)[0] > 0.9 for at in range(0, 12, 2)]
    assert found == [False, True, True, True, False, False]


def test_only_a_steady_view_has_a_typical_frame(tmp_path):
    room, *others = like_real(7)
    pack, parts = stored(tmp_path, np.array([*others[:4], *[room] * 16]), np.array(others))
    steady, changing = PeakFinder(pack, [parts[:1], parts[1:]])(others[0], ALL_TIME, lambda _, typical: typical @ room)
    assert (steady, changing) == (pytest.approx(1, abs=0.001), 0)


def test_a_judge_sees_the_best_parts_and_one_of_every_video(tmp_path, monkeypatch):
    monkeypatch.setattr(peaks, "JUDGED", 2)
    timelines = [like_real(3 + seed, seed=seed) for seed in range(12)]
    timelines[1][-1] = query = timelines[0][1]
    (pack, parts), counts = stored(tmp_path, *timelines), []

    def judge(best, typical):
        counts.append(len(best))
        return best @ query

    videos = [parts[first : first + 4] for first in (0, 4, 8)]
    exact = [(pack.frames(each)[1] @ query).max() for each in videos]
    assert PeakFinder(pack, videos)(query, ALL_TIME, judge) == pytest.approx(exact, abs=0.001)
    assert counts == [4]
