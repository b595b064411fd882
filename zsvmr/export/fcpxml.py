"""Final Cut Pro XML 1.8, with exact rational times. OpenTimelineIO's adapter takes 29.97 for 29."""

from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from zsvmr.export.plan import ExportPlan
from zsvmr.export.sequence import Edit, arrange
from zsvmr.export.timecode import TimecodeRate

HEADER = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n'


class _Resources:
    """Formats and assets, each declared once."""

    def __init__(self, root: Element) -> None:
        self._element = SubElement(root, "resources")
        self._ids: dict[tuple[str, ...], str] = {}

    def format(self, size: tuple[int, int], timecode: TimecodeRate) -> str:
        return self._declare("format", frameDuration=_time(1, timecode), width=str(size[0]), height=str(size[1]))

    def asset(self, edit: Edit) -> str:
        info = edit.cut.info
        sound = {"audioSources": "1", "audioChannels": str(info.audio_channels), "audioRate": str(info.audio_rate)}
        return self._declare(
            "asset",
            name=edit.name,
            src=edit.url,
            start=_time(edit.media.start, edit.timecode),
            duration=_time(len(edit.media), edit.timecode),
            format=self.format((info.width, info.height), edit.timecode),
            hasVideo="1",
            **({"hasAudio": "1"} | sound if info.has_audio else {}),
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
    project = SubElement(SubElement(SubElement(root, "library"), "event", name="zsvmr"), "project", name=sequence.title)
    timeline = SubElement(
        project,
        "sequence",
        format=resources.format(sequence.size, record),
        duration=_time(len(sequence.record), record),
        tcStart=_time(sequence.record.start, record),
        tcFormat=_mode(record),
    )
    spine = SubElement(timeline, "spine")
    for edit in sequence.edits:
        own, info = edit.timecode, edit.cut.info
        clip = SubElement(
            spine,
            "asset-clip",
            ref=resources.asset(edit),
            name=edit.name,
            offset=_time(edit.record.start, record),
            start=_time(edit.source.start, own),
            duration=_time(len(edit.record), record),
            format=resources.format((info.width, info.height), own),
            tcFormat=_mode(own),
        )
        if own.rate != record.rate:
            SubElement(clip, "conform-rate", scaleEnabled="0")  # Keep its speed, however near the two rates are.
        for text, frames in edit.markers():
            SubElement(clip, "marker", start=_time(frames.start, own), duration=_time(1, own), value=text)
    ElementTree.indent(root)
    return plan.save(HEADER + ElementTree.tostring(root, encoding="unicode") + "\n")


def _time(frames: int, timecode: TimecodeRate) -> str:
    period = Fraction(1, timecode.rate)
    return f"{frames * period.numerator}/{period.denominator}s" if frames else "0s"


def _mode(timecode: TimecodeRate) -> str:
    return "DF" if timecode.drop else "NDF"
