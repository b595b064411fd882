"""Narrow a library to what a request is about, and tell the user what that leaves out."""

from collections.abc import Sequence
from dataclasses import replace

from zsvmr.clock import format_time
from zsvmr.methods.base import Candidate, Method
from zsvmr.methods.motion import find_movement
from zsvmr.moments import ALL_TIME, Footage, Span
from zsvmr.notices import notify
from zsvmr.recordings.coverage import note_gaps, note_outside, window_of
from zsvmr.recordings.names import read_name
from zsvmr.recordings.recording import Recording
from zsvmr.recordings.when import describe
from zsvmr.request import Request
from zsvmr.store.files import Video
from zsvmr.store.indexer import StoredFootage
from zsvmr.store.library import Library
from zsvmr.store.scope import Scope
from zsvmr.store.selection import Selection

Found = list[tuple[int, Candidate]]
"""Candidates, each with the number of its recording."""

SHORTEST = 1.0
"""What a gap cuts off a moment is a moment too, unless it is shorter than this."""


def as_meant(request: Request, selection: Selection) -> Request:
    """Words of the clock are part of what is looked for if the footage has no clock, as in "what is on tonight".

    Most videos have a time in their metadata. There, a day that is named with no digits must also fit the footage.
    """
    if not (request.phrase and request.period):
        return request
    if covered := selection.covered:
        is_exact = any(map(str.isdigit, f"{request.phrase.since}{request.phrase.until}"))
        if is_exact or request.period.on(covered).overlap(covered) or any(map(is_named, selection.found)):
            return request
    return replace(request, clock_words=False)


def is_named(video: Video) -> bool:
    """Whether its name says when it was recorded."""
    return read_name(video.path).start is not None


def has_clock(footage: Footage) -> bool:
    if isinstance(footage, Recording):
        return footage.links[0].clock is not None
    return isinstance(footage, StoredFootage) and is_named(footage.video)


def recordings_for(library: Library, request: Request, method: Method) -> list[Recording[Video]]:
    """Files are searched apart if the request counts seconds in each, or if the method samples each as a whole."""
    is_joined = request.within == ALL_TIME and (request.motion or method.gap)
    recordings, selection = list(library.recordings if is_joined else library.apart()), library.selection
    if not request.period:
        return recordings
    if undated := [links[0].file.path for links in selection.chains if not links[0].clock]:
        others = f", like {len(undated) - 1:,} more" if len(undated) > 1 else ""
        notify("clock", f"not searched{others}: neither its name nor its metadata say when it was recorded", undated[0])
    if not selection.covered:
        return []
    span = request.period.on(selection.covered)
    windows = ((each, window_of(each.links, span)) for each in recordings)
    return [narrow for each, window in windows if window and (narrow := each.narrowed(window))]


def scope_of(library: Library, request: Request, method: Method) -> Scope:
    recordings, covered = recordings_for(library, request, method), library.selection.covered
    if request.period and covered:
        span = request.period.on(covered)
        if any(window_of(links, span) for links in library.selection.chains):
            notify("clock", f"searching {describe(span)}")
        else:
            note_outside(span, covered)
    if recordings and request.within.start >= (longest := max(each.duration for each in recordings)):
        advice = "; for a time of day, use --since and --until" * bool(covered)
        start, end = format_time(request.within.start), format_time(longest)
        notify("clock", f"the range starts at {start}, and the longest video ends at {end}{advice}")
        if covered:
            notify("clock", f"the footage runs {describe(covered)}")
    for recording in recordings:
        note_gaps(recording)
    return Scope(library, recordings)


def movement(scope: Scope, request: Request) -> Found:
    """The most first."""
    found = []
    for index, recording in enumerate(scope.recordings):
        extent, within = recording.extent, request.within
        covered = recording.between_gaps(Span(max(extent.start, within.start), min(extent.end, within.end)))
        found += [(index, each) for each in find_movement(recording.activity(), covered, request.region)]
    return sorted(found, key=lambda pair: -pair[1].score)


def parted_at_gaps(found: Found, recordings: Sequence[Recording[Video]]) -> Found:
    """Nothing shows that one event went on through a gap. A sequence of events may well have one between its steps."""
    parted = []
    for index, candidate in found:
        pieces = recordings[index].between_gaps(candidate.span)
        if len(candidate.steps) > 1 or pieces in ([], [candidate.span]):
            parted.append((index, candidate))
            continue
        for span in [piece for piece in pieces if piece.length > SHORTEST] or pieces[:1]:
            steps = tuple(replace(step, start=span.start, end=span.end) for step in candidate.steps)
            parted.append((index, replace(candidate, span=span, steps=steps)))
    return parted
