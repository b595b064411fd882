"""Negated queries: how often the clip without the unwanted thing comes first.

Usage: python -m benchmarks.negation SETS OUT

SETS holds long.jsonl and presence.jsonl, whose captioned clips the sample is made of. It is built in OUT, once.
Every clip is there alone, with large text on it, beside a second subject, and beside a third that nobody excludes.
The constants were chosen on the even clips. Only released names are used, so older versions can be measured too.
"""

import json
import random
import re
import sys
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path
from typing import Any

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from zsvmr import Locator
from zsvmr.frames import Fit
from zsvmr.video import open_video

CLIPS, FRAMES, SIZE = 48, 3, (480, 270)
SUBJECTS = {
    "car": "cars?",
    "dog": "dogs?|puppy",
    "cat": "cats?|kitten",
    "horse": "horses?",
    "baby": "baby",
    "food": "food|dish|recipe",
    "cartoon": "cartoons?",
    "video game": "video ?game|minecraft",
    "stage": "stage",
    "basketball": "basketball",
    "wrestling": "wrestl\\w+",
    "soccer": "soccer|football",
}
WITHOUT = "{a}, no {b}", "{a}, without any {b}", "{a} but no {b}", "{a}, with no {b} in it"
NO_TEXT = "{a}, no text on screen", "{a} without text", "{a}, no captions", "{a}, with no titles"
SLOGANS = "SUBSCRIBE NOW", "PART TWO", "BREAKING NEWS", "SALE 50% OFF"

Row = dict[str, Any]


def chosen_clips(sets: Path) -> list[Row]:
    """Clips whose caption names one subject, with the subjects taking turns."""
    by_subject = defaultdict(list)
    for name in "long", "presence":
        for row in map(json.loads, (sets / f"{name}.jsonl").read_text().splitlines()):
            named = [subject for subject, words in SUBJECTS.items() if re.search(rf"\b(?:{words})\b", row["query"])]
            if row["windows"] and len(named) == 1 and not re.search(r"\b(?:no|not|or|without)\b", row["query"]):
                by_subject[named[0]].append(row | {"subject": named[0]})
    return [row for turn in zip_longest(*by_subject.values()) for row in turn if row][:CLIPS]


def frames_of(sets: Path, row: Row) -> list[Image.Image]:
    times = np.mean(row["windows"][0]) + np.arange(FRAMES) - FRAMES // 2
    with open_video(sets / row["video"]) as reader:
        return [Image.fromarray(frame.pixels) for frame in reader.at(times, fit=Fit(*SIZE)) if frame]


def beside(left: Image.Image, right: Image.Image) -> Image.Image:
    return Image.fromarray(np.hstack([left, right]))


def titled(frame: Image.Image, text: str) -> Image.Image:
    frame, font = frame.copy(), ImageFont.load_default(52)
    ImageDraw.Draw(frame).text((SIZE[0] / 2, SIZE[1] * 0.7), text, "white", font, "mm", stroke_width=3, stroke_fill=0)
    return frame


def write(path: Path, frames: list[Image.Image]) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=1, options={"preset": "ultrafast", "crf": "18"})
        stream.width, stream.height = frames[0].size
        for frame in [*map(av.VideoFrame.from_image, frames), None]:
            container.mux(stream.encode(frame))


def build(sets: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    rows, generator, queries = chosen_clips(sets), random.Random(0), []
    frames = [frames_of(sets, row) for row in rows]
    for number, row in enumerate(rows):
        second = generator.choice([at for at, other in enumerate(rows) if other["subject"] != row["subject"]])
        taken = row["subject"], rows[second]["subject"]
        third = generator.choice([at for at, other in enumerate(rows) if other["subject"] not in taken])
        text, side = generator.choice([row["subject"].upper(), generator.choice(SLOGANS)]), generator.choice([1, -1])
        write(out / f"{number}-alone.mp4", frames[number])
        write(out / f"{number}-text.mp4", [titled(frame, text) for frame in frames[number]])
        for name, other in ("second", second), ("third", third):
            write(out / f"{number}-{name}.mp4", list(map(beside, *[frames[number], frames[other]][::side])))
        for kind, templates, right, wrong in [
            ("alone", WITHOUT, "alone", [f"{number}-second", f"{second}-alone"]),
            ("beside another", WITHOUT, "third", [f"{number}-second", f"{second}-alone"]),
            ("text", NO_TEXT, "alone", [f"{number}-text", f"{third}-alone"]),
        ]:
            query = generator.choice(templates).format(a=row["query"], b=taken[1])
            videos = [f"{name}.mp4" for name in [*wrong, f"{number}-{right}"]]
            queries.append({"clip": number, "kind": kind, "query": query, "videos": videos, "right": videos[-1]})
    (out / "queries.jsonl").write_text("".join(json.dumps(each) + "\n" for each in queries))


def measure(locator: Locator, out: Path) -> None:
    queries, hits = list(map(json.loads, (out / "queries.jsonl").read_text().splitlines())), defaultdict(list)
    locator.prepare(each["query"] for each in queries)
    for each in queries:
        [first] = locator.locate([out / name for name in each["videos"]], each["query"], top=1)
        for group in "all", each["kind"], "odd clips" if each["clip"] % 2 else "even clips":
            hits[group].append(Path(first.video).name == each["right"])
    for group, some in hits.items():
        print(f"{group}: {np.mean(some):.1%} of {len(some)}")


if __name__ == "__main__":
    sets, out = map(Path, sys.argv[1:])
    if not (out / "queries.jsonl").exists():
        build(sets, out)
    measure(Locator(), out)
