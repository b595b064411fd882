"""Run one scenario on a real file system of 2 MB. It is mounted on DISK, so start this in a mount namespace."""

import gc
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from tests.fakes import ColourEncoder, write_colour_video
from zsvmr import Locator
from zsvmr.errors import StoreError
from zsvmr.store import upkeep
from zsvmr.store.packs import new_pack_name

DISK, VIDEOS = Path(sys.argv[1]), Path(sys.argv[2])
STORE = DISK / "store"


class Wide(ColourEncoder):
    """Its vectors take 4 kB each, and never repeat."""

    def encode_frames(self, frames):
        vectors = np.pad(super().encode_frames(frames), [(0, 0), (0, 4087)])
        vectors[:, -1] = 1e-6 * np.arange(self.frames_encoded - len(frames), self.frames_encoded)
        return vectors

    def encode_texts(self, texts):
        return np.pad(super().encode_texts(texts), [(0, 0), (0, 4087)])


def locator():
    return Locator(model=Wide(), exact=True, store=STORE)


def fill(path):
    gc.collect()  # Closes the catalogue, as the end of a command does.
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    assert shutil.disk_usage(DISK).free == 0


def check_answer():
    assert locator().locate(VIDEOS / "red.mp4", "red")[0].start == pytest.approx(40, abs=0.5)


def full():
    (VIDEOS / "blue.mp4").unlink()
    fill(DISK / "other")
    check_answer()
    upkeep.prune(STORE)
    assert upkeep.describe(STORE).videos == 1 and shutil.disk_usage(DISK).free > 100_000
    assert len(list(STORE.glob("*.i8"))) == 1 and locator().index(VIDEOS).unchanged
    check_answer()
    fill(DISK / "more")
    upkeep.clear(STORE)
    assert upkeep.describe(STORE).videos == 0 and not list(STORE.glob("*.i8"))


def half_written_pack():
    fill(STORE / new_pack_name())
    upkeep.prune(STORE)
    assert len(list(STORE.glob("*.i8"))) == 1 and len(locator().index(VIDEOS).unchanged) == 2


def read_only():
    gc.collect()
    subprocess.run(["mount", "-o", "remount,ro,bind", DISK], check=True)
    assert upkeep.describe(STORE).videos == 2
    check_answer()
    (VIDEOS / "blue.mp4").rename(VIDEOS / "renamed.mp4")
    write_colour_video(VIDEOS / "new.mp4", [("green", 4)])
    report = locator().index(VIDEOS)
    assert len(report.unchanged) == 2 and ["read-only" in error.reason for error in report.skipped] == [True]
    for action in (upkeep.prune, upkeep.clear):
        with pytest.raises(StoreError, match=r"[Rr]ead-only"):
            action(STORE)


if __name__ == "__main__":
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", DISK], check=True)
    for colour in ("blue", "red"):
        write_colour_video(VIDEOS / f"{colour}.mp4", [("grey", 40), (colour, 8), ("grey", 52)], rate=2)
    locator().index(VIDEOS)
    globals()[sys.argv[3]]()
