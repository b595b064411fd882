"""`zsvmr bench`."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from zsvmr.cli.bench_runs import EVERY_ABLATION
from zsvmr.cli.console import complain, reporting
from zsvmr.cli.options import search_options, together
from zsvmr.errors import InputError, VideoError

EXIT_ERROR = 2
_PATH = click.Path(path_type=Path, readable=False)
_CLASHES = {
    "predictions": ("blind", "probe", "features", "sweep", "save", "ray"),
    "blind": ("probe", "features", "sweep", "save", "ray", "library", "by_verbs"),
    "probe": ("sweep", "save", "library", "by_verbs"),
    "features": ("library", "ray"),
}

dataset_options = together(
    click.option(
        "--dataset",
        required=True,
        metavar="NAME|FILE",
        help="charades, activitynet, tacos, didemo, qvhighlights, tempo, or your own labels as JSON Lines or CSV.",
    ),
    click.option("--data", type=_PATH, metavar="DIR", help="The folder with the annotation files and the videos."),
    click.option("--split", help="test, val, train, ood-1, ood-2, novel-word, novel-distribution..."),
    click.option("--features", type=_PATH, metavar="DIR", help="Precomputed clip features, in place of videos."),
)


@click.command("bench")
@dataset_options
@click.option("--predictions", type=_PATH, metavar="FILE", help="Score these, ours or QVHighlights'. Loads no model.")
@click.option("--save", type=_PATH, metavar="FILE", help="Write the predictions here, as JSON Lines.")
@click.option(
    "--sweep",
    multiple=True,
    is_flag=False,
    flag_value=EVERY_ABLATION,
    metavar="[OPTION[=A,B]]",
    help="Also run with each of these values of an option. Alone: every ablation of the paper.",
)
@click.option("--by-verbs", is_flag=True, help="Break the figures down by number of simple queries (Table 10).")
@click.option("--probe", is_flag=True, help="Test the encoder alone, with the retrieval tasks of Table 1.")
@click.option("--blind", is_flag=True, help="Print only the baselines that ignore the query. Loads no model.")
@click.option("--library", is_flag=True, help="Search all the videos for each query. A hit needs the right video.")
@click.option("--ray", metavar="ADDRESS", help="Index the videos on this Ray cluster first.")
@click.option(
    "--ties",
    type=click.Choice(["hit", "miss"]),
    default="hit",
    show_default=True,
    help="What an IoU equal to the threshold is.",
)
@click.option(
    "--past-end",
    type=click.Choice(["clip", "keep"]),
    default="clip",
    show_default=True,
    help="What to do with labels that end after the video.",
)
@click.option(
    "--min-confidence",
    default=0.5,
    show_default=True,
    help="The cut-off for F1, false alarms and misses, where events repeat or are absent.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@search_options
def command(as_json: bool, **options: Any) -> None:
    """Measure accuracy on a public benchmark, or on your own labels.

    Missing videos are counted, and the run is marked as partial. An interrupted run goes on where it stopped.
    """
    from zsvmr.bench import load_dataset, report
    from zsvmr.cli.bench_runs import build_runs
    from zsvmr.cli.bench_tables import print_report

    _check(options)
    unreadable = 0

    def fail(error: VideoError) -> None:
        nonlocal unreadable
        unreadable += 1
        complain(error)

    with reporting() as progress:
        clip = options["past_end"] == "clip"
        dataset = load_dataset(options["dataset"], options["data"], split=options["split"], clip=clip)
        reporter = report.Reporter(dataset, options["ties"] == "hit", options["min_confidence"], options["by_verbs"])
        runs = {}
        if options["predictions"]:
            result = reporter.of_file(options["predictions"])
        elif options["blind"]:
            result = reporter.of_no_answers()
        else:
            from zsvmr.bench import measure

            runs = build_runs(dataset, options, progress)
            measure.index_first(runs[""], options["ray"])
            if options["probe"]:
                result = measure.probe(runs[""], reporter, progress, fail)
            else:
                result = measure.accuracy(runs, reporter, progress, fail, save=options["save"])
    if as_json:
        click.echo(json.dumps(result))
    else:
        print_report(result)
    for run in runs.values():
        run.journal.discard()
    if unreadable:
        sys.exit(EXIT_ERROR)


def _check(options: dict[str, Any]) -> None:
    """Refuse now what would fail, or do harm, after hours of work."""
    for name, others in _CLASHES.items():
        for other in others:
            if options[name] and options[other]:
                raise click.UsageError(f"--{name} and --{other.replace('_', '-')} do not go together")
    if not 0 <= options["min_confidence"] <= 1:
        raise InputError(f"min-confidence must be from 0 to 1, not {options['min_confidence']}")
    if save := options["save"]:
        from zsvmr.bench.predictions import may_replace

        if save.is_dir() or not save.parent.is_dir() or not os.access(save.parent, os.W_OK):
            raise InputError(f"{save}: cannot write a file here")
        if not may_replace(save):
            raise InputError(f"{save}: holds something other than saved predictions; choose another name")
