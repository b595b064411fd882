"""The account of an indexing run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from zsvmr.errors import VideoError
from zsvmr.moments import Span
from zsvmr.store.files import Video, first_copies


@dataclass(frozen=True)
class IndexReport:
    """Each file is in one of `indexed`, `unchanged`, `duplicates` and `out_of_reach`, or is listed with a reason."""

    indexed: tuple[Path, ...]
    unchanged: tuple[Path, ...]
    duplicates: dict[Path, Path]
    """Each copy, and the first file with that content."""
    skipped: tuple[VideoError, ...]
    unreadable: dict[Path, tuple[Span, ...]]
    out_of_reach: tuple[Path, ...] = ()
    """Indexed before, and now on a drive or in a folder that is not there."""
    passed_over: dict[Path, str] = field(default_factory=dict)
    """The entries of folders that are not videos to search, and why."""

    @classmethod
    def of(
        cls,
        videos: Sequence[Video],
        encoded: Mapping[str, bool],
        errors: Sequence[VideoError],
        unreadable: Mapping[str, tuple[Span, ...]],
        passed_over: Mapping[Path, str],
    ) -> Self:
        """`encoded` says, by fingerprint, whether each video that needed work is now whole."""
        failed = {video.path for video in videos if not encoded.get(video.fingerprint, True)}
        whole = [video for video in videos if video.path not in failed]
        here = [video for video in whole if video.stamp is not None]
        firsts = {video.fingerprint: video.path for video in first_copies(here)}
        indexed = dict.fromkeys(path for fingerprint, path in firsts.items() if fingerprint in encoded)
        stretches: dict[Path, tuple[Span, ...]] = {}
        for fingerprint, path in firsts.items():
            if fingerprint in unreadable:
                stretches[path] = tuple(sorted({*stretches.get(path, ()), *unreadable[fingerprint]}))
        return cls(
            indexed=tuple(indexed),
            unchanged=tuple(dict.fromkeys(path for path in firsts.values() if path not in indexed)),
            duplicates={v.path: firsts[v.fingerprint] for v in here if v.path != firsts[v.fingerprint]},
            skipped=tuple(errors),
            unreadable=stretches,
            out_of_reach=tuple(dict.fromkeys(video.path for video in whole if video.stamp is None)),
            passed_over=dict(passed_over),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "indexed": [str(path) for path in self.indexed],
            "unchanged": [str(path) for path in self.unchanged],
            "duplicates": [{"video": str(copy), "of": str(first)} for copy, first in self.duplicates.items()],
            "skipped": [str(error) for error in self.skipped],
            "unreadable": [
                {"video": str(path), "start": round(span.start, 3), "end": round(span.end, 3)}
                for path, spans in self.unreadable.items()
                for span in spans
            ],
            "out_of_reach": [str(path) for path in self.out_of_reach],
            "passed_over": [{"path": str(path), "reason": reason} for path, reason in self.passed_over.items()],
        }
