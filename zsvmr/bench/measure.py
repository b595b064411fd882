"""Carry runs out, and report on them."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from zsvmr.bench.benchmarks import BENCHMARKS, how_to_get
from zsvmr.bench.corpus import Videos
from zsvmr.bench.experiment import Experiment
from zsvmr.bench.features import Features
from zsvmr.bench.journal import Answers
from zsvmr.bench.predictions import Predictions, save_predictions
from zsvmr.bench.report import Report, Reporter
from zsvmr.errors import InputError
from zsvmr.moments import Progress
from zsvmr.store.files import OnError


def index_first(run: Experiment, ray: str | None) -> None:
    """Index the videos together, which keeps the decoder and the model busier than one video at a time."""
    dataset = run.dataset
    if not run.videos:
        if isinstance(run.corpus, Features):
            raise InputError(f"{run.corpus.folder}: no features for any video, such as {dataset.labels[0].video}")
        hint = how_to_get(dataset.name, dataset.split) if dataset.name in BENCHMARKS else "--data names their folder"
        raise InputError(f"{dataset.folder}: none of the videos is here, such as {dataset.labels[0].video}. {hint}")
    if isinstance(run.corpus, Videos):
        paths = [run.corpus.files(video)[0] for video in run.videos]
        if ray:
            run.locator.index(paths, ray=ray)
        if not dataset.lead_in and dataset.rule != "didemo":  # Those splits may want other frames.
            run.locator.library(paths, on_error=lambda error: None)  # A bad file is reported when its turn comes.


def accuracy(
    runs: Mapping[str, Experiment],
    reporter: Reporter,
    progress: Progress,
    on_error: OnError,
    *,
    save: Path | None = None,
) -> Report:
    """The first run in full, and how the others differ from it. They take each video in turn, and so share its work."""
    first, *_ = runs.values()
    durations = {}

    def answer(video: str) -> list[Answers]:
        if not first.dataset.by_video[video][0].duration:
            durations[video] = first.corpus.footage(video).duration
        return [run.answer(video) for run in runs.values()]

    done = first.each_video(answer, progress, on_error)
    answers = [
        {name: found for part in parts for name, found in part.items()} for parts in zip(*done.values(), strict=True)
    ]
    if save:
        _save(save, first, answers[0])
    predictions, *others = (Predictions.of(first.dataset, each) for each in answers)
    scorer = reporter.scorer(predictions.dataset)
    result = reporter.of_predictions(predictions, scorer, durations) | _origin(first)
    if others:
        result["sweep"] = {
            title: asdict(scorer.score(other)) | {"gain": asdict(scorer.gain(other, predictions))}
            for title, other in zip(list(runs)[1:], others, strict=True)
        }
    return result


def probe(run: Experiment, reporter: Reporter, progress: Progress, on_error: OnError) -> Report:
    """Table 1 of Luo et al."""
    done = run.each_video(run.probe, progress, on_error)
    labels = tuple(label for video in done for label in run.dataset.by_video[video])
    scorer = reporter.scorer(replace(run.dataset, labels=labels))
    scores = scorer.average({name: np.concatenate([marks[name] for marks in done.values()]) for name in ("Rt", "Rs")})
    chance = {"chance": {"queries": scores.queries, "metrics": dict.fromkeys(scores.metrics, 50.0), "intervals": {}}}
    return reporter.describe(scorer, scores) | {"baselines": chance} | _origin(run)


def _origin(run: Experiment) -> Report:
    encoder, settings = run.locator.encoder, run.settings
    model = {"model": encoder.name, "model_identity": encoder.identity}
    return {"method": settings["method"], **model, "seed": settings["seed"], "settings": settings}


def _save(path: Path, run: Experiment, answers: Answers) -> None:
    """Each moment names its video by a path that opens from here, where there is one."""
    files = isinstance(run.corpus, Videos)
    paths = {video: str(run.corpus.files(video)[0]) if files else video for video in run.videos}
    labels = (label for label in run.dataset.labels if label.id in answers)
    save_predictions(path, (replace(each, video=paths[each.video]) for label in labels for each in answers[label.id]))
