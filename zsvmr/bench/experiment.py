"""Ask a locator every query of a dataset, video by video."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from zsvmr.bench.corpus import Corpus
from zsvmr.bench.journal import Answers, Journal, digest, stamp
from zsvmr.bench.labels import Dataset, Label
from zsvmr.bench.predictions import DEPTHS, Found
from zsvmr.bench.probe import probe_video
from zsvmr.errors import InputError, VideoError
from zsvmr.language import check_query
from zsvmr.locator import Locator
from zsvmr.moments import Moment, Progress
from zsvmr.request import MAX_TOP
from zsvmr.store.files import OnError
from zsvmr.store.library import Library

GROWTH = 4
"""How many times more answers are asked for when the last is still confident."""

Result = TypeVar("Result")
Ranked = TypeVar("Ranked", bound=Found)


@dataclass(frozen=True)
class Experiment:
    """One method with one set of `settings`, which must name everything else that its answers depend on.

    Where events repeat, a query gets every answer down to `min_confidence`.
    """

    dataset: Dataset
    corpus: Corpus
    locator: Locator
    settings: dict[str, Any]
    min_confidence: float = 0.5

    @cached_property
    def journal(self) -> Journal:
        asking = self.dataset.rule, self.dataset.lead_in, self.dataset.has_repeats and [self.min_confidence]
        return Journal([type(self).__name__, self.settings, self.locator.encoder.identity, asking])

    @cached_property
    def videos(self) -> list[str]:
        """Those of the dataset's videos that are at hand."""
        return [video for video in self.dataset.by_video if self.corpus.files(video)]

    def each_video(self, work: Callable[[str], Result], progress: Progress, on_error: OnError) -> dict[str, Result]:
        """Do `work` on each video at hand. One that cannot be read goes to `on_error` and is left out."""
        results = {}
        for number, video in enumerate(self.videos):
            progress("Answering", number, len(self.videos))
            try:
                results[video] = work(video)
            except VideoError as error:
                on_error(error)
        progress("Answering", 1, 1)
        if not results:
            raise InputError(f"{self.dataset.name}: none of its videos could be read")
        return results

    def answer(self, video: str) -> Answers:
        """The answers to a video's queries: from the journal, if its files and queries are as they were then."""
        labels = self.dataset.by_video[video]
        key = digest(video, self._stamp(video), [(label.id, label.query, label.duration) for label in labels])
        if (answers := self.journal.get(key)) is None:
            answers = {label.id: [] for label in labels} | self._ask(video, _askable(labels))
            self.journal.note(key, answers)
        return answers

    def probe(self, video: str) -> dict[str, list[float]]:
        """Table 1's marks for each of a video's labels."""
        labels = self.dataset.by_video[video]
        timeline = self.locator.method.sample(self.corpus.footage(video))
        return probe_video(timeline, labels, self.locator.encoder.encode_texts([label.query for label in labels]))

    def _stamp(self, video: str) -> str:
        return stamp(self.corpus.files(video))

    def _ask(self, video: str, labels: list[Label]) -> Answers:
        footage = self.corpus.footage(video)
        if self.locator.method.reads_pictures:  # Otherwise the text tower would be loaded for nothing.
            self.locator.prepare(label.query for label in labels)
        answers = {}
        for label in labels:
            found = self._enough(label, lambda query, top: self.locator.answer(footage, query, top=top).candidates)
            moments = (candidate.as_moment(video, label.query, rank) for rank, candidate in enumerate(found, 1))
            answers[label.id] = [replace(moment, id=label.id) for moment in moments]
        return answers

    def _enough(self, label: Label, ask: Callable[[str, int], Sequence[Ranked]]) -> Sequence[Ranked]:
        """As many answers as the evaluator reads and, for F1, more until they are no longer confident."""
        found = ask(label.query, top := DEPTHS[self.dataset.rule])
        while self.dataset.has_repeats and len(found) == top < MAX_TOP:
            if (last := found[-1].confidence) is None or last < self.min_confidence:
                break
            found = ask(label.query, top := min(top * GROWTH, MAX_TOP))
        return found


class LibraryExperiment(Experiment):
    """Each query searches all of the videos at once."""

    @cached_property
    def _library(self) -> Library:
        # A bad file is reported when its own queries come up.
        return self.locator.library(self._names, on_error=lambda error: None)

    @cached_property
    def _names(self) -> dict[str, str]:
        """The labels' name for each file."""
        return {str(self.corpus.files(video)[0]): video for video in self.videos}

    @cached_property
    def _library_stamp(self) -> str:
        return stamp(map(Path, self._names))

    def _stamp(self, video: str) -> str:
        return self._library_stamp

    def _ask(self, video: str, labels: list[Label]) -> Answers:
        footage = self.locator.footage(self.corpus.files(video)[0])
        # The library holds copies of one video once, under any of their paths.
        own = {str(each.path): video for each in self._library.videos if each.fingerprint == footage.video.fingerprint}
        if not own:
            self.locator.method.sample(footage)  # Raises what kept it out.
        self.locator.prepare(label.query for label in labels)

        def search(label: Label) -> list[Moment]:
            found = self._enough(label, lambda query, top: self.locator.search(self._library, query, top=top))
            return [replace(each, video=own.get(each.video) or self._names[each.video], id=label.id) for each in found]

        return {label.id: search(label) for label in labels}


def _askable(labels: list[Label]) -> list[Label]:
    """TEMPO has an empty sentence. It gets no answer, and so counts as a miss."""
    askable = []
    for label in labels:
        with suppress(InputError):
            check_query(label.query)
            askable.append(label)
    return askable
