"""Everything that is said about a set of answers, as one object ready for JSON."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from zsvmr import __version__
from zsvmr.bench.benchmarks import published
from zsvmr.bench.corpus import VideoFiles
from zsvmr.bench.labels import Dataset, Label
from zsvmr.bench.predictions import Predictions, read_predictions
from zsvmr.bench.scoring import Figures, Scorer
from zsvmr.language import PARSERS
from zsvmr.notices import notify

Report = dict[str, Any]


@dataclass(frozen=True)
class Reporter:
    """Reports on answers to all or part of `dataset`. `by_verbs` adds Table 10 of Luo et al., and loads the parser."""

    dataset: Dataset
    ties_hit: bool = True
    min_confidence: float = 0.5
    by_verbs: bool = False

    def scorer(self, part: Dataset) -> Scorer:
        return Scorer(part, ties_hit=self.ties_hit, min_confidence=self.min_confidence)

    def of_file(self, path: Path) -> Report:
        predictions = read_predictions(path, self.dataset)
        part = predictions.dataset
        return self.of_predictions(predictions, self.scorer(part), _durations(part)) | {"predictions": str(path)}

    def of_no_answers(self) -> Report:
        """The baselines alone."""
        scorer = self.scorer(self.dataset)
        return self.describe(scorer, Figures(0, {}, {})) | _baselines(scorer, _durations(self.dataset))

    def of_predictions(self, predictions: Predictions, scorer: Scorer, durations: Mapping[str, float]) -> Report:
        """`durations` are for the videos whose labels state none."""
        report = self.describe(scorer, scorer.score(predictions)) | _baselines(scorer, durations)
        report["unanswered"] = int(np.isnan(predictions.scores[:, 0]).sum())
        if any(label.kind for label in scorer.dataset.labels):
            report["by_kind"] = _breakdown(scorer, predictions, lambda label: label.kind or "(none)")
        if self.by_verbs:
            report["by_simple_queries"] = _breakdown(scorer, predictions, _simple_queries)
        return report

    def describe(self, scorer: Scorer, scores: Figures) -> Report:
        """The figures, what they were measured on, and what the papers report for the same split."""
        whole, scored = self.dataset, len(scorer.dataset.labels)
        papers = {
            paper: {name: value for name, value in figures.items() if name in scores.metrics}
            for paper, figures in published(whole.name, whole.split).items()
        }
        return {
            "dataset": whole.name,
            "split": whole.split,
            "partial": scored < len(whole.labels),
            "queries": scored,
            "videos": scorer.video_count,
            "missing_queries": len(whole.labels) - scored,
            "missing_videos": len({label.video for label in whole.labels}) - scorer.video_count,
            "dropped_rows": whole.dropped,
            "rule": {
                "evaluator": whole.rule,
                "ties": "hit" if self.ties_hit else "miss",
                "past_end": "clip" if whole.clipped else "keep",
                "min_confidence": self.min_confidence,
            },
            "version": __version__,
            "metrics": scores.metrics,
            "intervals": scores.intervals,
            "published": {paper: figures for paper, figures in papers.items() if figures},
        }


def _durations(dataset: Dataset) -> dict[str, float]:
    return VideoFiles(dataset).durations(dict.fromkeys(label.video for label in dataset.labels if not label.duration))


def _baselines(scorer: Scorer, durations: Mapping[str, float]) -> Report:
    labels = scorer.dataset.labels
    measured = (label for label in labels if label.video in durations)
    if late := [label for label in measured if any(each.start >= durations[label.video] for each in label.windows)]:
        example = f"{late[0].query!r} in {late[0].video}"
        notify("dataset", f"{len(late)} labels start after their video ends, such as {example}")
    blind = scorer.blind(durations)
    if not blind and any(label.windows for label in labels):
        notify("dataset", "no query-blind baseline: it needs each video's duration, from the labels or from the video")
    return {"baselines": {name: asdict(scores) for name, scores in blind.items()}}


def _breakdown(scorer: Scorer, predictions: Predictions, group: Callable[[Label], str]) -> Report:
    groups = np.array([group(label) for label in scorer.dataset.labels])
    return {name: asdict(scorer.score(predictions, groups == name)) for name in np.unique(groups).tolist()}


def _simple_queries(label: Label) -> str:
    return "1" if len(PARSERS["verbs"](label.query).events) == 1 else "2 or more"
