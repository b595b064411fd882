"""Fit the confidence that ships with zsvmr, and report how it does on sets that were left out of the fit.

Usage: python -m benchmarks.calibrate SETS NEGATIVES

SETS is what build_sets.py wrote. NEGATIVES holds the two files of absent queries by Flanagan et al. The last line goes
into CALIBRATIONS in zsvmr/methods/confidence.py. The figures are of the proposals before their ends are settled.
"""

import json
import math
import random
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from zsvmr import Locator, Span
from zsvmr.bench.calibration import Examples, fit
from zsvmr.methods import Adaptive
from zsvmr.methods.base import log_odds
from zsvmr.methods.confidence import Calibration
from zsvmr.methods.evidence import PAUSE_SECONDS

SHARES = {
    **{"presence": 3, "repeats": 1, "long": 1.6, "charades_sentences": 1.5, "charades_actions": 0.5},
    **{"other Charades videos": 0.3, "short_actions": 0.3, "direction": 0.5},
    **{"cameras": 0.6, "empty minutes": 0.3, "lectures": 0.1},
    **{"things in reels": 1, "things in rooms": 0.4, "things on cameras": 0.4},
}
"""Each set's weight in the fit."""
FOLDS = [
    "reels/order",
    "reels/long",
    "charades/",
    "short-actions/",
    "direction/",
    "living_room",
    "dark_room",
    "lectures/",
]
"""The videos that have one of these in their path are left out together."""
THINGS = (
    "dog cat horse bird fish baby car truck bus train plane boat bike motorcycle guitar piano phone laptop cake pizza "
    "beach stage kitchen football basketball microphone rocket tiger elephant monkey fire river mountain doll gun"
).split()
"""Users often type a word or two, and the sets do not. These are taken to be where a clip's caption names them."""
NEVER_INDOORS = "horse cow bear car bus boat rocket elephant beach forest crowd fire flood snake bicycle ladder".split()
VISITORS = "a man", "someone", "person", "a person walking", "somebody is there"
ENOUGH_IOU, SURE = 0.3, 0.8


class Case(NamedTuple):
    group: str
    videos: tuple[str, ...]
    query: str
    windows: list[list[float]]
    kind: str = ""


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def cases(sets: Path, negatives: Path) -> Iterator[Case]:
    rows = {name: read(sets / f"{name}.jsonl") for name in SHARES if " " not in name}
    lectures = tuple(sorted(str(path.relative_to(sets)) for path in sets.glob("lectures/*.mp4")))
    yield from (Case("lectures", lectures, row["query"], []) for row in rows.pop("lectures") if not row["windows"])
    for name, some in rows.items():
        yield from (Case(name, (row["video"],), row["query"], row["windows"], row.get("kind", "")) for row in some)
    videos = sorted({row["video"] for row in rows["charades_sentences"]})
    foreign = sorted({row["query"] for row in read(negatives / "charades_ood_neg_test.jsonl")})
    for video, query in zip(videos * 8, random.Random(0).sample(foreign, 8 * len(videos)), strict=True):
        yield Case("charades_sentences", (video,), query, [])
    for row in read(negatives / "charades_id_neg_test.jsonl"):
        if (video := f"charades/{row['vid']}.mp4") in videos:
            yield Case("other Charades videos", (video,), row["query"], [])
    for row, other in list(zip(rows["long"], rows["long"][60:] + rows["long"][:60], strict=True))[::2]:
        yield Case("long", (row["video"],), other["query"], [])
    visits = {row["video"]: row["windows"] for row in rows["cameras"] if row["kind"] == "visit"}
    for video, windows in visits.items():
        yield from (Case("things on cameras", (video,), query, windows) for query in VISITORS)
        yield from (Case("things on cameras", (video,), with_article(thing), []) for thing in NEVER_INDOORS)
    for number, video in enumerate(videos):
        yield from (
            Case("things in rooms", (video,), with_article(thing), []) for thing in NEVER_INDOORS[number % 4 :: 4]
        )
        yield Case("things in rooms", (video,), "a person", [[0, math.inf]])
    yield from things_in_reels([*rows["long"], *rows["presence"]])
    for row in (row for row in rows["cameras"] if row["windows"]):
        for minute, path in enumerate(sorted((sets / row["video"]).with_suffix("").glob("*.mp4"))):
            if not any(Span(*each).overlap(Span(60 * minute - 2, 60 * minute + 62)) for each in visits[row["video"]]):
                yield Case("empty minutes", (str(path.relative_to(sets)),), row["query"], [])


def with_article(thing: str) -> str:
    return f"a{'n' * (thing[0] in 'aeiou')} {thing}"


def things_in_reels(rows: list[dict]) -> Iterator[Case]:
    """Each thing that a reel's captions name, and as many that they do not."""
    for video in sorted({row["video"] for row in rows}):
        own = [(re.findall(r"\w+", row["query"]), row["windows"]) for row in rows if row["video"] == video]
        windows = {
            thing: [w for words, some in own if {thing, f"{thing}s"} & {*words} for w in some] for thing in THINGS
        }
        named = [thing for thing in THINGS if windows[thing]]
        others = random.Random(video).sample([thing for thing in THINGS if not windows[thing]], len(named) + 1)
        yield from (Case("things in reels", (video,), with_article(thing), windows[thing]) for thing in named + others)


def measure(locator: Locator, sets: Path, listed: list[Case]) -> list[Examples]:
    """A query of many videos is left without a second look, as most of them would be."""
    footage, fast = cache(lambda video: locator.footage(sets / video)), locator.using(Adaptive("fast", "whole"))
    found = []
    for case in listed:
        videos, windows = list(map(footage, case.videos)), [Span(*each) for each in case.windows]
        asking = fast if case.group in ("lectures", "empty minutes") else locator
        each = [Examples.of(asking, one, case.query, windows, sum(v.duration for v in videos)) for one in videos]
        found.append(
            each[0]
            if len(each) == 1
            else Examples(np.array([e.signs[0] for e in each]), [e.spans[0] for e in each], [])
        )
    return found


def f1(answered: list[tuple[Examples, np.ndarray]], pause: float) -> float:
    matched = total = 0
    for each, odds in answered:
        spans, left = list[Span](), list(each.windows)
        for span in sorted(span for span, one in zip(each.spans, odds, strict=True) if one >= 0):
            spans.append(spans.pop().hull(span) if spans and span.start - spans[-1].end <= pause else span)
        total += len(spans) + len(left)
        for span in spans:
            if left and span.iou(best := max(left, key=span.iou)) >= ENOUGH_IOU:
                left.remove(best)
                matched += 1
    return 200 * matched / total


def report(listed: list[Case], found: list[Examples], odds: list[np.ndarray]) -> None:
    for group in SHARES:
        own = [(case, each, one) for case, each, one in zip(listed, found, odds, strict=True) if case.group == group]
        best, is_present = np.array([one.max() for *_, one in own]), np.array([bool(case.windows) for case, *_ in own])
        sure = np.array([
            (real, bool(each.windows)) for _, each, one in own for real in np.array(each.is_real)[one >= log_odds(SURE)]
        ])  # fmt: skip
        figures = [f"misses {100 * (best[is_present] < 0).mean():.0f}"] if is_present.any() else []
        figures += [f"alarms {100 * (best[~is_present] >= 0).mean():.0f}"] if not is_present.all() else []
        figures += [f"AUROC {roc_auc_score(is_present, best):.3f}"] if len(figures) == 2 else []
        if len(sure):
            figures.append(f"of {len(sure)} at {SURE}: %.0f on a label, %.0f present" % tuple(100 * sure.mean(axis=0)))
        for kind in dict.fromkeys(case.kind for case, *_ in own if case.windows and group in ("cameras", "repeats")):
            answered = [(each, one) for case, each, one in own if case.kind == kind]
            figures.append(f"F1 {kind} {f1(answered, PAUSE_SECONDS * (group == 'cameras')):.0f}")
        print(f"  {group}: {', '.join(figures)}")


def fit_and_report(listed: list[Case], found: list[Examples]) -> Calibration:
    groups = np.array([case.group for case in listed])
    shares = np.array([150 * SHARES[group] / (groups == group).sum() for group in groups])
    folds = np.array([next(name for name in FOLDS if name in case.videos[0]) for case in listed])
    without = {
        fold: fit([found[at] for at in np.flatnonzero(folds != fold)], shares[folds != fold], Calibration())
        for fold in FOLDS
    }
    print("left out")
    report(listed, found, [each.log_odds(without[fold]) for each, fold in zip(found, folds, strict=True)])
    print("in sample")
    report(listed, found, [each.log_odds(whole) for whole in [fit(found, shares, Calibration())] for each in found])
    return fit(found, shares, Calibration())


if __name__ == "__main__":
    folder, negatives = map(Path, sys.argv[1:])
    locator, listed = Locator(method=Adaptive(parser="whole")), list(cases(folder, negatives))
    locator.prepare(case.query for case in listed)
    print(fit_and_report(listed, measure(locator, folder, listed)))
