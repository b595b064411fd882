"""An OpenTimelineIO timeline, in which each clip keeps its source's rate."""

from pathlib import Path
from typing import Any

from opentimelineio import core, opentime, schema

from zsvmr.export.plan import ExportPlan
from zsvmr.export.sequence import Edit, arrange, note_other_pictures
from zsvmr.export.text import one_line


def write_otio(plan: ExportPlan) -> list[Path]:
    sequence = arrange(plan.cuts())
    start = opentime.RationalTime(sequence.record.start, float(sequence.timecode.rate))
    timeline = schema.Timeline(sequence.title, global_start_time=start)
    note_other_pictures(sequence)
    timeline.tracks.append(picture := schema.Track("V1", kind=schema.TrackKind.Video))
    for edit in sequence.edits:
        clip = _clip(edit)
        clip.markers.extend(schema.Marker(text, _range(edit, frames)) for text, frames in edit.markers())
        picture.append(clip)
    for number in range(max(len(edit.cut.media.sounds) for edit in sequence.edits)):
        clips = [_sound_clip(edit, number) for edit in sequence.edits]
        timeline.tracks.append(schema.Track(f"A{number + 1}", clips, kind=schema.TrackKind.Audio))
    return plan.save(core.serialize_json_to_string(timeline) + "\n")


def _clip(edit: Edit) -> Any:
    """The link is a plain path, as Resolve follows no file URL, unless only a URL can spell the name."""
    moment, path = edit.cut.moment, str(edit.path)
    media = schema.ExternalReference(path if one_line(path) == path else edit.url, _range(edit, edit.media))
    media.name = edit.name
    found = {"query": one_line(moment.query), "score": moment.score, "confidence": moment.confidence}
    known = {
        name: value for name in ("track", "clock_start", "clock_end") if (value := getattr(moment, name)) is not None
    }
    return schema.Clip(edit.name, media, _range(edit, edit.source), {"zsvmr": found | known})


def _sound_clip(edit: Edit, number: int) -> Any:
    """The format has no way to choose among a file's sound tracks, so that is said in Resolve's own terms."""
    sounds = edit.cut.media.sounds
    if number >= len(sounds):
        return schema.Gap(duration=_range(edit, edit.source).duration)
    clip = _clip(edit)
    if len(sounds) > 1:
        first, own = sum(track.channels for track in sounds[:number]), range(sounds[number].channels)
        channels = [{"Source Channel ID": channel, "Source Track ID": first + channel} for channel in own]
        clip.metadata["Resolve_OTIO"] = {"Channels": channels}
    return clip


def _range(edit: Edit, frames: range) -> Any:
    rate = float(edit.timecode.rate)
    return opentime.TimeRange(opentime.RationalTime(frames.start, rate), opentime.RationalTime(len(frames), rate))
