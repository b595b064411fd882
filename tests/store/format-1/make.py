"""Write store.zip: some videos, and the store that release 0.1.0 makes of them with the colour encoder.

Run it from the repository's root, with the package of commit da2b651 first on the path:
PYTHONPATH=OLD_PACKAGE_FOLDER:. python tests/store/format-1/make.py
"""

import gc
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np

from tests.fakes import ColourEncoder, write_colour_video
from tests.video.composed import combine, splice
from zsvmr import Locator
from zsvmr.store.catalogue import FORMAT

assert FORMAT == 1
SCENES = [("grey", 10), ("red", 6), ("grey", 10)]

with tempfile.TemporaryDirectory() as top, tempfile.TemporaryDirectory() as scratch:
    (videos := Path(top, "videos")).mkdir()
    plain = write_colour_video(videos / "plain.mp4", SCENES, rate=2)
    still = write_colour_video(Path(scratch, "still.mp4"), [("green", 26)], rate=1 / 32, size=(128, 96))
    rear = write_colour_video(Path(scratch, "rear.mp4"), [("grey", 4), ("blue", 6), ("grey", 16)], rate=2)
    combine(videos / "photo.mp4", plain, still, default=(0, 1))
    combine(videos / "two.mp4", rear, plain, default=(1,))
    small = {"sound": None, "size": (48, 24)}
    splice(videos / "broadcast.ts", {}, {"mpegts_start_pid": "512"}, **small)
    splice(videos / "jump.ts", {}, {}, jump=20, seconds=1, **small)
    locator = Locator(model=ColourEncoder(), store=Path(top, "store"))
    assert not locator.index(videos).skipped
    vectors = {}
    for name in ("plain.mp4", "two.mp4"):
        footage, times = locator.footage(videos / name), np.array([9.5, 12.0])
        vectors[name] = [each.vectors.tolist() for each in (footage.scan(2), footage.look(times), footage.zoom(times))]
    Path(top, "vectors.json").write_text(json.dumps(vectors))
    del locator, footage
    gc.collect()
    shutil.make_archive(str(Path(__file__).with_name("store")), "zip", top)
