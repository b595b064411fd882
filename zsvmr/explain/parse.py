"""The parse: one card for each event."""

from typing import Any

from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from zsvmr.explain.page import INNER, MUTED, Page, event_colour, wrap
from zsvmr.language.query import Query

CARDS_A_ROW, MOST_EVENTS = 4, 12


def event_label(index: int) -> str:
    """A, B, C... so that events are not confused with ranks or ordinals."""
    return chr(ord("A") + index) if index < 26 else f"Z{index - 24}"


def describe(query: Query, index: int) -> str:
    """An event's part in the sentence, such as "asked for · occurrence 2 · after B".

    A relation between two events that are asked for is noted only on the later one.
    """
    event = query.events[index]
    notes = ["asked for" if event.asked else "anchor"]
    if event.ordinal == -1:
        notes.append("last occurrence")
    elif event.ordinal:
        notes.append(f"occurrence {abs(event.ordinal)}" + " from the end" * (event.ordinal < 0))
    if event.place:
        notes.append(f"at the {event.place}")
    for relation in query.relations:
        between_equals = query.events[relation.first].asked and query.events[relation.second].asked
        if between_equals and index < max(relation.first, relation.second):
            continue
        if relation.first == index:
            notes.append(f"{relation.kind} {event_label(relation.second)}")
        elif relation.second == index:
            notes.append(f"{'after' if relation.kind == 'before' else 'during'} {event_label(relation.first)}")
    return " · ".join(notes)


def remarks(query: Query) -> list[str]:
    """A line for each event's negation and choice, and for each part that was not searched for."""
    lines = []
    for index, event in enumerate(query.events):
        lines += [f"{event_label(index)} rules out: {', '.join(event.without)}"] * bool(event.without)
        lines += [f"{event_label(index)} is any of: {' | '.join(event.choices)}"] * bool(event.choices)
    return lines[:MOST_EVENTS] + [f"Cannot be checked: {part}" for part in query.unmet]


def draw_parse(page: Page, query: Query) -> None:
    events = query.events[:MOST_EVENTS]
    page.heading("Parse" if events == query.events else f"Parse: the first {len(events)} of {len(query.events)} events")
    columns = min(max(len(events), 2), CARDS_A_ROW)
    width = (INNER + 0.12) / columns - 0.12
    for first in range(0, len(events), columns):
        texts = [wrap(event.text, width - 0.5, 10, 3) for event in events[first : first + columns]]
        height = 0.4 + 0.17 * max(text.count("\n") + 1 for text in texts)
        for index, text in enumerate(texts, first):
            colour, asked = event_colour(index), events[index].asked
            card = page.axes(height, (index - first) * (width + 0.12), width)
            card.set(xlim=(0, width), ylim=(height, 0))
            look: dict[str, Any] = {
                "facecolor": to_rgba(colour, 0.1 * asked),
                "edgecolor": colour,
                "linestyle": "-" if asked else "--",
            }
            card.add_patch(Rectangle((0, 0), width, height, clip_on=False, **look))
            card.text(0.12, 0.22, event_label(index), color=colour, size=11, weight="bold")
            card.text(0.38, 0.1, text, size=10, va="top")
            card.text(0.38, height - 0.1, wrap(describe(query, index), width - 0.35, 8), size=8, color=MUTED)
        page.top += height + 0.1
    for note in remarks(query):
        page.line(wrap(note, INNER, 9.5), color=MUTED)
