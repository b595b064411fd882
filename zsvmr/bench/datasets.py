"""From a benchmark's name or a file, and a split, to the labels that are scored."""

import re
from dataclasses import replace
from glob import escape
from pathlib import Path

from zsvmr.bench import upstream
from zsvmr.bench.benchmarks import BENCHMARKS, LEAD_INS, how_to_get
from zsvmr.bench.labels import Dataset, Label
from zsvmr.bench.own import read_own
from zsvmr.errors import InputError
from zsvmr.moments import Span
from zsvmr.notices import notify

SEARCH_DEPTH = 5
"""How many folders deep an annotation file is looked for."""


def load_dataset(name: str | Path, data: Path | None = None, *, split: str | None = None, clip: bool = True) -> Dataset:
    """Load a public benchmark from the folder `data`, or a file of labels, whose videos lie beside it or in `data`.

    With `clip`, labels end no later than the duration that the annotations state. Empty and inverted ones are dropped.
    """
    if data and not data.is_dir():
        raise InputError(f"{data}: no such folder")
    split = re.sub(r"[-_]?(\d)$", r"-\1", split.lower()).replace("_", "-") if split else "iid"
    if (known := str(name).lower()) in BENCHMARKS:
        whole = _read_benchmark(known, data, split)
    else:
        whole = _read_file(str(name), data, split)
    clip = clip and whole.rule != "didemo" and any(row.duration for row in whole.labels)
    labels = [label for row in whole.labels if (label := _tidied(row, clip))]
    if whole.lead_in:
        longest = BENCHMARKS[known].longest if known in BENCHMARKS else None
        labels = [_delayed(label, whole.lead_in) for label in labels if not (longest and _fills(label, longest))]
    if not labels:
        raise InputError(f"{whole.name}: no labels")
    if len({label.id for label in labels}) < len(labels):
        raise InputError(f"{whole.name}: two labels have the same id")
    return replace(whole, labels=tuple(labels), clipped=clip, dropped=len(whole.labels) - len(labels))


def _read_file(name: str, data: Path | None, split: str) -> Dataset:
    path = Path(name)
    if name != "-" and not path.exists():
        raise InputError(f"{path}: no such file, and not one of {', '.join(BENCHMARKS)}")
    if split not in ("iid", *LEAD_INS):
        raise InputError(f"a file of labels has no split {split!r}, only {', '.join(LEAD_INS)}")
    rows, rule = read_own(path)
    named = None if split == "iid" else split
    return Dataset(name, named, tuple(rows), data or path.parent, rule, LEAD_INS.get(split, 0.0))


def _read_benchmark(name: str, data: Path | None, split: str) -> Dataset:
    benchmark = BENCHMARKS[name]
    split = benchmark.aliases.get(split, split)
    if split not in (known := [*benchmark.files, "iid", *benchmark.lead_ins]):
        raise InputError(f"{name} has no split {split!r}; it has {', '.join(known)}")
    choices = (split,) if split in benchmark.files else benchmark.tested_on
    for choice in choices:
        if data and (path := _find(data, benchmark.files[choice], name)):
            break
    else:
        raise InputError((f"{data}: not all there. " if data else "") + how_to_get(name, choices[0]))
    rows = (upstream.read_captions if choice.startswith("novel") else benchmark.read)(path)
    if table := benchmark.durations.get(choice):
        rows = _with_durations(rows, data, table, name)
    lead_in = benchmark.lead_ins.get(split, 0.0)
    dataset = Dataset(name, split if lead_in else choice, tuple(rows), data, benchmark.rule, lead_in)
    return replace(dataset, equal_kinds=benchmark.equal_kinds, affix=benchmark.affix)


def _find(data: Path, file: str, name: str) -> Path | None:
    """The least deep file of this name that does not lie in a folder named for another benchmark."""
    others = "|".join(benchmark.called for benchmark in BENCHMARKS.values())
    for depth in range(SEARCH_DEPTH):
        for path in sorted(data.glob("*/" * depth + escape(file))):
            folders = path.parent.relative_to(data).as_posix().lower()
            if re.search(BENCHMARKS[name].called, folders) or not re.search(others, folders):
                return path
    return None


def _with_durations(rows: list[Label], data: Path, table: str, name: str) -> list[Label]:
    if path := _find(data, table, name):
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


def _fills(label: Label, share: float) -> bool:
    return any(window.length >= share * (label.duration or 0) for window in label.windows)


def _delayed(label: Label, by: float) -> Label:
    windows = tuple(Span(window.start + by, window.end + by) for window in label.windows)
    return label._replace(windows=windows, duration=label.duration and label.duration + by)
