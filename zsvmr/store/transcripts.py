"""What is said in each video: read or transcribed once, and kept with its vectors."""

import json
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from zsvmr.errors import InputError, ModelError, VideoError
from zsvmr.notices import notify
from zsvmr.speech import DEFAULT_WHISPER
from zsvmr.speech.captions import find_caption_files, read_caption_file, read_subtitle_tracks
from zsvmr.speech.index import SpeechIndex
from zsvmr.speech.meaning import SENTENCE_MODEL, Meaning
from zsvmr.speech.tracks import merge_tracks
from zsvmr.speech.transcriber import Transcriber
from zsvmr.store.catalogue import Unwritable
from zsvmr.store.files import Files, OnError, Video, first_copies, path_key
from zsvmr.store.hearing import TASK, Hearing
from zsvmr.store.stamps import Stamp
from zsvmr.transcript import Word
from zsvmr.video.sound import SoundReader

VERSION = 2
"""Raised when sentences, terms or vectors are made in another way. What Whisper heard is then used again."""

_Problem = tuple[str | None, str]
"""The caption file that is at fault, or None for the video, and the fault."""


class _Key(NamedTuple):
    """`place` is the video's path if caption files lie beside it, and `stamps` tell whether those have changed."""

    fingerprint: str
    place: bytes
    stamps: str


class _Entry(NamedTuple):
    speech: SpeechIndex
    problems: list[_Problem]


@dataclass
class _Draft:
    tracks: list[list[Word]] = field(default_factory=list)
    problems: list[_Problem] = field(default_factory=list)
    needs_ears: bool = False


class Transcripts:
    """A file's speech belongs to the picture that a player shows of it."""

    def __init__(self, files: Files, whisper: str, device: str) -> None:
        self.catalogue = files.catalogue
        self.transcriber, self.meaning = Transcriber(whisper, device, files.progress), Meaning(device, files.progress)
        self._hearing = Hearing(files, self.transcriber)
        self._loaded: dict[tuple[str, bytes], tuple[str, int, _Entry]] = {}
        self._lock = threading.Lock()

    def load(self, videos: Sequence[Video]) -> dict[str, SpeechIndex]:
        """By fingerprint, the speech of the videos that are done. It is the same object while it does not change."""
        videos, found = [video for video in first_copies(videos) if video.is_default], {}
        entries = self._entries(videos, find_caption_files(video.path for video in videos if video.stamp))
        for video, (speech, problems) in entries.items():
            found[video.fingerprint] = speech
            for name, problem in problems:
                notify("unreadable", problem, video.path.with_name(name) if name else video.path)
        return found

    def release(self) -> None:
        """Free the speech that is held in memory. A long run over ever new files calls this."""
        with self._lock:
            self._loaded.clear()

    def lacking(self, videos: Sequence[Video]) -> dict[Video, list[Path]]:
        """The videos within reach that are not done, each with its caption files."""
        videos = [video for video in first_copies(videos) if video.is_default and video.stamp]
        captions = find_caption_files(video.path for video in videos)
        done = self._entries(videos, captions)
        return {video: captions.get(video.path, []) for video in videos if video not in done}

    def prepare(self, videos: Sequence[Video], on_error: OnError | None = None, ray: str | None = None) -> set[str]:
        """Do the videos that are not done, and return the fingerprints of those among them that have words.

        Without `on_error`, speech is an extra: a video that fails, or a default model that cannot be had, is a notice.
        """
        lacking, worded = self.lacking(videos), set()
        keys = {video: _key(video, captions) for video, captions in lacking.items()}
        try:
            for video, draft in self._drafts(lacking, on_error or _mention, ray):
                speech = SpeechIndex.of(merge_tracks(draft.tracks), partial(self.meaning.embed, fast=True))
                self._save(keys[video], _Entry(speech, draft.problems))
                worded |= {video.fingerprint} if len(speech) else set()
        except (ModelError, Unwritable) as error:
            if on_error or (isinstance(error, ModelError) and self.transcriber.name != DEFAULT_WHISPER):
                raise
            self._hearing.progress(TASK, 1, 1)
            notify("model" if isinstance(error, ModelError) else "store", f"some speech is not searched: {error}")
        return worded

    def _drafts(
        self, lacking: dict[Video, list[Path]], on_error: OnError, ray: str | None
    ) -> Iterator[tuple[Video, _Draft]]:
        unheard = {}
        for video, captions in lacking.items():
            try:
                if (draft := _read_captions(video, captions)).needs_ears:
                    unheard[video] = draft
                else:
                    yield video, draft
            except VideoError as error:
                on_error(error)
        with closing(self._hearing.hear(list(unheard), on_error, ray)) as heard:
            for video, tracks, problems in heard:
                draft = unheard.pop(video)
                yield video, _Draft(tracks + draft.tracks, draft.problems + [(None, each) for each in problems])

    @property
    def _series(self) -> str:
        return json.dumps({"heard": self._hearing.series, "meaning": SENTENCE_MODEL, "version": VERSION})

    def _entries(self, videos: Sequence[Video], captions: dict[Path, list[Path]]) -> dict[Video, _Entry]:
        """A video that is out of reach keeps the captions that it last had."""
        series, wanted = self._series, json.dumps([video.fingerprint for video in videos])
        rows = self.catalogue.read(
            "SELECT fingerprint, place, stamps, checksum FROM transcripts "
            "WHERE series = ? AND fingerprint IN (SELECT value FROM json_each(?))",
            *(series, wanted),
        )
        saved, entries = {(row[0], row[1]): row[2:] for row in rows}, {}
        for video in videos:
            key = _key(video, captions.get(video.path, []))
            if video.stamp is None and (last := saved.get((video.fingerprint, path_key(video.path)))):
                key = _Key(video.fingerprint, path_key(video.path), last[0])
            stamps, checksum = saved.get(key[:2], (None, None))
            if stamps == key.stamps and (entry := self._entry(series, key, checksum)):
                entries[video] = entry
        return entries

    def _entry(self, series: str, key: _Key, checksum: int) -> _Entry | None:
        """One that fails its checksum counts as missing, and so gets replaced."""
        with self._lock:
            if (known := self._loaded.get(key[:2])) and known[:2] == (key.stamps, checksum):
                return known[2]
            sql = "SELECT rows, terms, words, problems FROM transcripts WHERE (series, fingerprint, place) = (?, ?, ?)"
            for *packed, problems in self.catalogue.read(sql, series, *key[:2]):
                if _checksum(*packed, problems) == checksum:
                    entry = _Entry(SpeechIndex.from_bytes(*packed), json.loads(problems))
                    self._loaded[key[:2]] = key.stamps, checksum, entry
                    return entry
        return None

    def _save(self, key: _Key, entry: _Entry) -> None:
        values, series = (*entry.speech.to_bytes(), json.dumps(entry.problems).encode()), self._series
        try:
            with self.catalogue.writing() as database:
                row = series, *key, _checksum(*values), *values
                database.execute("REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        except Unwritable:
            if len(entry.speech):
                raise


def caption_stamps(captions: list[Path]) -> dict[str, Stamp]:
    stamps = {}
    for path in captions:
        with suppress(OSError):
            stamps[path.name] = Stamp.of(path)
    return stamps


def _key(video: Video, captions: list[Path]) -> _Key:
    stamps = caption_stamps(captions)
    return _Key(video.fingerprint, path_key(video.path) if captions else b"", json.dumps(stamps) if captions else "")


def _read_captions(video: Video, files: list[Path]) -> _Draft:
    draft, found = _Draft(), []
    for path in files:
        try:
            found.append(read_caption_file(path, video.duration))
        except InputError as error:
            draft.problems.append((path.name, f"{str(error)[len(str(path)) + 2 :]}; these captions are not used"))
    found += read_subtitle_tracks(video.path, video.track, video.duration)
    draft.tracks = [each.words for each in sorted(found, key=lambda each: each.is_partial)]
    if all(each.is_partial for each in found):
        with SoundReader(video.path, video.track) as reader:
            draft.needs_ears = bool(reader.tracks)
            if reader.undecodable:
                draft.problems.append((None, f"{reader.undecodable} of its sound tracks cannot be decoded"))
    video.check()
    return draft


def _checksum(*values: bytes) -> int:
    return zlib.crc32(b"".join(values))


def _mention(error: VideoError) -> None:
    notify("unreadable", f"its speech is not searched: {error.reason}", error.path)
