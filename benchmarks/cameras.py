"""A week of four cameras, and `watch` over many files, under kills, and on a file that grows.

Usage: python -m benchmarks.cameras [week] [memory] [kills] [delay] [--video FILE --query TEXT --ends S...]

`week` has the real text tower and made-up frame vectors. `delay` plays a video at its own speed into a growing file:
by default a made-up room, searched for movement. It needs ffmpeg, and `memory` needs Linux.
"""

import argparse
import json
import logging
import os
import random
import subprocess
import tempfile
import time
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path

import numpy as np

from benchmarks.harness import QUERIES, ZSVMR, distinct, timed
from tests.cameras import on_the_clock, record, room, write_frames
from tests.fakes import ColourEncoder, write_colour_video
from zsvmr import Locator, Request
from zsvmr.methods.confidence import CALIBRATIONS
from zsvmr.moments import unit
from zsvmr.store.indexer import reraise
from zsvmr.store.upkeep import describe
from zsvmr.video import find_videos
from zsvmr.watching import Watch, Watched
from zsvmr.watching.watch import POLL_SECONDS

CAMERAS, MINUTES, GAP = 4, 10_000, 2.0
MONDAY, NIGHT = datetime(2026, 3, 9), (datetime(2026, 3, 12, 22), datetime(2026, 3, 13, 6))
REST_SECONDS = 60


def week(folder: Path) -> None:
    """Only the night has vectors of its own. The other files all list one minute's rows, to spare 3 GB of disk."""
    content = write_colour_video(folder / "one.mp4", [("grey", 60)], rate=Fraction(1, 12)).read_bytes()
    for name in ("week", "night"):
        (folder / name).mkdir()
    for number in range(CAMERAS * MINUTES):
        start = MONDAY + timedelta(minutes=number // CAMERAS)
        (path := folder / f"week/cam{number % CAMERAS}_{start:%Y%m%d_%H%M%S}.mp4").write_bytes(
            distinct(content, number)
        )
        if NIGHT[0] <= start < NIGHT[1]:
            (folder / "night" / path.name).write_bytes(distinct(content, number))
    locator = Locator(effort="fast", store=folder / "store")
    files, scans, generator = locator.indexer.files, locator.indexer.scans(GAP), np.random.default_rng(0)
    usual, times = locator.encoder.encode_texts(["an empty room"]), np.arange(1, 60, GAP)
    for video in files.identify([folder / "night"], reraise):
        scans.save(video, 0, times, unit(usual + generator.normal(0, 0.003, (len(times), usual.shape[1]))), "fp32")
    files.identify([folder / "week"], reraise)
    with files.catalogue.writing() as database:
        database.execute(
            "INSERT OR IGNORE INTO scans "
            "SELECT series, videos.fingerprint, part, first_row, times, checksum, precision "
            "FROM videos, (SELECT * FROM scans LIMIT 1)"
        )
    queries, seconds = iter(QUERIES), {}
    for name, options in (("night", {}), ("week", {"since": str(NIGHT[0]), "until": str(NIGHT[1])})):

        def search(place: Path = folder / name, options: dict[str, str] = options) -> None:
            Locator(model=locator.encoder, effort="fast", store=folder / "store").locate(
                place, next(queries), **options
            )

        search()
        whole, listing = timed(search, 5), timed(lambda place=folder / name: find_videos([place], reraise), 5)
        seconds[name] = whole - listing
        print(f"{name}: {whole:.2f} s, of which listing {listing:.2f} s")
    print(f"one night of a week, listing aside: {seconds['week'] / seconds['night']:.2f}x as long (target: 2)")
    watch = Watch(locator, [folder / "week"], [Watched(Request("a person", since="now"))], reraise)
    while watch.step(lambda moments: lambda: None):
        pass
    began, used = time.monotonic(), time.process_time()
    while time.monotonic() < began + REST_SECONDS:
        watch.step(lambda moments: lambda: None)
        time.sleep(POLL_SECONDS)
    print(f"watch at rest: {(time.process_time() - used) / (time.monotonic() - began):.1%} of a core (target: 5%)")


def memory(folder: Path) -> None:
    """A recorder that keeps its last 20 files, watched for a sentence with the colour encoder and for movement."""
    CALIBRATIONS["colours"] = next(iter(CALIBRATIONS.values()))
    kinds = [write_frames(folder / "one.mp4", room(0, 60, visits)).read_bytes() for visits in ([(20, 28)], [])]
    (door := folder / "door").mkdir()
    wanted, found, kept = [Watched(Request("red")), Watched(Request(motion=True))], [0], []
    watch = Watch(Locator(model=ColourEncoder(), store=folder / "store"), [door], wanted, reraise)
    for number in range(1000):
        kept.append(door / f"{MONDAY + timedelta(minutes=number):%Y%m%d_%H%M%S}.mp4")
        kept[-1].write_bytes(distinct(kinds[bool(number % 4)], number))
        if len(kept) > 20:
            kept.pop(0).unlink()
        watch.step(lambda moments: lambda: found.append(found.pop() + len(moments)))
        if number + 1 in (100, 500, 1000):
            resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
            store = describe(folder / "store").bytes
            print(
                f"{number + 1} files: {resident / 1e6:.0f} MB resident, store {store / 1e3:.0f} kB, {found[0]} moments"
            )
    print("(500 moments are right)")


def kills(folder: Path) -> None:
    """Every other kill comes the instant that a line is read, and the rest at a random time."""
    visits, generator = [(40 * number + 16, 40 * number + 24) for number in range(20)], random.Random(0)
    command, printed = [*ZSVMR, "watch", folder / "door", "--motion"], []
    for number in range(20):
        record(folder / "door", [2 * number, 2 * number + 1], visits)
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=_with_store(folder)) as watch:
            if number % 2:
                printed.append(watch.stdout.readline())
            else:
                time.sleep(generator.uniform(0.2, 0.9))
            watch.kill()
            printed += watch.stdout.readlines()
    printed += subprocess.check_output([*command, "--once"], env=_with_store(folder)).splitlines()
    found = [int(on_the_clock(json.loads(line))[0] // 40) for line in printed]
    print(f"20 kills: {len(visits) - len({*found})} lost, {len(found) - len({*found})} repeated")


def delay(folder: Path, video: Path | None, query: str | None, ends: list[float]) -> None:
    if not video:
        video, ends = write_frames(folder / "room.mp4", room(0, 45, [(10, 15), (28, 34)])), [15, 34]
    (door := folder / "door").mkdir()
    recording = ["ffmpeg", "-nostdin", "-v", "error", "-re", "-i", video, "-c", "copy", "-flush_packets", "1"]
    command = [*ZSVMR, "watch", door, query or "--motion"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=_with_store(folder)) as watch:
        began = time.monotonic()
        with subprocess.Popen([*recording, "-t", str(ends[-1] + 15), door / "live.ts"]) as recorder:
            os.set_blocking(watch.stdout.fileno(), False)
            while recorder.poll() is None:
                for moment in map(json.loads, watch.stdout.readlines()):
                    end = min(ends, key=lambda end: abs(end - moment["end"]))
                    late = time.monotonic() - began - end
                    print(f"{moment['start']} to {moment['end']}: {late:.1f} s after the visit that ends at {end}")
                time.sleep(0.05)
        watch.kill()
    print(f"({len(ends)} visits; target: 10 s)")


def _with_store(folder: Path) -> dict[str, str]:
    return os.environ | {"ZSVMR_CACHE": str(folder / "store")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["week", "memory", "kills", "delay"])
    parser.add_argument("--video", type=Path)
    parser.add_argument("--query")
    parser.add_argument("--ends", type=float, nargs="+", help="The seconds at which the video's visits end.")
    logging.disable(logging.WARNING)
    given = parser.parse_args()
    measures = {"week": week, "memory": memory, "kills": kills}
    measures["delay"] = lambda folder: delay(folder, given.video, given.query, given.ends)
    for part in given.parts:
        with tempfile.TemporaryDirectory() as scratch:
            measures[part](Path(scratch))
