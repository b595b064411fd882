"""`zsvmr explain`."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from zsvmr.cli.console import reporting
from zsvmr.cli.options import build_locator, search_options, steering_options
from zsvmr.request import Request


@click.command("explain")
@click.argument("video", type=click.Path(readable=False, path_type=Path))
@click.argument("query")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(readable=False, path_type=Path),
    help="The picture: a .png, .jpg, .svg or .pdf file.",
)
@click.option("--top", default=5, show_default=True, help="Moments to mark.")
@steering_options
@search_options
def command(video: Path, query: str, output: Path, top: int, **settings: Any) -> None:
    """Draw why an answer was given.

    The picture shows the parse, each event's scores and proposals, the chosen span and frames from it.
    """
    from zsvmr.explain import explain

    options = {each.name: settings.pop(each.name) for each in fields(Request) if each.name in settings}
    with reporting() as progress:
        explain(build_locator(settings, progress), video, query, output, top=top, **options)
