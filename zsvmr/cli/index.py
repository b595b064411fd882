"""`zsvmr index`."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from zsvmr.cli.console import complain, printable, reporting
from zsvmr.cli.options import build_locator, search_options
from zsvmr.clock import format_time


@click.command("index")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False, path_type=Path))
@click.option("--ray", metavar="ADDRESS", help="Encode on a running Ray cluster: HOST:PORT, or auto.")
@click.option("--json", "as_json", is_flag=True, help="Print the account as one JSON object.")
@search_options
def command(paths: tuple[Path, ...], ray: str | None, as_json: bool, **settings: Any) -> None:
    """Encode videos ahead of time.

    Only what is new or changed is encoded, and an interrupted run resumes where it stopped.
    """
    with reporting() as progress:
        report = build_locator(settings, progress).index(paths, ray=ray)
    for error in report.skipped:
        complain(error)
    if as_json:
        click.echo(json.dumps(report.to_json()))
    else:
        for path, spans in report.unreadable.items():
            for span in spans:
                click.echo(f"{printable(path)}: could not read {format_time(span.start)} to {format_time(span.end)}")
        for reason, count in Counter(report.passed_over.values()).most_common():
            click.echo(f"{count} passed over: {printable(reason)}")
        click.echo(
            f"{len(report.indexed)} indexed, {len(report.unchanged)} unchanged, "
            f"{len(report.duplicates)} duplicates, {len(report.skipped)} skipped"
            + (f", {len(report.out_of_reach)} out of reach" if report.out_of_reach else "")
        )
    if report.skipped:
        sys.exit(2)
