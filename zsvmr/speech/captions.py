"""Words from caption files beside a video, and from its text subtitle tracks. FFmpeg parses both."""

import html
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.stream import Disposition

from zsvmr.errors import InputError
from zsvmr.speech.terms import UNSPACED
from zsvmr.textfile import read_lines
from zsvmr.transcript import Word
from zsvmr.video.container import blaming, open_container, read_packets
from zsvmr.video.damage import Damage
from zsvmr.video.names import has_video_extension
from zsvmr.video.surveyed import open_track

FORMATS = ("srt", "vtt", "ass", "ssa")
MOST_TAGS = 3
INSTANT = 0.1
SLOWEST_LETTER = 0.25
"""Seconds. A cue that stays up longer than its words could take is on screen after they are spoken."""

_TAG = re.compile(r"[a-z]{2,12}(?:[-_][a-z0-9]{2,8}){0,2}", re.IGNORECASE)
"""As in `name.en.vtt`, `name.pt-BR.srt` and `name.English.sdh.srt`."""
_DRAWING = re.compile(rb"\{[^{}]*\\p[1-9]")
_REFERENCE = re.compile(r"&(?:#\w{1,7}|quot|apos);")
_WORD = re.compile(rf"\s*(?:{UNSPACED}[^\w\s]*|(?:(?!{UNSPACED})\S)+)")


class Cue(NamedTuple):
    start: float
    end: float
    text: str


class Captions(NamedTuple):
    """`is_partial` captions, which are called forced, cover only what a viewer would not understand."""

    words: list[Word]
    is_partial: bool


def find_caption_files(videos: Iterable[Path]) -> dict[Path, list[Path]]:
    """For each video that has any. Each folder is listed once."""
    folders, found = defaultdict(list), {}
    for video in videos:
        folders[video.parent].append(video)
    for folder, inside in folders.items():
        with suppress(OSError):
            owners = _owners(sorted(os.listdir(folder)))
            for video in inside if owners else ():
                if names := [*owners.get(video.stem, ()), *owners.get(video.name, ()) * bool(video.suffix)]:
                    found[video] = [folder / name for name in names]
    return found


def _owners(names: list[str]) -> dict[str, tuple[str, ...]]:
    """Caption files by the name or stem of their video: the longest that fits, so `a.old.srt` goes with `a.old.mp4`."""
    captions = [name for name in names if name.rpartition(".")[2].lower() in FORMATS]
    videos = {each for name in names if captions and has_video_extension(name) for each in (name, Path(name).stem)}
    owners = defaultdict(list)
    for name in captions:
        stem = name.rpartition(".")[0]
        for _ in range(MOST_TAGS + 1):
            owners[stem].append(name)
            shorter, _, tag = stem.rpartition(".")
            if stem in videos or not _TAG.fullmatch(tag):
                break
            stem = shorter
    return {stem: tuple(found) for stem, found in owners.items()}


def read_caption_file(path: Path, duration: float) -> Captions:
    """Raises `InputError` if the file has no words for a video of this length."""
    if not os.path.isfile(path):
        raise InputError(f"{path}: not a regular file")
    text = "".join(read_lines(path)).lstrip()
    try:
        with av.open(BytesIO(text.encode()), "r", options={"format_whitelist": "srt,webvtt,ass"}) as container:
            cues = [cue for packet in container.demux() for cue in _decoded(packet, 0.0)]
    except (av.FFmpegError, OSError, ValueError):
        raise InputError(f"{path}: not SRT, WebVTT or ASS" if text else f"{path}: the file is empty") from None
    if not (words := _words(cues, duration)):
        raise InputError(f"{path}: has no words" + " within the video's length" * bool(cues))
    return Captions(words, "forced" in path.name.lower().split(".")[1:])


def read_subtitle_tracks(path: Path, picture: int | None, duration: float) -> list[Captions]:
    """The text tracks that have words. Subtitles that are pictures, as on a DVD, are passed over."""
    with blaming(path), open_container(path) as container:
        texts = [
            each for each in container.streams.subtitles if each.codec_context and each.codec_context.codec.text_sub
        ]
        if not texts:
            return []
        with closing(open_track(path, Damage(), picture)) as track:
            origin = track.origin
        cues: dict[int, list[Cue]] = {stream.index: [] for stream in texts}
        for packet in read_packets(container, path):
            if packet.stream_index in cues:
                cues[packet.stream_index] += _decoded(packet, origin)
        found = (
            Captions(_words(cues[each.index], duration), bool(each.disposition & Disposition.forced)) for each in texts
        )
        return [each for each in found if each.words]


def _decoded(packet: "av.Packet[Any]", origin: float) -> Iterator[Cue]:
    if packet.size and packet.pts is not None:
        start = float(packet.pts * packet.time_base) - origin
        end = start + float((packet.duration or 0) * packet.time_base)
        with suppress(av.FFmpegError):
            for subtitle in packet.decode():
                if not _DRAWING.search(subtitle.ass):
                    yield Cue(start, end, _plain(subtitle.dialogue.decode(errors="replace")))


def _plain(text: str) -> str:
    """FFmpeg leaves most of WebVTT's character references as they are, and puts a word joiner after a backslash."""
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), text).replace("\\\u2060", "\\")


def _words(cues: Iterable[Cue], duration: float) -> list[Word]:
    """Each cue's time is shared among its words by their length."""
    words: list[Word] = []
    shown, until = list[str](), -1.0
    for start, end, text in sorted(
        (cue for cue in cues if cue.start < duration and cue.end > 0), key=lambda c: c.start
    ):
        lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        # Automatic captions roll: a cue begins with the last line of the one before, or holds it for an instant.
        is_rolling = start <= until and lines[:1] == shown[-1:] and (len(lines) > 1 or end - start < INSTANT)
        shown, until = lines or shown, end
        if not any(map(str.isalnum, line := " " + " ".join(lines[is_rolling:]))):
            continue
        start = max(start, 0.0, words[-1].start if words else 0.0)
        letter = min(max(min(end, duration) - start, 0.01) / len(line), SLOWEST_LETTER)
        words += [
            Word(each[0], start + letter * each.start(), start + letter * each.end()) for each in _WORD.finditer(line)
        ]
    return words
