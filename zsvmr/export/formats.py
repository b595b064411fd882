"""The formats, and the one call that writes any of them."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from zsvmr.errors import InputError, VideoError
from zsvmr.export.plan import ExportPlan
from zsvmr.moments import Moment, Progress, no_progress


@dataclass(frozen=True)
class Format:
    """`writer` names a function from a `ExportPlan` to the files written. A format with no `suffix` fills a folder."""

    suffix: str
    writer: str


FORMATS = {
    "clips": Format("", "clips:write_clips"),
    "reel": Format(".mp4", "clips:write_reel"),
    "otio": Format(".otio", "otio:write_otio"),
    "edl": Format(".edl", "edl:write_edl"),
    "fcpxml": Format(".fcpxml", "fcpxml:write_fcpxml"),
    "xml": Format(".xml", "xmeml:write_xml"),
    "html": Format(".html", "report:write_report"),
    "vtt": Format(".vtt", "tables:write_vtt"),
    "csv": Format(".csv", "tables:write_csv"),
}


def export(
    moments: Iterable[Moment],
    to: str,
    out: Path | str,
    *,
    pad: float = 0.0,
    copy: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
    on_error: Callable[[VideoError], None] | None = None,
) -> list[Path]:
    """Write moments, in the order given, in one of `FORMATS`, and return the files written.

    `out` is a folder for clips and a file otherwise; given a folder, the file in it is called "moments".
    `pad` adds seconds at both ends. `copy` cuts clips at keyframes without encoding them again. `force` allows
    replacing a file, but never one of the videos. Given `on_error`, a clip that fails does not stop the others.
    """
    if to not in FORMATS:
        raise InputError(f"unknown format {to!r}: choose from {', '.join(FORMATS)}")
    if not 0 <= pad < math.inf:
        raise InputError(f"the padding must be zero or more seconds, not {pad}")
    if copy and to != "clips":
        raise InputError(f"only clips can be copied without encoding, not {to}")
    if str(out) in ("", "-"):
        raise InputError("the output must be a file or a folder")
    if not (chosen := list(moments)):
        raise InputError("no moments to export")
    for number, moment in enumerate(chosen, 1):
        for part in (part for part in moment.pieces if not 0 <= part.start < part.end < math.inf):
            raise InputError(f"moment {number}: {part.start} to {part.end} is not a stretch of a video")
    format, target = FORMATS[to], Path(out)
    if format.suffix and (target.is_dir() or str(out).endswith(("/", os.sep))):
        target /= f"moments{format.suffix}"
    writer: Callable[[ExportPlan], list[Path]] = resolve_name(f"zsvmr.export.{format.writer}")
    return writer(ExportPlan(chosen, target, pad, copy, force, progress, on_error))
