"""The annotation files of the public benchmarks, as their owners publish them. Every row becomes a label."""

from collections.abc import Iterable
from operator import length_hint
from pathlib import Path
from typing import Any

from zsvmr.bench.labels import SEGMENT_SECONDS, SEGMENTS, Label
from zsvmr.errors import InputError
from zsvmr.moments import Span
from zsvmr.records import Record, Records, blaming, brief, field, pair, seconds
from zsvmr.table import Header
from zsvmr.textfile import read_lines

TEMPO_KINDS = ("before", "after", "then", "while")


def read_charades(path: Path) -> list[Label]:
    """Lines of `VIDEO START END##sentence`. A label's id is its place in the file, from 0."""
    lines = list(read_lines(path))
    labels: list[Label] = []
    number = 0
    with blaming(path, lambda: f"line {number + 1}"):
        for number in (index for index, line in enumerate(lines) if line.strip()):
            head, mark, query = lines[number].partition("##")
            if not mark or len(parts := head.split()) != 3:
                raise InputError("expected VIDEO START END##sentence")
            labels.append(Label(str(len(labels)), parts[0], query.strip(), (Span(*pair(parts[1:])),)))
    return labels


def read_charades_durations(path: Path) -> dict[str, float]:
    """The `length` column of Charades' own table of videos."""
    lines = list(read_lines(path))
    rest = iter(lines)
    header = Header.of(next(rest, ""))
    with blaming(path, lambda: f"line {len(lines) - length_hint(rest)}"):
        rows = (header.row(line, rest) for line in rest if line.strip())
        return {field(row, "id"): seconds(field(row, "length")) for row in rows}


def read_captions(path: Path) -> list[Label]:
    """`{video: {sentences, timestamps, duration}}`: ActivityNet Captions, TACoS and the re-split sets.

    TACoS counts frames, not seconds. A label's id is `video#n`, n from 0.
    """
    records = Records(path)
    labels = []
    with records.blamed():
        for video, record in records.items():
            sentences, times = field(record, "sentences", list), field(record, "timestamps", list)
            if len(sentences) != len(times):
                raise InputError(f"{len(sentences)} sentences but {len(times)} timestamps")
            if "num_frames" in record:
                rate = seconds(field(record, "fps"))
                if not rate:
                    raise InputError("'fps' cannot be 0")
                duration = seconds(record["num_frames"]) / rate
            else:
                rate, duration = 1.0, seconds(record.get("video_duration") or field(record, "duration"))
            for number, (sentence, time) in enumerate(zip(sentences, times, strict=True)):
                if type(sentence) is not str:
                    raise InputError(f"a sentence cannot be {brief(sentence)}")
                start, end = pair(time)
                window = Span(start / rate, end / rate)
                labels.append(Label(f"{video}#{number}", video, sentence.strip(), (window,), duration))
    return labels


def read_didemo(path: Path) -> list[Label]:
    """DiDeMo: each annotator's first and last segment."""
    records = Records(path)
    with records.blamed():
        return [_segment_label(record) for record in records]


def read_tempo(path: Path) -> list[Label]:
    """TEMPO: DiDeMo's form, with the kind of query at the front of the id."""
    labels = read_didemo(path)
    prefixes = (label.id.partition("_")[0] for label in labels)
    kinds = (prefix if prefix in TEMPO_KINDS else "didemo" for prefix in prefixes)
    return [label._replace(kind=kind) for label, kind in zip(labels, kinds, strict=True)]


def read_qvhighlights(path: Path) -> list[Label]:
    records = Records(path)
    with records.blamed():
        return [qvhighlights_label(record) for record in records]


def qvhighlights_label(record: Record) -> Label:
    """One line of QVHighlights' form, in which sets of absent queries give the window [0, 0]."""
    windows = map(pair, field(record, "relevant_windows", list))
    return Label(
        str(field(record, "qid", (int, str))),
        field(record, "vid", str),
        field(record, "query", str).strip(),
        tuple(Span(*window) for window in windows if any(window)),
        seconds(field(record, "duration")),
    )


def _segment_label(record: Record) -> Label:
    times = field(record, "times", list)
    if not times or type(times[0]) is not list:  # TEMPO gives some moments bare, with no list of annotators.
        times = [times]
    return Label(
        str(field(record, "annotation_id", (int, str))),
        field(record, "video", str),
        field(record, "description", str).strip(),
        tuple(_segments(times)),
        seconds(record.get("num_segments", SEGMENTS)) * SEGMENT_SECONDS,
    )


def _segments(times: list[Any]) -> Iterable[Span]:
    for first, last in map(pair, times):
        if not (first <= last < SEGMENTS and first.is_integer() and last.is_integer()):
            raise InputError(f"[{first:g}, {last:g}] is not a run of the segments 0 to {SEGMENTS - 1}")
        yield Span(first * SEGMENT_SECONDS, (last + 1) * SEGMENT_SECONDS)
