"""An OpenTimelineIO timeline, in which each clip keeps its source's rate."""

from pathlib import Path
from typing import Any

from opentimelineio import core, opentime, schema

from zsvmr.export.plan import ExportPlan
from zsvmr.export.sequence import Edit, arrange
from zsvmr.export.text import one_line


def write_otio(plan: ExportPlan) -> list[Path]:
    sequence = arrange(plan.cuts())
    start = opentime.RationalTime(sequence.record.start, float(sequence.timecode.rate))
    timeline = schema.Timeline(sequence.title, global_start_time=start)
    picture, sound = schema.Track("V1", kind=schema.TrackKind.Video), schema.Track("A1", kind=schema.TrackKind.Audio)
    for edit in sequence.edits:
        clip = _clip(edit)
        clip.markers.extend(schema.Marker(text, _range(edit, frames)) for text, frames in edit.markers())
        picture.append(clip)
        sound.append(_clip(edit) if edit.cut.info.has_audio else schema.Gap(duration=clip.duration()))
    timeline.tracks.append(picture)
    if any(edit.cut.info.has_audio for edit in sequence.edits):
        timeline.tracks.append(sound)
    return plan.save(core.serialize_json_to_string(timeline) + "\n")


def _clip(edit: Edit) -> Any:
    moment = edit.cut.moment
    media = schema.ExternalReference(edit.url, _range(edit, edit.media))
    media.name = edit.name
    found = {"query": one_line(moment.query), "score": moment.score, "confidence": moment.confidence}
    return schema.Clip(edit.name, media, _range(edit, edit.source), {"zsvmr": found})


def _range(edit: Edit, frames: range) -> Any:
    rate = float(edit.timecode.rate)
    return opentime.TimeRange(opentime.RationalTime(frames.start, rate), opentime.RationalTime(len(frames), rate))
