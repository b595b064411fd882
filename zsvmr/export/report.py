"""One page that needs no other file, no script and no network."""

import html
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from string import Template

from zsvmr.clock import format_clock, format_time
from zsvmr.errors import VideoError
from zsvmr.export.plan import ExportPlan
from zsvmr.export.text import one_line, track_label
from zsvmr.export.thumbnail import thumbnails
from zsvmr.moments import Moment, Span
from zsvmr.notices import notify
from zsvmr.video import open_video

SHARES = (0.1, 0.5, 0.9)
"""How far through a moment each of its pictures is taken."""

Spans = list[tuple[Moment, Span]]
Pictures = dict[tuple[str, int | None, float], bytes | None]


def write_report(plan: ExportPlan) -> list[Path]:
    plan.check(plan.out)
    pictures = _pictures(plan)
    by_query: dict[str, list[str]] = defaultdict(list)
    for moment in plan.moments:
        by_query[moment.query].append(_card(moment, plan.spans(moment), pictures))
    videos = {part.video for moment in plan.moments for part in moment.pieces}
    page = Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        title=_safe(plan.moments[0].query if len(by_query) == 1 else "") or "Moments",
        summary=f"{_count(len(plan.moments), 'moment')} in {_count(len(videos), 'video')}",
        sections="".join(
            f'<section>\n<h2 dir="auto">{_safe(query) or "Moments"}</h2>\n{"".join(cards)}</section>\n'
            for query, cards in by_query.items()
        ),
    )
    return plan.save(page)


def _pictures(plan: ExportPlan) -> Pictures:
    """Each video is read once, in order. One that is out of reach costs the page only its pictures."""
    wanted: dict[tuple[str, int | None], set[float]] = defaultdict(set)
    for moment in plan.moments:
        for video, time in _times(plan.spans(moment)):
            wanted[video, moment.track].add(time)
    pictures: Pictures = {}
    total = sum(map(len, wanted.values()))
    for (video, track), unordered in wanted.items():
        try:
            with open_video(video, track=track) as reader:
                times = sorted(time for time in unordered if time <= reader.info.duration)
                for time, picture in zip(times, thumbnails(reader, times), strict=True):
                    pictures[video, track, time] = picture
                    plan.progress("Making thumbnails", len(pictures), total)
        except VideoError as error:
            notify("export", f"{error.reason}; the report has no pictures of it", error.path)
    plan.progress("Making thumbnails", total, total)
    return pictures


def _times(spans: Spans) -> Iterator[tuple[str, float]]:
    for share in SHARES:
        left = share * sum(span.length for _, span in spans)
        for piece, span in spans:
            if left < span.length:
                yield piece.video, span.start + left
                break
            left -= span.length


def _card(moment: Moment, spans: Spans, pictures: Pictures) -> str:
    strip = "".join(
        f'<img alt="The picture at {format_time(time)}" src="data:image/jpeg;base64,{b64encode(picture).decode()}">'
        if (picture := pictures.get((video, moment.track, time)))
        else '<span class="absent">No picture</span>'
        for video, time in _times(spans)
    )
    certainty = f"Score {moment.score:.3f}"
    if moment.confidence is not None:
        certainty = f'<meter value="{moment.confidence:.3f}"></meter> Confidence {moment.confidence:.0%}'
    track = f", {label}" if (label := track_label(moment)) else ""
    steps = "".join(
        f"<li><bdi>{_safe(step.text)}</bdi> <span>{_range(step.start, step.end)}</span></li>" for step in moment.steps
    )
    said = f'<p dir="auto"><q>{_safe(moment.said)}</q></p>\n' if moment.said else ""
    heading = format_clock(moment.clock_start, moment.clock_end) or _range(spans[0][1].start, spans[-1][1].end)
    places = "".join(
        f'<p class="video"><bdi>{_safe(piece.video)}</bdi>{track}'
        + f", {_range(span.start, span.end)}" * bool(moment.clock_start or moment.parts)
        + "</p>\n"
        for piece, span in spans
    )
    length = sum(span.length for _, span in spans)
    return (
        f'<article>\n<div class="strip">{strip}</div>\n<div>\n'
        f"<h3><span>#{_safe(moment.rank)}</span> {heading} <span>{length:.1f} s</span></h3>\n"
        f"{places}<p>{certainty}</p>\n"
        f"{said}{steps and f'<ol>{steps}</ol>'}\n</div>\n</article>\n"
    )


def _range(start: float, end: float) -> str:
    return f"{format_time(start)} – {format_time(end)}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _safe(text: object) -> str:
    return html.escape(one_line(text))
