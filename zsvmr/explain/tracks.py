"""Rows along the time axis: the film, the ranked answers, and each event's curve with its proposals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from zsvmr.explain.film import BAND_INCHES, FrameSource, draw_band
from zsvmr.explain.page import CHOSEN, INK, INNER, MUTED, Page, event_colour, show_time, span_text, wrap
from zsvmr.explain.parse import MOST_EVENTS, event_label
from zsvmr.language.query import Event
from zsvmr.methods.base import Answer, Candidate, Curve
from zsvmr.moments import Span

CLOSE_UP_BELOW = 0.2
"""The answer gets a column of its own if it and its surroundings fill less than this share of the video."""
THINNEST_INCHES = 0.04
MOST_PROPOSALS = 16


@dataclass(frozen=True)
class View:
    """A column of the page, and the time that it shows."""

    span: Span
    left: float
    width: float

    def axes(self, page: Page, height: float, *, labels: bool = False) -> Axes:
        axes = page.axes(height, self.left, self.width)
        show_time(axes, self.span, self.width, labels=labels)
        return axes

    def bar(self, span: Span) -> tuple[float, float]:
        """The start and length of a bar that stays visible however short the span is."""
        length = max(span.length, THINNEST_INCHES / self.width * self.span.length)
        return (span.start + span.end - length) / 2, length


def choose_views(answer: Answer, extent: Span) -> list[View]:
    """The whole video, and beside it a close-up where the answer would be too small to see."""
    if answer.candidates:
        best = answer.candidates[0]
        steps = [Span(step.start, step.end) for step in best.steps]
        focus = best.span
        for step in steps:
            if focus.hull(step).length < 10 * best.span.length:
                focus = focus.hull(step)
        room = max(focus.length * 0.6, 4)
        close = Span(max(focus.start - room, extent.start), min(focus.end + room, extent.end))
        if close.length < CLOSE_UP_BELOW * extent.length:
            return [View(extent, 0, INNER * 0.56), View(close, INNER * 0.6, INNER * 0.4)]
    return [View(extent, 0, INNER)]


def draw_tracks(page: Page, answer: Answer, extent: Span, frames: FrameSource) -> None:
    views = choose_views(answer, extent)
    page.heading("Video and ranked answers" if len(views) == 1 else "The whole video, and a close-up of the answer")
    for view in views:
        draw_band(page, frames, view.span, view.left, view.width)
    page.top += BAND_INCHES + 0.05
    height = 0.2 * (max(lanes([candidate.span for candidate in answer.candidates]), default=0) + 1.1)
    for view in views:
        _draw_answers(view.axes(page, height, labels=True), view, answer.candidates)
    page.top += height + 0.15
    if not answer.curves:
        return
    page.heading("Score of each frame; below it the proposals, the darker the better")
    events = answer.query.events
    for curve, index in _numbered(answer.curves, events):
        is_event = any(curve.text in (event.text, *event.readings) for event in events[index : index + 1])
        colour = event_colour(index) if is_event else MUTED
        title = f"{event_label(index)}  " * is_event + "in speech: " * (curve.source == "speech") + curve.text
        page.line(wrap(title, INNER, 9.5), color=colour)
        if curve.states:
            page.line(wrap("from “{}” to “{}”".format(*curve.states), INNER, 9.5), color=MUTED)
        for view in views:
            _draw_curve(view.axes(page, 0.85), view, curve, answer.candidates[:1], colour)
        page.top += 0.88
        proposals = sorted(curve.proposals, key=lambda proposal: -proposal.score)[:MOST_PROPOSALS]
        height = 0.05 + 0.08 * (max(lanes([proposal.span for proposal in proposals]), default=0) + 1)
        for view in views:
            _draw_proposals(view.axes(page, height, labels=True), view, proposals, colour)
        page.top += height + 0.32


def _numbered(curves: Sequence[Curve], events: Sequence[Event]) -> list[tuple[Curve, int]]:
    """The curves to draw, each with the number of its event. An event's speech follows its picture."""
    numbered: list[tuple[Curve, int]] = []
    for curve in curves:
        last, index = numbered[-1] if numbered else (curve, -1)
        is_reading = 0 <= index < len(events) and curve.text != last.text and curve.text in events[index].readings
        is_next = not is_reading and (last.text != curve.text or last.source == curve.source)
        numbered.append((curve, index + is_next))
    return [(curve, index) for curve, index in numbered if index < MOST_EVENTS]


def lanes(spans: Sequence[Span]) -> list[int]:
    """For each span, the first lane in which it overlaps no earlier one."""
    chosen: list[int] = []
    for span in spans:
        taken = {lane for lane, other in zip(chosen, spans, strict=False) if span.overlap(other)}
        chosen.append(min(set(range(len(taken) + 1)) - taken))
    return chosen


def _draw_answers(axes: Axes, view: View, candidates: Sequence[Candidate]) -> None:
    rows = lanes([candidate.span for candidate in candidates])
    axes.set_ylim(max(rows, default=0) + 1.1, 0)
    for rank, (candidate, row) in reversed(list(enumerate(zip(candidates, rows, strict=True), 1))):
        if not candidate.span.overlap(view.span):
            continue
        colour = CHOSEN if rank == 1 else "#c3cad3"
        axes.broken_barh(
            [view.bar(candidate.span)], (row + 0.05, 0.9), facecolor=colour, edgecolor="white", linewidth=0.6
        )
        start, end = max(candidate.span.start, view.span.start), min(candidate.span.end, view.span.end)
        inches = (end - start) / view.span.length * view.width
        if inches > 0.15:
            label = f"{rank}   {span_text(candidate.span)}" if inches > 1.7 else str(rank)
            axes.text(
                (start + end) / 2,
                row + 0.55,
                label,
                ha="center",
                va="center",
                size=8,
                color="white" if rank == 1 else INK,
            )
        else:
            axes.annotate(
                str(rank),
                (end, row + 0.55),
                (2, 0),
                textcoords="offset points",
                va="center",
                size=8,
                color=CHOSEN if rank == 1 else MUTED,
            )


def _draw_curve(axes: Axes, view: View, curve: Curve, best: Sequence[Candidate], colour: str) -> None:
    """The scores, filled in where the best answer places this event."""
    axes.plot(curve.times, curve.scores, color=colour, linewidth=1.3 if view.span.length < 300 else 0.5)
    axes.margins(y=0.08)
    axes.set_ylim(axes.get_ylim())
    axes.spines["bottom"].set_visible(False)
    if not view.left:
        axes.yaxis.set_major_locator(MaxNLocator(3))
        axes.tick_params(axis="y", length=0)
    for candidate in best:
        start, length = view.bar(candidate.span)
        axes.axvspan(start, start + length, color=CHOSEN, alpha=0.12, linewidth=0)
        own = [Span(step.start, step.end) for step in candidate.steps if step.text == curve.text]
        for span in own if candidate.steps else [candidate.span]:
            times = np.union1d(
                curve.times[(curve.times > span.start) & (curve.times < span.end)], [span.start, span.end]
            )
            axes.fill_between(
                times,
                np.interp(times, curve.times, curve.scores),
                axes.get_ylim()[0],
                color=colour,
                alpha=0.35,
                linewidth=0,
            )


def _draw_proposals(axes: Axes, view: View, proposals: Sequence[Candidate], colour: str) -> None:
    rows = lanes([proposal.span for proposal in proposals])
    axes.set_ylim(max(rows, default=0) + 1.3, 0)
    scores = [proposal.score for proposal in proposals]
    for proposal, row in zip(proposals, rows, strict=True):
        strength = float(np.interp(proposal.score, [min(scores), max(scores)], [0.15, 1]))
        axes.broken_barh(
            [view.bar(proposal.span)],
            (row + 0.1, 0.8),
            facecolor=colour,
            alpha=strength,
            edgecolor="white",
            linewidth=0.6,
        )
