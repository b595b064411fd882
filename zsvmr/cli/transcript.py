"""`zsvmr transcript`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from zsvmr.cli.console import complain, reporting
from zsvmr.cli.options import device_option, whisper_option
from zsvmr.moments import Span

EXIT_NOTHING = 1


@click.command("transcript")
@click.argument("video", type=click.Path(readable=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines: each sentence with its timed words.")
@whisper_option
@device_option
def command(video: Path, as_json: bool, **settings: Any) -> None:
    """Print what is said in a video, as WebVTT.

    Its captions are used if it has any. Exit 1 if nothing is said.
    """
    from zsvmr.export.tables import webvtt
    from zsvmr.locator import Locator

    with reporting() as progress:
        sentences = Locator(progress=progress, **settings).transcript(video)
    if as_json:
        text = "".join(json.dumps(sentence.to_json()) + "\n" for sentence in sentences)
    else:
        text = webvtt((Span(sentence.start, sentence.end), sentence.text) for sentence in sentences)
    click.echo(text.encode(), nl=False)
    if not sentences:
        complain(f"{video}: nothing is said")
        sys.exit(EXIT_NOTHING)
