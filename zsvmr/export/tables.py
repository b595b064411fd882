"""Moments as plain text: WebVTT cues and a spreadsheet."""

import csv
import html
from collections import defaultdict
from collections.abc import Iterable
from io import StringIO
from pathlib import Path

from zsvmr.clock import format_time
from zsvmr.export.plan import ExportPlan
from zsvmr.export.text import one_line, slug, track_label
from zsvmr.moments import Moment, Span
from zsvmr.notices import notify

COLUMNS = ("video", "query", "rank", "start", "end", "duration", "score", "confidence", "steps", "id")
FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def write_vtt(plan: ExportPlan) -> list[Path]:
    """Cues run on one video's clock, so several videos or tracks get a file each, named after `out` and the video."""
    by_video: dict[tuple[Path, str], list[Moment]] = defaultdict(list)
    for moment in plan.moments:
        by_video[Path(moment.video), track_label(moment)].append(moment)
    texts = {}
    for number, ((video, track), moments) in enumerate(by_video.items(), 1):
        own_name = plan.out.with_stem(f"{plan.out.stem}_{number}_{slug(video.stem)}" + (track and f"_{slug(track)}"))
        plan.check(target := plan.out if len(by_video) == 1 else own_name)
        cues = sorted((plan.span(moment), one_line(moment.query).strip() or "moment") for moment in moments)
        texts[target] = webvtt(cues)
    if len(texts) > 1:
        notify("export", f"cues belong to one video, so each of the {len(texts)} has its own file")
    return [path for target, text in texts.items() for path in plan.save(text, target)]


def webvtt(cues: Iterable[tuple[Span, str]]) -> str:
    return "WEBVTT\n" + "".join(
        f"\n{count}\n{_stamp(span.start)} --> {_stamp(max(span.end, span.start + 0.001))}\n"
        f"{html.escape(one_line(text), quote=False)}\n"
        for count, (span, text) in enumerate(cues, 1)
    )


def _stamp(seconds: float) -> str:
    minutes, thousandths = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{thousandths / 1000:06.3f}"


def write_csv(plan: ExportPlan) -> list[Path]:
    """The byte order mark tells Excel that the file is UTF-8."""
    table = StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
    extras = ["track"] * any(moment.track is not None for moment in plan.moments)
    extras += ["source", "said"] * any(moment.said for moment in plan.moments)
    writer.writerow([*COLUMNS, *extras])
    for moment in plan.moments:
        span = plan.span(moment)
        times = (round(seconds, 3) for seconds in (span.start, span.end, span.length))
        steps = " | ".join(f"{step.text} ({format_time(step.start)}-{format_time(step.end)})" for step in moment.steps)
        row = moment.video, moment.query, moment.rank, *times, moment.score, moment.confidence, steps, moment.id
        writer.writerow(
            [
                _as_text(cell) if isinstance(cell, str) else cell
                for cell in (*row, *(getattr(moment, name) for name in extras))
            ]
        )
    return plan.save("\ufeff" + table.getvalue())


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    cell = one_line(cell)
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_SIGNS) else cell
