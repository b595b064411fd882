"""`zsvmr download`."""

from typing import Any

import click
import numpy as np

from zsvmr.cli.console import printable, reporting
from zsvmr.cli.options import build_encoder, model_options, whisper_option
from zsvmr.encoders.base import Contrasting
from zsvmr.language import fetch_parser


@click.command("download")
@model_options
@whisper_option
def command(**settings: Any) -> None:
    """Fetch and prepare everything needed to work offline."""
    from zsvmr.speech.meaning import Meaning
    from zsvmr.speech.transcriber import Transcriber

    with reporting() as progress:
        encoder = build_encoder(settings, progress)
        encoder.encode_texts(["a black frame"])
        if isinstance(encoder, Contrasting):
            encoder.contrast()
        encoder.encode_frames([np.zeros((encoder.fit.height, encoder.fit.width, 3), np.uint8)])
        fetch_parser()
        Transcriber(settings["whisper"], settings["device"], progress).load()
        Meaning(settings["device"], progress).phrase("a word")
    click.echo(f"{printable(encoder.name)} ({encoder.precision}), the parser and the speech models are ready.")
