"""A video opened for cutting, on the same clock as the reader that found its moments."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import av

from zsvmr.clock import format_time
from zsvmr.errors import VideoError
from zsvmr.moments import Span
from zsvmr.notices import notify
from zsvmr.video.player import Player, Shown
from zsvmr.video.probe import probe
from zsvmr.video.reader import ROUNDING, VideoInfo
from zsvmr.video.sound import SoundReader
from zsvmr.video.sound_tracks import SoundTrack, sound_tracks


class Colour(NamedTuple):
    """How a picture's colours are coded, in the numbers of ITU-T H.273."""

    primaries: int
    curve: int
    matrix: int


@dataclass(frozen=True)
class Media:
    """One moving picture of a file, with the file's sound. `reel` is the name that the camera gave its card or tape."""

    info: VideoInfo
    colour: Colour
    sounds: list[SoundTrack]
    reel: str | None
    settings: bytes | None = None
    """The codec's own header."""

    @property
    def channels(self) -> int:
        return sum(track.channels for track in self.sounds)


class InputVideo:
    """Picture and sound are read from separate positions in the file. The caller closes it."""

    def __init__(self, path: Path, track: int | None = None) -> None:
        self.path = path
        self.track, info, self.orientation = probe(path, track)
        self._opened = ExitStack()
        self._opened.callback(self.track.close)
        context, container = self.track.stream.codec_context, self.track.container
        colour = Colour(context.color_primaries, context.color_trc, context.colorspace)
        reels = (each.metadata.get("reel_name") for each in (container, *container.streams))
        self.media = Media(info, colour, sound_tracks(container), next(filter(None, reels), None), context.extradata)

    @cached_property
    def sound(self) -> SoundReader:
        return self._opened.enter_context(SoundReader(self.path, self.media.info.track))

    @cached_property
    def _player(self) -> Player:
        return Player(self.track)

    def pictures(self, span: Span) -> Iterator[Shown]:
        """Every frame that is on screen during `span`. There is at least one."""
        count = 0
        for shown in self._player.play(span.start):
            if shown.time >= span.end - ROUNDING and (count or shown.time > max(span.end, self.track.first)):
                break
            count += 1
            yield shown
        lost = [damage for damage in self.track.damage.spans if damage.overlap(span)]
        if not count or any(damage.overlap(span) >= span.length for damage in lost):
            raise VideoError(self.path, f"{format_time(span.start)} to {format_time(span.end)} is unreadable")
        for damage in lost:
            start, end = format_time(damage.start), format_time(damage.end)
            notify("unreadable", f"{start} to {end} is unreadable, so the picture holds", self.path)

    def note_lost_tracks(self) -> None:
        if count := self.sound.undecodable:
            notify("export", f"{count} of its sound tracks cannot be read, and will be missing", self.path)
        if self.track.container.streams.subtitles:
            notify("export", "its subtitles are left out", self.path)

    def close(self) -> None:
        self._opened.close()


def label_sound(stream: av.AudioStream, track: SoundTrack) -> None:
    """Give a stream that is being written what a player shows of `track` in its menu."""
    stream.metadata.update(
        {name: text for name, text in [("language", track.language), ("title", track.title)] if text}
    )
    stream.disposition = track.disposition.value  # type: ignore[assignment]
