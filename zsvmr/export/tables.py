"""Moments as plain text: WebVTT cues and a spreadsheet."""

import csv
import html
from collections import defaultdict
from collections.abc import Iterable
from io import StringIO
from pathlib import Path

from zsvmr.clock import format_clock, format_time
from zsvmr.export.plan import ExportPlan
from zsvmr.export.text import one_line, slug, track_label
from zsvmr.moments import Span
from zsvmr.notices import notify

COLUMNS = ("video", "query", "rank", "start", "end", "duration", "score", "confidence", "steps", "id")
FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def write_vtt(plan: ExportPlan) -> list[Path]:
    """Cues run on one video's clock, so several videos or tracks get a file each, named after `out` and the video."""
    by_video: dict[tuple[Path, str], list[tuple[Span, str]]] = defaultdict(list)
    for moment in plan.moments:
        clock = format_clock(moment.clock_start, moment.clock_end)
        text = (one_line(moment.query).strip() or "moment") + (clock and f" ({clock})")
        for piece, span in plan.spans(moment):
            by_video[Path(piece.video), track_label(moment)].append((span, text))
    texts = {}
    for number, ((video, track), cues) in enumerate(by_video.items(), 1):
        own_name = plan.out.with_stem(f"{plan.out.stem}_{number}_{slug(video.stem)}" + (track and f"_{slug(track)}"))
        plan.check(target := plan.out if len(by_video) == 1 else own_name)
        texts[target] = webvtt(sorted(cues))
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
    extras += ["clock_start", "clock_end"] * any(moment.clock_start for moment in plan.moments)
    has_parts = any(moment.parts for moment in plan.moments)
    writer.writerow([*COLUMNS, *extras, *["parts"] * has_parts])
    for moment in plan.moments:
        spans = plan.spans(moment)
        first, length = spans[0][1], sum(span.length for _, span in spans)
        times = (round(seconds, 3) for seconds in (first.start, first.end, length))
        steps = _listed((step.text, Span(step.start, step.end)) for step in moment.steps)
        parts = _listed((piece.video, span) for piece, span in spans if moment.parts)
        row = moment.video, moment.query, moment.rank, *times, moment.score, moment.confidence, steps, moment.id
        writer.writerow(
            [
                _as_text(cell) if isinstance(cell, str) else cell
                for cell in (*row, *(getattr(moment, name) for name in extras), *[parts] * has_parts)
            ]
        )
    return plan.save("\ufeff" + table.getvalue())


def _listed(named: Iterable[tuple[str, Span]]) -> str:
    return " | ".join(f"{name} ({format_time(span.start)}-{format_time(span.end)})" for name, span in named)


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    cell = one_line(cell)
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_SIGNS) else cell
