"""The user's own labels: JSON Lines, or a table of video, query, start and end."""

from collections import Counter
from pathlib import Path

from zsvmr.bench.labels import Label, Rule
from zsvmr.bench.table import LabelTable
from zsvmr.bench.upstream import qvhighlights_label
from zsvmr.errors import InputError
from zsvmr.language import check_query
from zsvmr.moments import Span
from zsvmr.records import Record, Records, field, pair, seconds
from zsvmr.textfile import read_lines


def read_own(path: Path) -> tuple[list[Label], Rule]:
    """Read a file of labels, and say how it is scored. A label with no id gets its place in the file, from 0."""
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: a spreadsheet cannot be read; save it as CSV (UTF-8)")
    text = "".join(read_lines(path))
    is_json = suffix in (".json", ".jsonl") or (suffix not in (".csv", ".tsv") and text.lstrip().startswith(("{", "[")))
    rows = Records(path, text) if is_json else LabelTable(path, text)
    rule: Rule = "plain"
    labels = []
    with rows.blamed():
        for record in rows:
            if "relevant_windows" in record:
                rule, label = "qvhighlights", qvhighlights_label(record)
            else:
                label = _label(record, absent_unless_timed=not is_json)
            for window in label.windows:
                if window.length <= 0:
                    raise InputError(f"the end ({window.end:g} s) is not after the start ({window.start:g} s)")
            labels.append(label._replace(query=check_query(label.query)))
    return _with_distinct_ids(labels if is_json else _joined(labels)), rule


def _label(record: Record, *, absent_unless_timed: bool) -> Label:
    if "start" in record or "end" in record:
        windows = [[field(record, "start"), field(record, "end")]]
    else:
        windows = [] if absent_unless_timed else field(record, "windows", list)
    if not (video := field(record, "video", str).strip()):
        raise InputError("'video' is empty")
    name, kind = (str(field(record, key, (int, str))) if record.get(key) is not None else "" for key in ("id", "kind"))
    return Label(
        name,
        video.replace("\\", "/"),
        field(record, "query", str),
        tuple(Span(*pair(window)) for window in windows),
        None if record.get("duration") is None else seconds(record["duration"]),
        kind or None,
    )


def _joined(labels: list[Label]) -> list[Label]:
    """Rows of a table that differ only in their times are the windows of one label."""
    windows: dict[Label, list[Span]] = {}
    for label in labels:
        windows.setdefault(label._replace(windows=()), []).extend(label.windows)
    return [label._replace(windows=tuple(spans)) for label, spans in windows.items()]


def _with_distinct_ids(labels: list[Label]) -> list[Label]:
    """An id that is used twice becomes `id#place`."""
    ids = [label.id or str(place) for place, label in enumerate(labels)]
    while len(uses := Counter(ids)) < len(ids):
        ids = [name if uses[name] == 1 else f"{name}#{place}" for place, name in enumerate(ids)]
    return [label if label.id == name else label._replace(id=name) for label, name in zip(labels, ids, strict=True)]
