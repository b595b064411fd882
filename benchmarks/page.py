"""Time the page with a library of 5,000 videos, a 24-hour recording and a selection of 500.

Usage: python -m benchmarks.page FOLDER

FOLDER takes the videos and their store, and is used again by later runs. The videos are tiny and the encoder is the
tests' stand-in, so that what is timed is the page and its routes. Each action is given as processor time: that of
Chromium's main thread, and that of the server. Both include what goes on during the wait.
"""

import argparse
import os
import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from tests import browsers
from tests.fakes import ColourEncoder, write_colour_video
from zsvmr.locator import Locator
from zsvmr.methods.confidence import CALIBRATIONS
from zsvmr.server.run import open_server

VIDEOS, FOLDERS, MINUTES, SELECTED, PLAYED_FRAMES = 5000, 50, 24 * 60, 500, 120
SETTLED = "!document.body.matches('.searching') && $('#tray').dataset.saved === 'true'"
FRAMES = "(async () => {{ for (let n = 0; n < {}; n++) await new Promise(requestAnimationFrame); }})()"


def write_library(folder: Path) -> None:
    """An empty MP4 box at the end makes each copy a new video. Something red is in every twelfth minute."""
    folder.mkdir(parents=True)
    scenes = {"clip": [("grey", 4), ("blue", 2)], "quiet": [("grey", 60)], "busy": [("grey", 50), ("red", 10)]}
    kinds = {
        name: write_colour_video(folder.with_name("one.mp4"), each, rate=1).read_bytes()
        for name, each in scenes.items()
    }
    files = {f"day {number % FOLDERS}/clip {number}.mp4": "clip" for number in range(VIDEOS)}
    for minute in range(MINUTES):
        start = datetime(2026, 3, 14) + timedelta(minutes=minute)
        files[f"porch/{start:%Y%m%d_%H%M%S}.mp4"] = "quiet" if minute % 12 else "busy"
    for number, (name, kind) in enumerate(files.items()):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(kinds[kind] + b"\0\0\0\x0cfree" + number.to_bytes(4))


def measure(tab: browsers.ChromiumTab, link: str) -> None:
    session = tab.context.new_cdp_session(tab.page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def used() -> tuple[float, float]:
        metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
        return metrics["TaskDuration"], time.process_time()

    def timed(name: str, action: Callable[[], object], done: str = SETTLED, times: int = 1) -> None:
        before = used()
        action()
        tab.wait(done)
        tab.get(FRAMES.format(2))
        page, server = (1000 * (after - first) / times for first, after in zip(before, used(), strict=True))
        print(f"{name}: page {page:.0f} ms, server {server:.0f} ms", flush=True)

    def search(sentence: str) -> None:
        tab.focus("#query")
        tab.press("Control+a")
        tab.type(f"{sentence}\n")

    tab.goto(link)
    tab.sees("#videos li")
    timed("show more videos", lambda: (tab.focus("#more-videos"), tab.press("Enter")), "$$('#videos li').length > 48")
    timed("search", lambda: search("blue"), f"{SETTLED} && $$('#curves .line').length")
    timed(
        "every occurrence, a day",
        lambda: (search("red"), tab.click("#every")),
        "/occurrences/.test($('#summary').textContent)",
    )
    tab.wait("$('#legend .activity')?.textContent === 'activity'")
    timed("zoom, each step", lambda: tab.press(*"z+++++-----z"), times=12)
    timed("next result", lambda: tab.press("j", "Space"))
    timed("play, each frame", lambda: (tab.press("Space"), tab.get(FRAMES.format(PLAYED_FRAMES))), times=PLAYED_FRAMES)
    timed("open the selection", lambda: tab.choose("#selections", "large"), f"$$('#chosen li').length === {SELECTED}")
    timed("select one more", lambda: tab.press("s"))
    tab.focus("#end")
    timed("trim it, each step", lambda: tab.press(*["ArrowLeft"] * 10), times=10)
    timed("move one", lambda: tab.click("#chosen .later"))
    timed("select all", lambda: tab.press("a"))
    timed("undo that", lambda: tab.press("Control+z"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.absolute()
    if not (videos := folder / "videos").exists():
        write_library(videos)
    os.environ["ZSVMR_DATA"] = str(folder / "data")
    CALIBRATIONS[ColourEncoder.identity] = next(iter(CALIBRATIONS.values()))
    browsers.PATIENCE = 600
    locator = Locator(model=ColourEncoder(), store=folder / "store")
    locator.index(videos)
    with open_server(locator, [videos], {}, port=0) as server, browsers.chromium(folder) as new_tab:
        clips = sorted(videos.glob("day */*.mp4"))[:SELECTED]
        entries = [{"key": str(path), "video": str(path), "start": 1, "end": 3, "query": "a clip"} for path in clips]
        server.service.selections.change("large", lambda _: entries)
        server.service.selections.delete("empty")
        server.service.selections.change("empty", list)
        thread = threading.Thread(target=server.run_until_stopped, args=(lambda link: None,))
        thread.start()
        try:
            (tab := new_tab()).resize(1280, 800)
            measure(tab, server.link)
        finally:
            server.should_exit = True
            thread.join()


if __name__ == "__main__":
    main()
