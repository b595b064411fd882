"""From the options of `zsvmr bench` to the runs that they ask for: the one given, and those of any sweeps."""

from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zsvmr.cli.options import Settings, build_encoder, build_locator, build_method
from zsvmr.errors import InputError
from zsvmr.methods import METHODS
from zsvmr.moments import Progress

if TYPE_CHECKING:
    from zsvmr.bench import Corpus, Dataset
    from zsvmr.bench.experiment import Experiment
    from zsvmr.locator import Locator

EVERY_ABLATION = "all"
ABLATIONS = {
    "refinement": "off",
    "bottom-up": "off",
    "proposals": "random,sliding,abrupt",
    "k": "5,7",
    "lambda": "0.1,1",
    "context": "1,3",
    "cluster-span": "timed,hull,runs",
    "frames-per-snippet": "2",
}
"""Tables 8 and 11 to 13 of Luo et al., and two things that they leave open."""
_FOOTAGE_OPTIONS = ("model", "device", "precision", "decoder", "exact", "seed")
"""A change to one of these needs another encoder or other footage, not just another method."""


def build_runs(dataset: "Dataset", options: Settings, progress: Progress) -> dict[str, "Experiment"]:
    """The runs, by what each changes, such as `k=5`. The one that changes nothing is called "", and comes first."""
    if options["library"] and (dataset.lead_in or dataset.rule == "didemo"):
        raise InputError("--library searches whole videos, which this split does not show")
    changes = list(_changes(options["sweep"]))
    first = _new_run(dataset, options, progress)
    runs = {"": first}
    for title, name, value in changes:
        changed = {**options, name: value}
        run = _new_run(dataset, changed, progress) if name in _FOOTAGE_OPTIONS else _with_method(first, changed)
        if run.settings != first.settings:
            runs[title] = run
    return runs


def _changes(sweeps: tuple[str, ...]) -> Iterator[tuple[str, str, Any]]:
    """Each change's title, option and value."""
    context = click.get_current_context()
    constants = (each.name for method in METHODS.values() for each in fields(method))  # type: ignore[arg-type]
    sweepable = {"method", "checkpoint", *_FOOTAGE_OPTIONS, *constants}
    known = {each.opts[0].removeprefix("--"): each for each in context.command.params if each.name in sweepable}
    for sweep in (*ABLATIONS, *sweeps) if EVERY_ABLATION in sweeps else sweeps:
        flag, _, values = sweep.partition("=")
        flag = flag.strip("-_ ").replace("_", "-")
        if flag == EVERY_ABLATION:
            continue
        if flag not in known:
            raise InputError(f"cannot sweep {flag!r}: use one of {', '.join(known)}")
        if not (values := values or ABLATIONS.get(flag, "")):
            raise InputError(f"give the values to sweep, as --sweep {flag}=A,B")
        for value in map(str.strip, values.split(",")):
            yield f"{flag}={value}", str(known[flag].name), known[flag].type.convert(value, known[flag], context)


def open_corpus(dataset: "Dataset", options: Settings, progress: Progress, seed: int) -> "tuple[Corpus, Locator]":
    """The dataset's footage, and a locator with the encoder that goes with it.

    The locator's method is a stand-in: a checkpoint can only be loaded once that encoder is known.
    """
    from zsvmr.bench import Features, Videos

    if seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}")
    encoder = build_encoder(options, progress)
    plain = {key: options[key] for key in ("decoder", "exact", "device")} | {"method": "window"}
    locator = build_locator(plain | {"model": encoder}, progress)
    videos = Videos(dataset, locator, seed=seed)
    if not options["features"]:
        return videos, locator
    features = Features(options["features"], dataset, videos=videos, seed=seed)
    return features, build_locator(plain | {"model": features.encoder(encoder)}, progress)


def _new_run(dataset: "Dataset", options: Settings, progress: Progress) -> "Experiment":
    from zsvmr.bench.experiment import Experiment, LibraryExperiment

    corpus, locator = open_corpus(dataset, options, progress, options["seed"] or 0)
    kind = LibraryExperiment if options["library"] else Experiment
    return _with_method(kind(dataset, corpus, locator, {}, options["min_confidence"]), options)


def _with_method(run: "Experiment", options: Settings) -> "Experiment":
    from zsvmr.bench import Features
    from zsvmr.bench.journal import stamp

    # Every method takes --seed here, for the random video.
    seed = options["seed"] if options["method"] == "paper" else None
    method = build_method({**options, "model": run.locator.encoder, "seed": seed})
    settings = {key: options[key] for key in ("method", *_FOOTAGE_OPTIONS, "library")} | {"seed": options["seed"] or 0}
    for each in fields(method):  # type: ignore[arg-type]
        if "help" in each.metadata:
            settings[each.name.strip("_")] = getattr(method, each.name)
    if checkpoint := options["checkpoint"]:
        settings |= {"checkpoint": str(checkpoint), "checkpoint_stamp": stamp([Path(checkpoint)])}
    if isinstance(run.corpus, Features):
        method = run.corpus.suit(method)
        settings["features"] = str(run.corpus.folder)
    return replace(run, locator=run.locator.using(method), settings=settings | {"parser": method.parser})
