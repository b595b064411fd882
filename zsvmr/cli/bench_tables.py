"""A benchmark's report, for people."""

from collections.abc import Iterable, Mapping
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Table

from zsvmr.cli.console import printable

HEADLINES = ("R1@0.3", "R1@0.5", "R1@0.7", "Rank@1", "Rank@5", "mIoU", "mAP", "F1", "AUROC")
"""The figures that a sweep or a breakdown shows."""
WIDE = 200

Fields = Mapping[str, Any]


def print_report(report: Fields) -> None:
    for line in _heading(report):
        click.echo(printable(line))
    columns = {report.get("method", "predictions"): report} if report["metrics"] else {}
    columns |= report["baselines"] | {f"published: {by}": {"metrics": each} for by, each in report["published"].items()}
    print_figures(columns)

    headlines = [name for name in HEADLINES if name in report["metrics"]]
    for title in ("kind", "simple_queries"):
        if groups := report.get(f"by_{title}"):
            rows = ([key, str(each["queries"]), *(_cell(each, n) for n in headlines)] for key, each in groups.items())
            _print_table([title.replace("_", " "), "queries", *headlines], rows)
    if sweep := report.get("sweep"):
        rows = (
            [title, *(_cell(each, name) for name in headlines), _cell(each.get("gain", {}), "mIoU", sign="+")]
            for title, each in ({"as given": report} | sweep).items()
        )
        _print_table(["sweep", *headlines, "change in mIoU"], rows)


def print_figures(columns: Mapping[str, Fields]) -> None:
    """A row for each metric. Each column has `metrics`, and may have `intervals`."""
    names = dict.fromkeys(name for figures in columns.values() for name in figures["metrics"])
    _print_table(["", *columns], ([name, *(_cell(figures, name) for figures in columns.values())] for name in names))


def _heading(report: Fields) -> Iterable[str]:
    name = " ".join(filter(None, (report["dataset"], report["split"])))
    yield f"{name}: {report['queries']:,} queries in {report['videos']:,} videos"
    if report["partial"]:
        yield (
            f"PARTIAL: {report['missing_videos']:,} videos with {report['missing_queries']:,} queries are missing, "
            "so these figures do not compare with any for the whole set"
        )
    if report["dropped_rows"]:
        yield f"{report['dropped_rows']:,} rows are left out: inverted, past the end, or not of this split"
    if report.get("unanswered"):
        yield f"{report['unanswered']:,} queries have no answer"
    settings = report.get("settings", {}) | {"model": report.get("model"), "predictions": report.get("predictions")}
    yield ", ".join([f"zsvmr {report['version']}", *(f"{k}={v}" for k, v in settings.items() if v is not None)])
    rule, has_cut_off = report["rule"], {"false_alarms", "F1"} & report["metrics"].keys()
    yield (
        f"In percent, with 95% intervals over videos. An IoU at the threshold is a {rule['ties']}. "
        f"Labels past the end are {'clipped' if rule['past_end'] == 'clip' else 'kept'}."
        + (f" Confidence under {rule['min_confidence']:g} means absent." if has_cut_off else "")
    )


def _cell(figures: Fields, name: str, *, sign: str = "") -> str:
    if name not in figures.get("metrics", {}):
        return ""
    interval = figures.get("intervals", {}).get(name)
    return f"{figures['metrics'][name]:{sign}.2f}" + (" [{:.1f}, {:.1f}]".format(*interval) if interval else "")


def _print_table(headings: list[str], rows: Iterable[list[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings:
        table.add_column(printable(heading), overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else WIDE
    console.print(table)
