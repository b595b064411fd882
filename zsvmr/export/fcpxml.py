"""Final Cut Pro XML 1.8, with exact rational times. OpenTimelineIO's adapter takes 29.97 for 29."""

from fractions import Fraction
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from av.video.reformatter import ColorPrimaries

from zsvmr.export.canvas import BT2020_MATRIX
from zsvmr.export.hdr import HDR_CURVES
from zsvmr.export.input_video import Colour
from zsvmr.export.plan import ExportPlan
from zsvmr.export.sequence import Edit, arrange
from zsvmr.export.text import xml_document
from zsvmr.export.timecode import TimecodeRate

WIDE_SPACES = {
    Colour(9, 1, 9): "9-1-9 (Rec. 2020)",
    Colour(9, 16, 9): "9-16-9 (Rec. 2020 PQ)",
    Colour(9, 18, 9): "9-18-9 (Rec. 2020 HLG)",
}
SEQUENCE_SPACES = WIDE_SPACES | {Colour(1, 1, 1): "1-1-1 (Rec. 709)"}
SPACES = SEQUENCE_SPACES | {Colour(5, 1, 6): "5-1-6 (Rec. 601 (PAL))", Colour(6, 1, 6): "6-1-6 (Rec. 601 (NTSC))"}
"""The colour spaces that the format has names for."""
SAME_CURVE, SAME_MATRIX = {6: 1, 14: 1, 15: 1}, {5: 6}
"""ITU-T H.273 has several numbers for these."""


class _Resources:
    """Formats and assets, each declared once."""

    def __init__(self, root: Element) -> None:
        self._element = SubElement(root, "resources")
        self._ids: dict[tuple[str, ...], str] = {}

    def format(self, size: tuple[int, int], timecode: TimecodeRate, space: str | None) -> str:
        picture = {"width": str(size[0]), "height": str(size[1])} | ({"colorSpace": space} if space else {})
        return self._declare("format", frameDuration=_time(1, timecode), **picture)

    def format_of(self, edit: Edit) -> str:
        media = edit.cut.media
        return self.format((media.info.width, media.info.height), edit.timecode, SPACES.get(_usual(media.colour)))

    def asset(self, edit: Edit) -> str:
        media = edit.cut.media
        sound = {"hasAudio": 1, "audioSources": len(media.sounds), "audioChannels": media.channels}
        sound = sound | {"audioRate": media.info.audio_rate} if media.sounds else {}
        return self._declare(
            "asset",
            name=edit.name,
            src=edit.url,
            start=_time(edit.media.start, edit.timecode),
            duration=_time(len(edit.media), edit.timecode),
            format=self.format_of(edit),
            hasVideo="1",
            **{name: str(number) for name, number in sound.items()},
        )

    def _declare(self, tag: str, **attributes: str) -> str:
        if (key := (tag, *attributes.values())) not in self._ids:
            self._ids[key] = f"r{len(self._ids) + 1}"
            SubElement(self._element, tag, {"id": self._ids[key]} | attributes)
        return self._ids[key]


def write_fcpxml(plan: ExportPlan) -> list[Path]:
    sequence = arrange(plan.cuts())
    record = sequence.timecode
    root = Element("fcpxml", version="1.8")
    resources = _Resources(root)
    library = SubElement(root, "library")
    if any(edit.cut.media.colour.curve in HDR_CURVES for edit in sequence.edits):
        library.set("colorProcessing", "wide-hdr")
    project = SubElement(SubElement(library, "event", name="zsvmr"), "project", name=sequence.title)
    timeline = SubElement(
        project,
        "sequence",
        format=resources.format(sequence.size, record, SEQUENCE_SPACES.get(_usual(sequence.colour))),
        duration=_time(len(sequence.record), record),
        tcStart=_time(sequence.record.start, record),
        tcFormat=record.mode,
    )
    SubElement(timeline, "spine").extend(_clip(edit, record, resources) for edit in sequence.edits)
    return plan.save(xml_document(root))


def _clip(edit: Edit, record: TimecodeRate, resources: _Resources) -> Element:
    """An asset clip takes all of a file. One of several pictures needs a clip that lists its parts."""
    own, media, asset = edit.timecode, edit.cut.media, resources.asset(edit)
    clip = Element("clip") if media.info.tracks > 1 else Element("asset-clip", ref=asset)
    clip.attrib.update(
        name=edit.name,
        offset=_time(edit.record.start, record),
        start=_time(edit.source.start, own),
        duration=_time(len(edit.record), record),
        format=resources.format_of(edit),
        tcFormat=own.mode,
    )
    if own.rate != record.rate:
        SubElement(clip, "conform-rate", scaleEnabled="0")  # Keep its speed, however near the two rates are.
    if media.info.tracks > 1:
        first = _time(edit.media.start, own)
        whole = {"ref": asset, "offset": first, "start": first, "duration": _time(len(edit.media), own)}
        picture = SubElement(clip, "video", whole, srcID=str(media.info.track + 1))
        for number in range(1, len(media.sounds) + 1):
            SubElement(picture, "audio", whole, lane=str(-number), srcID=str(number))
    for text, frames in edit.markers():
        SubElement(clip, "marker", start=_time(frames.start, own), duration=_time(1, own), value=text)
    return clip


def _usual(colour: Colour) -> Colour:
    """HDR is BT.2020, even in a file that states only its curve."""
    if colour.curve in HDR_CURVES:
        return Colour(ColorPrimaries.BT2020, colour.curve, BT2020_MATRIX)
    return Colour(
        colour.primaries, SAME_CURVE.get(colour.curve, colour.curve), SAME_MATRIX.get(colour.matrix, colour.matrix)
    )


def _time(frames: int, timecode: TimecodeRate) -> str:
    period = Fraction(1, timecode.rate)
    return f"{frames * period.numerator}/{period.denominator}s" if frames else "0s"
