"""Final Cut Pro 7 XML, which Premiere reads. OpenTimelineIO's adapter cannot say which channel a sound clip plays."""

from fractions import Fraction
from itertools import accumulate, zip_longest
from math import ceil
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from zsvmr.export.plan import ExportPlan
from zsvmr.export.sequence import Edit, Sequence, arrange
from zsvmr.export.text import xml_document
from zsvmr.export.timecode import TimecodeRate

SAMPLE_RATE, SAMPLE_BITS = 48000, 16
NO_LENGTH = -1
"""The `out` of a marker that marks one frame."""


class _Item(NamedTuple):
    """One clip item: the picture or one sound channel of an edit. Tracks and channels are counted from 1."""

    id: str
    kind: str
    track: int
    place: int
    source_track: int
    is_stereo: bool


def write_xml(plan: ExportPlan) -> list[Path]:
    sequence = arrange(plan.cuts())
    root = Element("xmeml", version="4")
    # Premiere joins the two tracks of a stereo pair only if they are marked as "exploded".
    element = SubElement(root, "sequence", id="sequence-1", explodedTracks="true")
    _fill(element, name=sequence.title, duration=len(sequence.record))
    _rate(element, sequence.timecode)
    _timecode(element, sequence.timecode, sequence.record.start)
    media = SubElement(element, "media")
    video, audio = SubElement(media, "video"), SubElement(media, "audio")
    _picture(SubElement(video, "format"), sequence.timecode, sequence.size)
    _fill(audio, numOutputChannels=2)
    _sound(SubElement(audio, "format"), SAMPLE_RATE)

    lanes = [max(map(len, lane)) for lane in zip_longest(*map(_channel_groups, sequence.edits), fillvalue=())]
    tracks = {("video", 1): SubElement(video, "track")}
    for width in lanes:
        for side in range(width):
            exploded = {"currentExplodedTrackIndex": str(side), "totalExplodedTrackCount": str(width)}
            tracks["audio", len(tracks)] = SubElement(audio, "track", exploded, premiereTrackType="Stereo")
    files: dict[str, str] = {}
    for number, edit in enumerate(sequence.edits, 1):
        picture = ("video", 1, edit.cut.media.info.track + 1, False)
        sounds = [
            ("audio", first + side, channel, len(group) == 2)
            for first, group in zip(accumulate(lanes, initial=1), _channel_groups(edit), strict=False)
            for side, channel in enumerate(group)
        ]
        items = [
            _Item(f"clip-{number}-{kind}-{track}", kind, track, len(tracks[kind, track]) + 1, source_track, is_stereo)
            for kind, track, source_track, is_stereo in [picture, *sounds]
        ]
        for item in items:
            tracks[item.kind, item.track].append(_clip(sequence, edit, item, items, files))
    for (kind, _), track in tracks.items():
        if kind == "audio":
            _fill(track, outputchannelindex=int(track.attrib["currentExplodedTrackIndex"]) + 1)
    return plan.save(xml_document(root))


def _channel_groups(edit: Edit) -> list[range]:
    """The channels, numbered through all of a file's tracks. Those of a stereo track stay together."""
    groups, first = [], 1
    for track in edit.cut.media.sounds:
        channels = range(first, first := first + track.channels)
        groups += [channels] if len(channels) == 2 else [range(channel, channel + 1) for channel in channels]
    return groups


def _clip(sequence: Sequence, edit: Edit, item: _Item, linked: list[_Item], files: dict[str, str]) -> Element:
    """Premiere and Resolve read an item's frame numbers at the sequence's rate, whatever rate the item states."""

    def rescaled(frame: int) -> int:
        return ceil((frame - edit.media.start) * Fraction(sequence.timecode.rate) / edit.timecode.rate)

    duration, start = rescaled(edit.media.stop), edit.record.start - sequence.record.start
    first = min(rescaled(edit.source.start), duration - len(edit.record))
    clip = Element("clipitem", id=item.id)
    _fill(clip, name=edit.name, enabled="TRUE", duration=duration)
    _rate(clip, sequence.timecode)
    _fill(clip, start=start, end=start + len(edit.record), **{"in": first}, out=first + len(edit.record))
    if is_new := edit.url not in files:
        files[edit.url] = f"file-{len(files) + 1}"
    file = SubElement(clip, "file", id=files[edit.url])
    if is_new:
        _describe(file, edit)
    _fill(SubElement(clip, "sourcetrack"), mediatype=item.kind, trackindex=item.source_track)
    if item.kind == "audio":
        clip.set("premiereChannelType", "stereo" if item.is_stereo else "mono")
    else:
        for text, frames in edit.markers():
            limits = {"in": rescaled(frames.start), "out": rescaled(frames.stop) if len(frames) > 1 else NO_LENGTH}
            _fill(SubElement(clip, "marker"), name=text, comment="", **limits)
    for other in linked if len(linked) > 1 else ():
        link = SubElement(clip, "link")
        _fill(link, linkclipref=other.id, mediatype=other.kind, trackindex=other.track, clipindex=other.place)
        if other.is_stereo:
            _fill(link, groupindex=1)
    return clip


def _describe(file: Element, edit: Edit) -> None:
    info = edit.cut.media.info
    _fill(file, name=edit.name, pathurl=edit.url.replace("file:///", "file://localhost/", 1))
    _rate(file, edit.timecode)
    _fill(file, duration=len(edit.media))
    _fill(SubElement(_timecode(file, edit.timecode, edit.media.start), "reel"), name=edit.reel)
    media = SubElement(file, "media")
    _picture(SubElement(media, "video"), edit.timecode, (info.width, info.height))
    for track in edit.cut.media.sounds:
        _sound(audio := SubElement(media, "audio"), track.rate)
        _fill(audio, channelcount=track.channels)


def _picture(parent: Element, timecode: TimecodeRate, size: tuple[int, int]) -> None:
    _rate(element := SubElement(parent, "samplecharacteristics"), timecode)
    _fill(element, width=size[0], height=size[1], pixelaspectratio="square")


def _sound(parent: Element, rate: int) -> None:
    _fill(SubElement(parent, "samplecharacteristics"), depth=SAMPLE_BITS, samplerate=rate)


def _timecode(parent: Element, timecode: TimecodeRate, frame: int) -> Element:
    _rate(element := SubElement(parent, "timecode"), timecode)
    _fill(element, string=timecode.label(frame), frame=frame, displayformat=timecode.mode)
    return element


def _rate(parent: Element, timecode: TimecodeRate) -> None:
    is_ntsc = timecode.rate == timecode.base * Fraction(1000, 1001)
    _fill(SubElement(parent, "rate"), timebase=timecode.base, ntsc="TRUE" if is_ntsc else "FALSE")


def _fill(parent: Element, /, **texts: object) -> None:
    for tag, text in texts.items():
        SubElement(parent, tag).text = str(text)
