"""Which of some videos a search needs, and which stretch of each, before any of them is indexed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from zsvmr.moments import ALL_TIME, Span
from zsvmr.recordings.chains import Link, chain
from zsvmr.recordings.coverage import covered, window_of
from zsvmr.recordings.when import Period
from zsvmr.store.files import Video


@dataclass(frozen=True)
class Selection:
    """`within` is a stretch of each file, and `period` one of the wall clock."""

    found: Sequence[Video]
    within: Span = ALL_TIME
    period: Period | None = None

    @cached_property
    def chains(self) -> list[list[Link[Video]]]:
        """Copies count once, under the first path. But a file of a recording keeps its place, whatever it equals."""
        chains, kept = chain(self.found), []
        contents = [tuple(link.file.fingerprint for link in links) for links in chains]
        taken: set[tuple[str, ...]] = {(each,) for content in contents if len(content) > 1 for each in content}
        for links, content in zip(chains, contents, strict=True):
            if content not in taken:
                taken.add(content)
                kept.append(links)
        return kept

    @cached_property
    def covered(self) -> Span | None:
        """From the first start to the last end that is known, in Unix time."""
        return covered(self.chains)

    @cached_property
    def videos(self) -> list[Video]:
        return [video for video in dict.fromkeys(self.found) if video in self._stretches]

    @cached_property
    def wanted(self) -> dict[str, Span]:
        """By fingerprint, the stretch that is needed, where that is not all."""
        hulls: dict[str, Span] = {}
        for video, span in self._stretches.items():
            hulls[video.fingerprint] = span.hull(hulls.get(video.fingerprint, span))
        return {fingerprint: span for fingerprint, span in hulls.items() if span != ALL_TIME}

    def wanted_of(self, video: Video) -> Span:
        return self.wanted.get(video.fingerprint, ALL_TIME)

    @cached_property
    def _stretches(self) -> dict[Video, Span]:
        stretches = {}
        for links in self.chains:
            window: Span | None = ALL_TIME
            if self.period:
                window = window_of(links, self.period.on(self.covered)) if self.covered else None
            for link in links:
                if window and link.span.overlap(window):
                    end = window.end - link.offset if window.end < link.span.end else ALL_TIME.end
                    stretches[link.file] = Span(
                        max(self.within.start, window.start - link.offset), min(self.within.end, end)
                    )
        return stretches
