"""`zsvmr download`."""

from typing import Any

import click
import numpy as np

from zsvmr.cli.console import printable, reporting
from zsvmr.cli.options import build_encoder, model_options
from zsvmr.encoders.base import Contrasting
from zsvmr.language import fetch_parser


@click.command("download")
@model_options
def command(**settings: Any) -> None:
    """Fetch and prepare everything needed to work offline."""
    with reporting() as progress:
        encoder = build_encoder(settings, progress)
        encoder.encode_texts(["a black frame"])
        if isinstance(encoder, Contrasting):
            encoder.contrast()
        encoder.encode_frames([np.zeros((encoder.fit.height, encoder.fit.width, 3), np.uint8)])
        fetch_parser()
    click.echo(f"{printable(encoder.name)} ({encoder.precision}) and the parser are ready.")
