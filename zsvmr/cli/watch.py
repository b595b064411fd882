"""`zsvmr watch`."""

import json
import select
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields
from typing import Any

import click

from zsvmr.cli.console import printable, reporting
from zsvmr.cli.locate import read_arguments
from zsvmr.cli.options import build_locator, request_options, search_options
from zsvmr.clock import format_clock, format_time
from zsvmr.errors import InputError, VideoError
from zsvmr.moments import Moment
from zsvmr.notices import notify
from zsvmr.request import Request


@click.command("watch")
@click.argument("arguments", nargs=-1, metavar="PATH... QUERY", type=click.Path(readable=False))
@click.option("--queries", metavar="FILE", type=click.Path(readable=False), help="One query a line.")
@click.option("--top", type=int, help="Stop after this many moments of each query.")
@click.option("--all", is_flag=True, hidden=True)
@request_options
@click.option("--once", is_flag=True, help="Stop when the footage that is there has been searched.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines on a terminal too.")
@search_options
def command(arguments: tuple[str, ...], queries: str | None, once: bool, as_json: bool, **settings: Any) -> None:
    """Print each new moment once, as the footage arrives.

    It begins with the footage that it has not searched before; --since now leaves that out.
    """
    from zsvmr.watching.watch import POLL_SECONDS, Watch, Watched  # PyAV would slow `zsvmr --help`.

    paths, batches = read_arguments(arguments, queries, None, settings["motion"], bool(settings["like"]))
    options = {each.name: settings.pop(each.name) for each in fields(Request) if each.name in settings}
    wanted: dict[tuple[Any, ...], list[Watched]] = {}
    for asked in (asked for batch in batches for asked in batch):
        if isinstance(asked, InputError):
            raise asked
        places = (asked.video,) if asked.video else tuple(paths)
        wanted.setdefault(places, []).append(Watched(asked.request(options), asked.id))
    if not wanted:
        raise InputError(f"{queries}: no queries in this file")
    write = (lambda moment: json.dumps(moment.to_json())) if as_json or not sys.stdout.isatty() else _line

    def deliver(moments: Sequence[Moment]) -> Callable[[], None]:
        text = "".join(write(moment) + "\n" for moment in moments)
        with suppress(OSError, ValueError):  # Wait here for a reader that lags, while nothing counts as reported yet.
            select.select([], [sys.stdout], [])
        return lambda: _print(text)

    def fail(error: VideoError) -> None:
        notify("unreadable", error.reason, error.path)

    with reporting() as progress:
        locator = build_locator(settings, progress)
        watches = [Watch(locator, places, each, fail) for places, each in wanted.items()]
        while watches:
            is_busy = [watch.step(deliver) for watch in watches]
            watches = [watch for watch in watches if not watch.is_done]
            if not any(is_busy):
                if once:
                    return
                time.sleep(POLL_SECONDS * bool(watches))


def _print(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def _line(moment: Moment) -> str:
    sure = "" if moment.confidence is None else f"{moment.confidence:.0%}"
    place = " + ".join(f"{part.video} {format_time(part.start)}-{format_time(part.end)}" for part in moment.pieces)
    cells = format_clock(moment.clock_start, moment.clock_end), moment.query, sure, place, moment.said
    return printable("  ".join(filter(None, cells)))
