import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zsvmr.store import compact
from zsvmr.store.packs import Part

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


@pytest.mark.parametrize("scenario", ["full", "half_written_pack", "read_only"])
def test_a_store_that_cannot_grow(tmp_path, scenario):
    disk, videos = tmp_path / "disk", tmp_path / "videos"
    disk.mkdir()
    videos.mkdir()
    if not shutil.which("unshare") or subprocess.run([*OWN_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", disk]).returncode:
        pytest.skip("needs a mount namespace")
    command = [*OWN_MOUNTS, sys.executable, "-m", "tests.store.small_disk", disk, videos, scenario]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@given(parts=st.lists(st.tuples(st.integers(1, 9), st.booleans()), min_size=1, max_size=8), width=st.integers(9, 3000))
def test_freeing_rows_in_place_leaves_those_in_use_whole(tmp_path_factory, parts, width):
    pack, kept, rows = tmp_path_factory.getbasetemp() / "pack", [], 0
    for length, is_used in parts:
        kept += [Part(rows, length, b"")] * is_used
        rows += length
    pack.write_bytes(b"x" * rows * width)
    compact._free_in_place(pack, kept[::-1], width)
    left = pack.read_bytes()
    assert len(left) == rows * width
    assert all(0 not in left[part.first_row * width : part.rows.stop * width] for part in kept)
