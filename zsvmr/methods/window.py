"""The baseline: a window of fixed length on each peak of the score."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from zsvmr.errors import InputError
from zsvmr.methods.base import Answer, Candidate, Curve, Method, Peaks, Question
from zsvmr.moments import Footage, Scores, Span, Step, Timeline


@dataclass(frozen=True)
class Window(Method):
    name: ClassVar[str] = "window"

    window_seconds: float = field(default=10.0, metadata={"help": "Length of the window."})

    def __post_init__(self) -> None:
        if not 0 < self.window_seconds < float("inf"):
            raise InputError(f"window-seconds must be a positive number, not {self.window_seconds}")

    @property
    def gap(self) -> float:
        return 1.0

    def ceilings(self, question: Question, library: Peaks) -> Scores:
        return library.peaks(question.vectors([question.query.text])[0], question.within) + 1e-6

    def __call__(self, question: Question, timeline: Timeline, footage: Footage | None = None) -> Answer:
        text = question.query.text
        bell = np.exp(-0.5 * np.arange(-4, 5) ** 2)
        cosines = timeline.vectors @ question.vectors([text])[0]
        scores = np.convolve(np.pad(cosines, 4, "edge"), bell / bell.sum(), "valid")
        length = min(self.window_seconds, timeline.extent.length)
        starts = np.clip(timeline.times - length / 2, timeline.extent.start, timeline.extent.end - length)
        found, is_free = list[Candidate](), np.ones(len(scores), bool)
        while is_free.any() and len(found) < question.top:
            peak = np.where(is_free, scores, -np.inf).argmax()
            span = Span(float(starts[peak]), float(starts[peak] + length))
            found.append(Candidate(span, float(scores[peak]), steps=(Step(text, span.start, span.end),)))
            is_free &= np.abs(starts - span.start) > length / 2
        return Answer(question.query, tuple(found), (Curve(text, timeline.times, scores, tuple(found)),))
