"""The sound tracks of a file, and which of them are heard together."""

from dataclasses import dataclass
from typing import Self

import av
from av.container import Container
from av.stream import Disposition

CENTRE = "FC"
HALF_POWER = 0.5**0.5
SAME_SPEAKER = {"NONE": CENTRE, "UNK": CENTRE, "DL": "FL", "DR": "FR"}
"""A mono track that names no speaker is a centre one, and the halves of a ready stereo mix are left and right."""
ON_ITS_OWN = Disposition.comment | Disposition.dub | Disposition.visual_impaired | Disposition.hearing_impaired


@dataclass(frozen=True)
class SoundTrack:
    """`index` is its stream's place in the file. `speaker` is FFmpeg's name for the channel of a mono track."""

    index: int
    codec: str
    rate: int
    channels: int
    speaker: str | None
    language: str | None
    title: str | None
    disposition: Disposition

    @classmethod
    def of(cls, stream: av.AudioStream) -> Self:
        context = stream.codec_context
        speaker = context.layout.channels[0].name if context.channels == 1 else None
        return cls(
            stream.index,
            context.codec.canonical_name,
            context.sample_rate,
            context.channels,
            speaker and SAME_SPEAKER.get(speaker, speaker),
            stream.language,
            stream.metadata.get("title") or stream.metadata.get("name"),
            Disposition(stream.disposition),
        )


@dataclass(frozen=True)
class Mix:
    """What is heard at once: one track, or mono tracks that are the channels of one recording."""

    tracks: tuple[SoundTrack, ...]

    @property
    def channels(self) -> int:
        return sum(track.channels for track in self.tracks)

    def stereo_gains(self) -> list[tuple[float, float]]:
        """How much of each mono track goes left and right. Two that name no side are taken in that order."""
        speakers = [track.speaker or CENTRE for track in self.tracks]
        return [_stereo_gain(speaker) for speaker in (["FL", "FR"] if speakers == [CENTRE, CENTRE] else speakers)]

    def lacks(self, track: SoundTrack) -> bool:
        """Whether `track`, the next in the file, is one more of its channels."""
        first, speakers = self.tracks[0], [each.speaker for each in self.tracks]
        if not (first.speaker and track.speaker) or first.language != track.language:
            return False
        if (first.disposition | track.disposition) & ON_ITS_OWN or speakers == [CENTRE, CENTRE]:
            return False
        return speakers == [CENTRE] or track.speaker not in speakers


def sound_tracks(container: Container) -> list[SoundTrack]:
    """Those that can be decoded, in the file's order."""
    contexts = {stream: stream.codec_context for stream in container.streams.audio}
    return [
        SoundTrack.of(each)
        for each, context in contexts.items()
        if context and context.sample_rate and context.channels
    ]


def mixes(tracks: list[SoundTrack]) -> list[Mix]:
    """The one that a player would choose comes first."""
    found: list[Mix] = []
    for track in tracks:
        found.append(Mix((*found.pop().tracks, track) if found and found[-1].lacks(track) else (track,)))
    return sorted(found, key=lambda mix: not any(track.disposition & Disposition.default for track in mix.tracks))


def _stereo_gain(speaker: str) -> tuple[float, float]:
    """The stereo downmix of ITU-R BS.775, which leaves out the low-frequency channel."""
    if speaker.startswith("LFE"):
        return 0.0, 0.0
    gain = 1.0 if speaker in ("FL", "FR") else HALF_POWER
    return gain * ("R" not in speaker), gain * ("L" not in speaker)
