"""Print moments: a table for a person, JSON Lines for a program."""

import json
import sys
from collections.abc import Sequence

from zsvmr.cli.console import printable
from zsvmr.clock import format_clock, format_time
from zsvmr.moments import Moment
from zsvmr.request import LIKELY, Result

MOST_SAID = 160
"""Characters of what is said that the table shows."""


def print_json(moments: Sequence[Moment]) -> None:
    sys.stdout.write("".join(json.dumps(moment.to_json()) + "\n" for moment in moments))
    sys.stdout.flush()


def print_table(query: str, result: Result, *, many_videos: bool) -> None:
    from rich.console import Console
    from rich.table import Table

    moments = result.moments
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(printable(query), style="bold")
    confidences = [moment.confidence for moment in moments if moment.confidence is not None]
    table = Table(box=None, header_style="dim", pad_edge=False)
    has_clock = any(moment.clock_start for moment in moments)
    many_videos |= any(moment.parts for moment in moments)
    for heading in ["#", *["when"] * has_clock, "start", "end", "score", *["confidence"] * bool(confidences)]:
        table.add_column(heading, justify="right", no_wrap=True)
    has_steps = any(len(moment.steps) > 1 for moment in moments)
    has_words = any(moment.said for moment in moments)
    for heading in ["video"] * many_videos + ["steps"] * has_steps + ["said"] * has_words:
        table.add_column(heading, overflow="fold")
    for moment in moments:
        parts = moment.pieces
        cells = [str(moment.rank), *[format_clock(moment.clock_start, moment.clock_end)] * has_clock]
        cells += ["\n".join(format_time(getattr(part, end)) for part in parts) for end in ("start", "end")]
        cells += [f"{moment.score:.2f}"]
        is_unlikely = moment.confidence is not None and moment.confidence < LIKELY
        cells += ["unlikely " * is_unlikely + f"{moment.confidence or 0:.0%}"] * bool(confidences)
        cells += ["\n".join(printable(part.video) for part in parts)] * many_videos
        steps = (f"{format_time(step.start)}-{format_time(step.end)} {printable(step.text)}" for step in moment.steps)
        cells += ["\n".join(steps)] * has_steps + [_shortened(printable(moment.said or ""))] * has_words
        table.add_row(*cells, style="dim" if is_unlikely else None)
    console.print(table if moments else "Nothing found.")
    if result.is_every:
        count = len(moments) + result.more
        console.print(f"{count:,} occurrence{'s' * (count != 1)}", style="bold")
    if confidences and max(confidences) < LIKELY:
        console.print(f"This is probably not in {'these videos' if many_videos else 'this video'}.", style="yellow")
    console.print()


def _shortened(text: str) -> str:
    return text if len(text) <= MOST_SAID else f"{text[:MOST_SAID]}…"
