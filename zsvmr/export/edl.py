"""A CMX 3600 edit decision list. OpenTimelineIO's adapter writes no FCM line and cannot be told to drop frames."""

from pathlib import Path

from zsvmr.errors import InputError
from zsvmr.export.plan import ExportPlan
from zsvmr.export.sequence import REEL_LENGTH, Edit, arrange, note_other_pictures
from zsvmr.export.text import one_line, track_label
from zsvmr.export.timecode import TimecodeRate
from zsvmr.notices import notify

MAX_EVENTS, MAX_CHANNELS = 999, 2


def write_edl(plan: ExportPlan) -> list[Path]:
    if (events := sum(len(moment.pieces) for moment in plan.moments)) > MAX_EVENTS:
        raise InputError(f"an EDL holds {MAX_EVENTS} events, not {events}; use otio, fcpxml or xml")
    sequence = arrange(plan.cuts())
    note_other_pictures(sequence)
    record = mode = sequence.timecode
    lines = [f"TITLE: {sequence.title}", _mode_line(mode)]
    for number, edit in enumerate(sequence.edits, 1):
        timecode, first = _source_start(edit, record)
        lines.append("")
        if timecode.drop != mode.drop:
            lines.append(_mode_line(mode := timecode))
        labels = timecode.label(first), timecode.label(first + len(edit.record))
        labels_on_record = record.label(edit.record.start), record.label(edit.record.stop)
        if (channels := edit.cut.media.channels) > MAX_CHANNELS:
            notify("export", f"an EDL has the first {MAX_CHANNELS} of its {channels} sound channels", edit.cut.video)
        tracks = ("V", "B", "AA/V")[min(channels, MAX_CHANNELS)]
        lines += [
            f"{number:03}  {edit.reel:<{REEL_LENGTH}} {tracks:<5} C        {' '.join(labels + labels_on_record)}",
            f"* FROM CLIP NAME: {edit.name}",
            f"* FROM CLIP: {one_line(edit.path)}",
        ]
        if label := track_label(edit.cut.moment):
            lines.append(f"* PICTURE: {label}")
        if edit.clock:
            lines.append(f"* RECORDED: {edit.clock}")
        if edit.cut.moment.query:
            lines.append(f"* COMMENT: {one_line(edit.cut.moment.query)}")
    return plan.save("".join(f"{line}\r\n" for line in lines))


def _source_start(edit: Edit, record: TimecodeRate) -> tuple[TimecodeRate, int]:
    """An EDL has one rate. A source at another keeps its hours, minutes and seconds, and has its frames rescaled."""
    own = edit.timecode
    if own.rate == record.rate:
        return own, edit.source.start
    rates = f"{float(own.rate):.5g} frames a second are counted as {float(record.rate):.5g}"
    notify("export", f"an EDL has one frame rate, so its {rates}; other timelines keep both", edit.cut.video)
    hours, minutes, seconds, frames = own.fields(edit.source.start)
    timecode = TimecodeRate.of(record.rate, own.label(0))[0]
    return timecode, timecode.number(hours, minutes, seconds, frames * timecode.base // own.base)


def _mode_line(timecode: TimecodeRate) -> str:
    return "FCM: DROP FRAME" if timecode.drop else "FCM: NON-DROP FRAME"
