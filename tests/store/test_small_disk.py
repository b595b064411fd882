import shutil
import subprocess
import sys
from pathlib import Path

import pytest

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
