"""The public benchmarks: their files, where to get them, and what the two papers report on them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from zsvmr.bench import upstream
from zsvmr.bench.labels import Label, Rule

NOVEL_WORD = "github.com/YYJMJC/Compositional-Temporal-Grounding"
NOVEL_DISTRIBUTION = "github.com/yytzsy/grounding_changing_distribution"
LEAD_INS = {"ood-1": 10.0, "ood-2": 15.0}
"""Seconds of random video in front of each video, in the novel-location splits."""


@dataclass(frozen=True)
class Benchmark:
    """`files` gives each split's file. `tested_on` lists the splits to use when none is named, best first.

    `called` is a pattern for the benchmark's name in a path, since several use the same file names. `aliases` are other
    names for splits. `durations` names a split's table of them. `affix` is a pattern for the part of an id that only
    some downloads have. The novel-location splits leave out moments that fill `longest` of their video or more.
    """

    called: str
    files: dict[str, str]
    tested_on: tuple[str, ...]
    read: Callable[[Path], list[Label]]
    labels_from: str
    videos_from: str
    rule: Rule = "plain"
    aliases: dict[str, str] = field(default_factory=dict)
    durations: dict[str, str] = field(default_factory=dict)
    affix: str = ""
    lead_ins: dict[str, float] = field(default_factory=LEAD_INS.copy)
    longest: float | None = None
    equal_kinds: bool = False


BENCHMARKS = {
    "charades": Benchmark(
        "charades",
        {
            "test": "charades_sta_test.txt",
            "train": "charades_sta_train.txt",
            "novel-word": "novel_word.json",
            "novel-distribution": "charades_test_ood.json",
        },
        ("test",),
        upstream.read_charades,
        "github.com/jiyanggao/TALL",
        "prior.allenai.org/projects/charades, with Charades_v1_test.csv and Charades_v1_train.csv for the durations",
        durations={split: f"Charades_v1_{split}.csv" for split in ("test", "train")},
    ),
    "activitynet": Benchmark(
        r"activity.?net|\banet",
        {
            "val-2": "val_2.json",
            "val-1": "val_1.json",
            "train": "train.json",
            "novel-word": "novel_word.json",
            "novel-distribution": "anet_test_ood.json",
        },
        ("val-2",),
        upstream.read_captions,
        "cs.stanford.edu/people/ranjaykrishna/densevid",
        "activity-net.org",
        aliases={"test": "val-2", "val": "val-1"},
        affix="^v_(?=.{11}$)",
        lead_ins={"ood-1": 30.0, "ood-2": 60.0},
        longest=0.5,
    ),
    "tacos": Benchmark(
        "tacos",
        {split: f"{split}.json" for split in ("test", "val", "train")},
        ("test",),
        upstream.read_captions,
        "github.com/microsoft/VideoX, in 2D-TAN/data/TACoS",
        "www.coli.uni-saarland.de/projects/smile/page.php?id=tacos",
        affix="-cam-002$",
    ),
    "didemo": Benchmark(
        "didemo",
        {split: f"{split}_data.json" for split in ("test", "val", "train")},
        ("test", "val"),
        upstream.read_didemo,
        "github.com/LisaAnne/LocalizingMoments",
        "the same place, with download_videos_AWS.py",
        "didemo",
        lead_ins={},
    ),
    "qvhighlights": Benchmark(
        "qvh",
        {split: f"highlight_{split}_release.jsonl" for split in ("val", "train")},
        ("val",),
        upstream.read_qvhighlights,
        "github.com/jayleicn/moment_detr",
        "the same place",
        "qvhighlights",
    ),
    "tempo": Benchmark(
        "tempo|didemo",
        {
            f"{words.lower()}-{split}": f"tempo{words}+didemo_{split}.json"
            for words in ("HL", "TL")
            for split in ("test", "val", "train")
        },
        ("hl-test", "hl-val", "tl-test", "tl-val"),
        upstream.read_tempo,
        "github.com/Sy-Zhang/LocalizingMoments, in data/",
        "github.com/LisaAnne/LocalizingMoments: they are DiDeMo's",
        "didemo",
        aliases={split: f"hl-{split}" for split in ("test", "val", "train")},
        lead_ins={},
        equal_kinds=True,
    ),
}

_LUO, _MAN = "Luo et al., InternVideo", "Zhang et al., MAN (supervised)"
_OOD, _NOVEL, _IID = "R1@0.5 R1@0.7 mIoU", "R1@0.5 R1@0.7", "R1@0.3 R1@0.5 R1@0.7 mIoU"
_FIGURES = [
    ("charades", "test", _LUO, _IID, (56.77, 42.93, 20.13, 37.92)),
    ("charades", "ood-1", _LUO, _OOD, (40.3, 18.2, 38.2)),
    ("charades", "ood-2", _LUO, _IID, (60.22, 38.92, 16.96, 37.8)),
    ("charades", "novel-word", _LUO, _NOVEL, (45.04, 21.44)),
    ("charades", "novel-distribution", _LUO, _NOVEL, (40.27, 16.27)),
    ("activitynet", "val-2", _LUO, _IID, (48.28, 27.9, 11.57, 32.37)),
    ("activitynet", "ood-1", _LUO, _OOD, (18.4, 6.8, 21.1)),
    ("activitynet", "ood-2", _LUO, _OOD, (18.6, 7.4, 20.6)),
    ("activitynet", "novel-word", _LUO, _NOVEL, (24.57, 10.54)),
    ("activitynet", "novel-distribution", _LUO, _NOVEL, (19.4, 7.85)),
    ("tacos", "test", _LUO, "R1@0.1 R1@0.3 R1@0.5", (27.49, 11.2, 5.57)),
    ("charades", "test", _MAN, "R1@0.5 R1@0.7 R5@0.5 R5@0.7", (46.53, 22.72, 86.23, 53.72)),
    # The paper does not say which split of DiDeMo it reports.
    ("didemo", "val", _MAN, "Rank@1 Rank@5 mIoU", (27.02, 81.7, 41.16)),
    ("didemo", "test", _MAN, "Rank@1 Rank@5 mIoU", (27.02, 81.7, 41.16)),
    ("charades", "test", _LUO, "Rt Rs", (76.09, 67.86)),
    ("activitynet", "val-2", _LUO, "Rt Rs", (71.43, 67.6)),
]


def published(dataset: str, split: str | None) -> dict[str, dict[str, float]]:
    """Each paper's figures for the whole of this split."""
    found: dict[str, dict[str, float]] = {}
    for *where, paper, names, values in _FIGURES:
        if where == [dataset, split]:
            found.setdefault(str(paper), {}).update(zip(names.split(), values, strict=True))
    return found


def how_to_get(name: str, split: str | None) -> str:
    """One line on the files that a split needs."""
    benchmark = BENCHMARKS[name]
    split = split if split and split in benchmark.files else benchmark.tested_on[0]
    source = {"novel-word": NOVEL_WORD, "novel-distribution": NOVEL_DISTRIBUTION}.get(split, benchmark.labels_from)
    return (
        f"{name} needs {benchmark.files[split]} (from {source}) and the videos, named by id "
        f"(from {benchmark.videos_from}). Put them in one folder, or in subfolders of it, and give it as --data"
    )
