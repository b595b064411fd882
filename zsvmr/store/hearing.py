"""Whisper's words, kept part by part as they are heard, so that a run that was killed resumes."""

import json
import os
import zlib
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import zip_longest

from zsvmr.encoders.hub import find_model
from zsvmr.errors import VideoError
from zsvmr.speech.transcriber import PART_SECONDS, SoundJob, Transcribed, Transcriber, count_parts
from zsvmr.store.cluster import spread
from zsvmr.store.files import Files, OnError, Video
from zsvmr.transcript import Word

TASK = "Listening"
SECONDS_A_TASK = 2 * PART_SECONDS

_Part = tuple[list[list[Word]], list[str]]
"""The words of each mix of sound tracks, and what could not be read."""


class Hearing:
    def __init__(self, files: Files, transcriber: Transcriber) -> None:
        self.catalogue, self.progress, self.transcriber = files.catalogue, files.progress, transcriber

    @cached_property
    def series(self) -> str:
        """A repository goes by its name, so that it need not be fetched for videos without speech."""
        name = self.transcriber.name
        return find_model(name, self.progress).identity if os.path.isdir(name) else name

    def hear(
        self, videos: Sequence[Video], on_error: OnError, ray: str | None
    ) -> Generator[tuple[Video, list[list[Word]], list[str]], None, None]:
        """Yield each video once all its parts are heard, with the words of each mix and what could not be read."""
        jobs: dict[SoundJob, Video] = {}
        for video in videos:
            parts = self._saved(video)
            if missing := [part for part in range(count_parts(video.duration)) if part not in parts]:
                jobs |= {SoundJob(video.path, part, video.duration, video.track): video for part in missing}
            else:
                yield video, *_whole(parts)
        if not jobs:
            return
        self.catalogue.check_writable()
        left, done, total = Counter(jobs.values()), 0.0, sum(job.span.length for job in jobs)
        self.progress(TASK, 0, total)
        with closing(self._on_cluster(list(jobs), ray) if ray else self.transcriber.run(jobs)) as outcomes:
            for outcome in outcomes:
                if (video := jobs[outcome.job]) in left:
                    try:
                        self._save(video, outcome)
                        left[video] -= 1
                    except VideoError as error:
                        del left[video]
                        on_error(error)
                    if left.get(video) == 0 and len(parts := self._saved(video)) == count_parts(video.duration):
                        yield video, *_whole(parts)
                done += outcome.job.span.length
                self.progress(TASK, min(done, total * 0.999), total)
        self.progress(TASK, total, total)

    def _on_cluster(self, jobs: list[SoundJob], address: str) -> Generator[Transcribed, None, None]:
        """Short files go to a worker together, to fill its batches."""
        groups: list[list[SoundJob]] = []
        for job in jobs:
            if not groups or sum(each.span.length for each in groups[-1]) >= SECONDS_A_TASK:
                groups.append([])
            groups[-1].append(job)
        tasks = [[job._replace(path=job.path.absolute()) for job in group] for group in groups]
        for number, result in spread(_work, tasks, self.transcriber, address):
            for job, sent in zip(groups[number], tasks[number], strict=True):
                if isinstance(result, str):
                    yield Transcribed(job, error=VideoError(job.path, result))
                else:
                    outcome = next(each for each in result if each.job == sent)
                    yield Transcribed(job, outcome.words, outcome.problems, outcome.error)

    def _saved(self, video: Video) -> dict[int, _Part]:
        """A part that fails its checksum is passed over, and so gets replaced."""
        sql = "SELECT part, words, checksum FROM heard WHERE series = ? AND fingerprint = ?"
        rows = self.catalogue.read(sql, self.series, video.fingerprint)
        return {part: json.loads(zlib.decompress(words)) for part, words, check in rows if zlib.crc32(words) == check}

    def _save(self, video: Video, outcome: Transcribed) -> None:
        if outcome.error:
            raise outcome.error
        video.check()
        words = [[(text, round(start, 3), round(end, 3)) for text, start, end in mix] for mix in outcome.words]
        packed = zlib.compress(json.dumps([words, outcome.problems]).encode())
        row = self.series, video.fingerprint, outcome.job.part, packed, zlib.crc32(packed)
        with self.catalogue.writing() as database:
            database.execute("REPLACE INTO heard VALUES (?, ?, ?, ?, ?)", row)


def _whole(parts: dict[int, _Part]) -> _Part:
    ordered = [parts[number] for number in sorted(parts)]
    mixes = zip_longest(*(words for words, _ in ordered), fillvalue=())
    problems = list(dict.fromkeys(problem for _, some in ordered for problem in some))
    return [[Word(*word) for words in mix for word in words] for mix in mixes], problems


def _work(jobs: list[SoundJob], transcriber: Transcriber) -> list[Transcribed]:
    return list(transcriber.run(jobs))
