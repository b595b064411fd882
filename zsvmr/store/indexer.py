"""Encode what the store lacks, and hand out what it has."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from zsvmr.encoders import Encoder
from zsvmr.errors import InputError, VideoError
from zsvmr.moments import ALL_TIME, Activity, Footage, Progress, ShotCut, Span, Timeline, Times
from zsvmr.speech import DEFAULT_WHISPER
from zsvmr.speech.index import SpeechIndex
from zsvmr.store.activity import Activities
from zsvmr.store.catalogue import Catalogue, Unwritable
from zsvmr.store.cluster import PARTS_A_JOB, encode_on_cluster
from zsvmr.store.cuts import stored_cuts
from zsvmr.store.files import Files, OnError, Video, first_copies
from zsvmr.store.looks import Looks
from zsvmr.store.pipeline import DECODERS, Advanced, Encoded, Failed, ScanJob, encode_jobs
from zsvmr.store.report import IndexReport
from zsvmr.store.scans import WHOLE, LoadedScans, Scans, Wanted, span_of
from zsvmr.store.transcripts import Transcripts
from zsvmr.video import READERS
from zsvmr.video.zoom import settings as zoom_settings

ATTEMPTS = 3
"""How often a video is encoded before giving up on a store that keeps losing it."""


class Sampling(Protocol):
    """Which frames a method needs for every query: a scan at `gap`, or else what `sample` asks for."""

    @property
    def gap(self) -> float | None: ...

    def sample(self, footage: Footage) -> Timeline: ...


def reraise(error: VideoError) -> None:
    """The `OnError` of a caller who wants to stop at the first bad file."""
    raise error


class Indexer:
    """The store as one model and one reader see it."""

    def __init__(
        self,
        folder: Path,
        encoder: Encoder,
        reader: str,
        exact: bool,
        progress: Progress,
        device: str = "auto",
        whisper: str = DEFAULT_WHISPER,
    ) -> None:
        if reader not in READERS:
            raise InputError(f"unknown decoder {reader!r}: choose from {', '.join(READERS)}")
        self.encoder, self.exact, self.progress = encoder, exact, progress
        self.files = Files(Catalogue(folder), reader, progress)
        self.device = device
        """Video hardware is used only where the model may run."""
        self.transcripts = Transcripts(self.files, whisper, device)

    def scans(self, gap: float) -> Scans:
        return Scans(self.files.catalogue, self._series(gap=float(gap), exact=self.exact))

    def looks(self, *, zoom: bool = False) -> Looks:
        return Looks(self.files, self.encoder, self._series(zoom=zoom and zoom_settings()), self.device, zoom=zoom)

    def activities(self) -> Activities:
        return Activities(self.files, self.device)

    def index(
        self, paths: Sequence[Path], sampling: Sampling, ray: str | None = None, *, speech: bool = False
    ) -> IndexReport:
        """Encode what is new, changed or damaged, and give an account of every file. No bad file stops it."""
        errors, passed_over = list[VideoError](), dict[Path, str]()
        videos = self.files.identify(paths, errors.append, on_pass_over=passed_over.__setitem__)
        encoded = self.prepare(videos, sampling, errors.append, ray)
        if speech:
            sound = [video for video in videos if encoded.get(video.fingerprint, True)]
            encoded |= dict.fromkeys(self.transcripts.prepare(sound, ray=ray), True)
        return IndexReport.of(videos, encoded, errors, self.files.unreadable(videos), passed_over)

    def prepare(
        self, videos: Sequence[Video], sampling: Sampling, on_error: OnError, ray: str | None = None
    ) -> dict[str, bool]:
        """Encode whatever is missing. Returns, by fingerprint, whether each video that needed work is now whole."""
        if sampling.gap:
            return self._complete(videos, sampling.gap, on_error, ray)[1]
        if ray:
            raise InputError("--ray spreads a scan, so it needs --method adaptive or window")
        done: dict[str, bool] = {}
        for number, video in enumerate(videos):
            self.progress("Indexing", number, len(videos))
            before = self.looks().count(video)
            try:
                sampling.sample(StoredFootage(self, video))
                if self.looks().count(video) > before:
                    done[video.fingerprint] = True
            except VideoError as error:
                done[video.fingerprint] = False
                on_error(error)
        self.progress("Indexing", 1, 1)
        return done

    def _complete(
        self, videos: Sequence[Video], gap: float, on_error: OnError, ray: str | None = None, wanted: Wanted = WHOLE
    ) -> tuple[LoadedScans, dict[str, bool]]:
        """Each video ends up either loaded or reported, even if the store is cleared or pruned meanwhile."""
        done: dict[str, bool] = {}
        for attempt in range(ATTEMPTS + 1):
            loaded = self.scans(gap).load(videos, wanted)
            lacking = [v for v in videos if v.fingerprint not in loaded.parts and done.get(v.fingerprint, True)]
            if not lacking:
                break
            if attempt < ATTEMPTS:
                done |= self._scan(lacking, gap, on_error, ray, wanted)
                continue
            for video in first_copies(lacking):
                done[video.fingerprint] = False
                on_error(VideoError(video.path, "its vectors keep vanishing from the store"))
        return loaded, done

    def _scan(
        self, videos: Sequence[Video], gap: float, on_error: OnError, ray: str | None, wanted: Wanted
    ) -> dict[str, bool]:
        scans = self.scans(gap)
        missing = scans.missing(videos, wanted)
        done = dict.fromkeys((video.fingerprint for video in missing), True)

        def fail(video: Video, error: VideoError) -> None:
            if done[video.fingerprint]:
                done[video.fingerprint] = False
                on_error(error)

        jobs: dict[ScanJob, Video] = {}
        for video, parts in missing.items():
            if video.stamp is None:
                fail(video, VideoError(video.path, "out of reach, and not indexed with these settings"))
            else:
                jobs.update((job, video) for job in self._jobs(video, parts, gap, ray))
        if not jobs:
            return done
        try:
            self.files.catalogue.check_writable()
        except Unwritable as obstacle:
            for video in jobs.values():
                fail(video, VideoError(video.path, f"not indexed: {obstacle}"))
            return done
        seconds = 0.0
        total = sum(span_of(part).overlap(Span(0, job.duration)) for job in jobs for part in job.parts)
        outcomes = encode_on_cluster(list(jobs), self.encoder, ray) if ray else encode_jobs(list(jobs), self.encoder)
        self.progress("Indexing", 0, total)
        with closing(outcomes):
            for outcome in outcomes:
                match outcome:
                    case Advanced(more):
                        seconds += more
                        self.progress("Indexing", min(seconds, total * 0.999), total)
                    case Failed(job, error):
                        fail(jobs[job], error)
                    case Encoded(job, part, times, vectors, precision, unreadable):
                        try:
                            jobs[job].check()
                        except VideoError as error:
                            fail(jobs[job], error)
                        else:
                            self.files.note_unreadable(jobs[job], unreadable)
                            scans.save(jobs[job], part, times, vectors, precision)
        self.progress("Indexing", total, total)
        return done

    def load_scans(self, videos: Sequence[Video], gap: float, on_error: OnError, wanted: Wanted = WHOLE) -> LoadedScans:
        """The videos' scans, after encoding any that are missing or damaged."""
        return self._complete(videos, gap, on_error, None, wanted)[0]

    def _jobs(self, video: Video, parts: list[int], gap: float, ray: str | None) -> list[ScanJob]:
        """A job opens the file and seeks once, so a video is cut into no more jobs than can run side by side."""
        size = PARTS_A_JOB if ray else -(-len(parts) // DECODERS)
        return [
            ScanJob(
                video.path,
                tuple(parts[first : first + size]),
                self.files.reader,
                gap,
                self.exact,
                video.track,
                self.device,
                video.duration,
            )
            for first in range(0, len(parts), size)
        ]

    def _series(self, **sampling: object) -> str:
        return json.dumps({"model": self.encoder.identity, "reader": self.files.reader} | sampling)


@dataclass(frozen=True, eq=False)
class StoredFootage(Footage):
    """One video as `Footage`. Its scan at `gap` may be at hand already, in `loaded`, and its speech in `spoken`."""

    indexer: Indexer
    video: Video
    loaded: LoadedScans | None = None
    gap: float | None = None
    wanted: Span = ALL_TIME
    """Its scan and its activity may leave out the rest."""
    spoken: SpeechIndex | None = None

    @property
    def duration(self) -> float:
        return self.video.duration

    def scan(self, gap: float) -> Timeline:
        if self.loaded and gap == self.gap:
            return self.loaded.timeline(self.video)
        wanted = {self.video.fingerprint: self.wanted}
        return self.indexer.load_scans([self.video], gap, reraise, wanted).timeline(self.video)

    def activity(self) -> Activity:
        return self.indexer.activities().of(self.video, self.wanted)

    def look(self, times: Times) -> Timeline:
        return self.indexer.looks().look(self.video, times)

    def cuts(self, span: Span) -> list[ShotCut]:
        return stored_cuts(self.indexer.files.catalogue, self.video, span)

    def speech(self) -> SpeechIndex | None:
        if self.spoken is not None:
            return self.spoken
        self.indexer.transcripts.prepare([self.video])
        return self.indexer.transcripts.load([self.video]).get(self.video.fingerprint)

    def zoom(self, times: Times) -> Timeline:
        return self.indexer.looks(zoom=True).look(self.video, times)
