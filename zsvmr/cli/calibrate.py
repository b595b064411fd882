"""`zsvmr calibrate`."""

import sys
from typing import Any

import click

from zsvmr.cli.bench import EXIT_ERROR, dataset_options
from zsvmr.cli.bench_runs import open_corpus
from zsvmr.cli.console import complain, printable, reporting
from zsvmr.cli.options import model_options, reader_options
from zsvmr.errors import VideoError


@click.command("calibrate")
@dataset_options
@model_options
@reader_options
def command(**options: Any) -> None:
    """Give a model a confidence, from labelled moments.

    Every later search with that model uses it. Delete the file that is named at the end to undo that.
    """
    from zsvmr.bench import load_dataset
    from zsvmr.bench.calibration import calibrate
    from zsvmr.calibrations import save_calibration

    unreadable: list[VideoError] = []
    with reporting() as progress:
        dataset = load_dataset(options["dataset"], options["data"], split=options["split"])
        corpus, locator = open_corpus(dataset, options, progress, 0)
        fitted = calibrate(dataset, corpus, locator, progress, unreadable.append)
        path = save_calibration(locator.encoder.identity, fitted.calibration)
    for error in unreadable:
        complain(error)
    click.echo(
        f"{printable(locator.encoder.name)}: fitted to {fitted.queries:,} queries.\n"
        f"On queries left out in turn, answers at 0.5 or more found {fitted.recall:.0%} of the labelled moments, "
        f"and {fitted.precision:.0%} of them were right.\n"
        f"Saved in {printable(path)}"
    )
    if unreadable:
        sys.exit(EXIT_ERROR)
