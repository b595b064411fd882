"""`zsvmr cache`."""

import json
from dataclasses import asdict

import click

from zsvmr.cli.console import printable, reporting
from zsvmr.clock import format_time
from zsvmr.encoders.prepared import remove_outdated
from zsvmr.folders import models_folder, store_folder
from zsvmr.store import upkeep


@click.group("cache")
def command() -> None:
    """Inspect, prune or clear the store of frame vectors."""


@command.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def info(as_json: bool) -> None:
    """Say where the store is and what it holds."""
    with reporting():
        summary = upkeep.describe(store_folder())
    if as_json:
        click.echo(json.dumps(asdict(summary) | {"models": str(models_folder())}))
        return
    vectors = ", ".join(f"{count:,} in {precision}" for precision, count in summary.vectors.items())
    click.echo(f"store    {printable(summary.folder)} (format {summary.format}, {summary.bytes / 1e6:,.1f} MB)")
    click.echo(f"videos   {summary.videos:,}, lasting {format_time(summary.seconds)}")
    click.echo(f"vectors  {vectors or 0}")
    click.echo(f"models   {printable(models_folder())}")


@command.command()
@click.option("--out-of-reach", is_flag=True, help="Also forget videos whose drive or folder is not there now.")
def prune(out_of_reach: bool) -> None:
    """Forget deleted and changed videos, and models prepared for an older torch."""
    with reporting():
        outdated = remove_outdated()
        before = upkeep.describe(store_folder())
        upkeep.prune(store_folder(), out_of_reach=out_of_reach)
        after = upkeep.describe(store_folder())
    freed = (outdated + max(0, before.bytes - after.bytes)) / 1e6
    click.echo(f"{before.videos - after.videos} videos forgotten, {after.videos} kept, {freed:,.1f} MB freed")


@command.command()
def clear() -> None:
    """Forget every video. The models stay."""
    with reporting():
        upkeep.clear(store_folder())
    click.echo("The store is empty.")
