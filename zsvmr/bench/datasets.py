"""From a benchmark's name or a file, and a split, to the labels that are scored."""

import re
from glob import escape
from pathlib import Path

from zsvmr.bench import upstream
from zsvmr.bench.benchmarks import BENCHMARKS, SPLIT_ALIASES, how_to_get
from zsvmr.bench.labels import Dataset, Label, Rule
from zsvmr.bench.own import read_own
from zsvmr.errors import InputError
from zsvmr.moments import Span
from zsvmr.notices import notify

SEARCH_DEPTH = 5
"""How many folders deep an annotation file is looked for."""
LEAD_INS = {"ood-1": 10.0, "ood-2": 15.0}
ACTIVITYNET_LEAD_INS = {"ood-1": 30.0, "ood-2": 60.0}
LONG_MOMENT = 0.5
"""ActivityNet's novel-location splits leave out moments that fill this share of their video or more."""


def load_dataset(name: str | Path, data: Path | None = None, *, split: str | None = None, clip: bool = True) -> Dataset:
    """Load a public benchmark from the folder `data`, or a file of labels, whose videos lie beside it or in `data`.

    With `clip`, labels end no later than the duration that the annotations state. Empty and inverted ones are dropped.
    """
    if data and not data.is_dir():
        raise InputError(f"{data}: no such folder")
    split = re.sub(r"[-_]?(\d)$", r"-\1", split.lower()).replace("_", "-") if split else "iid"
    name = str(name)
    if name.lower() in BENCHMARKS:
        name = name.lower()
        rows, split, folder = _read_benchmark(name, data, split)
        rule = BENCHMARKS[name].rule
    else:
        rows, rule = _read_file(Path(name), split)
        folder = data or Path(name).parent
    lead_in = (ACTIVITYNET_LEAD_INS if name == "activitynet" else LEAD_INS).get(split, 0.0)
    clip = clip and rule != "didemo" and any(row.duration for row in rows)
    labels = [label for row in rows if (label := _tidied(row, clip))]
    if lead_in:
        labels = [_delayed(label, lead_in) for label in labels if name != "activitynet" or not _is_long(label)]
    if not labels:
        raise InputError(f"{name}: no labels")
    if len({label.id for label in labels}) < len(labels):
        raise InputError(f"{name}: two labels have the same id")
    return Dataset(
        name,
        None if split == "iid" else split,
        tuple(labels),
        folder,
        rule,
        lead_in,
        clipped=clip,
        dropped=len(rows) - len(labels),
        equal_kinds=name == "tempo",
    )


def _read_file(path: Path, split: str) -> tuple[list[Label], Rule]:
    if str(path) != "-" and not path.exists():
        raise InputError(f"{path}: no such file, and not one of {', '.join(BENCHMARKS)}")
    if split not in ("iid", *LEAD_INS):
        raise InputError(f"a file of labels has no split {split!r}, only {', '.join(LEAD_INS)}")
    return read_own(path)


def _read_benchmark(name: str, data: Path | None, split: str) -> tuple[list[Label], str, Path]:
    benchmark = BENCHMARKS[name]
    split = SPLIT_ALIASES.get(name, {}).get(split, split)
    known = [*benchmark.files, "iid", *(LEAD_INS if benchmark.rule != "didemo" else ())]
    if split not in known:
        raise InputError(f"{name} has no split {split!r}; it has {', '.join(known)}")
    choices = (split,) if split in benchmark.files else benchmark.tested_on
    for choice in choices:
        if data and (path := _find(data, benchmark.files[choice], name)):
            break
    else:
        raise InputError((f"{data}: not all there. " if data else "") + how_to_get(name, choices[0]))
    rows = (upstream.read_captions if choice.startswith("novel") else benchmark.read)(path)
    if benchmark.read is upstream.read_charades and choice in ("test", "train"):
        rows = _with_durations(rows, data, f"Charades_v1_{choice}.csv")
    return rows, split if split in LEAD_INS else choice, data


def _find(data: Path, file: str, name: str) -> Path | None:
    """The least deep file of this name that does not lie in a folder named for another benchmark."""
    others = "|".join(benchmark.called for benchmark in BENCHMARKS.values())
    for depth in range(SEARCH_DEPTH):
        for path in sorted(data.glob("*/" * depth + escape(file))):
            folders = path.parent.relative_to(data).as_posix().lower()
            if re.search(BENCHMARKS[name].called, folders) or not re.search(others, folders):
                return path
    return None


def _with_durations(rows: list[Label], data: Path, table: str) -> list[Label]:
    if path := _find(data, table, "charades"):
        durations = upstream.read_charades_durations(path)
        return [row._replace(duration=durations.get(row.video)) for row in rows]
    notify("dataset", f"{table} is not in {data}, so labels are not clipped to their videos' durations")
    return rows


def _tidied(label: Label, clip: bool) -> Label | None:
    end = label.duration if clip and label.duration else float("inf")
    for window in label.windows:
        if not window.start < window.end <= end:
            windows = (Span(each.start, min(each.end, end)) for each in label.windows)
            kept = tuple(each for each in windows if each.length > 0)
            return label._replace(windows=kept) if kept else None
    return label


def _is_long(label: Label) -> bool:
    return any(window.length >= LONG_MOMENT * (label.duration or 0) for window in label.windows)


def _delayed(label: Label, by: float) -> Label:
    windows = tuple(Span(window.start + by, window.end + by) for window in label.windows)
    return label._replace(windows=windows, duration=label.duration and label.duration + by)
