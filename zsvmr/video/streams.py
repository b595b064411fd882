"""Which of a file's picture streams are moving pictures, and which of those a player would show."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition

from zsvmr.errors import VideoError
from zsvmr.video.container import MAX_PIXELS, is_default, open_container, per_version, ratio, read_packets
from zsvmr.video.reader import NoPicture

PHOTO_BRANDS = ("avif", "heic", "heix", "mif1")
NOT_FOR_PLAYING = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
FEW_FRAMES, PHOTO_SECONDS = 8, 10
"""A motion photo lasts no longer than this, and keeps fewer stills than this beside its video."""
THUMBNAIL_SIDE, THUMBNAIL_RATE = 320, 1
"""Thumbnails are no larger than this, and no more of them come in a second."""


class Choice(NamedTuple):
    """A stream's index in the file, and its `number` among the file's moving pictures, `total` in all."""

    stream: int
    number: int
    total: int


def choose(container: InputContainer, path: Path, track: int | None, *, pid: int | None = None) -> Choice:
    """The moving picture numbered `track`, or for None the one that a player would show.

    `pid` is the stream id of the picture, where the file is known to have just one.
    """
    if container.metadata.get("major_brand") in PHOTO_BRANDS:
        raise NoPicture(path, "a still image, not a video")
    streams = _moving(container, path) if pid is None else [each for each in container.streams.video if each.id == pid]
    if not streams:
        raise NoPicture(path, "no video in this file" + (", only sound" if container.streams.audio else ""))
    if track is None:
        track = streams.index(max(streams, key=prominence))
    elif not 0 <= track < len(streams):
        raise VideoError(path, f"no track {track}: its moving pictures are numbered from 0 to {len(streams) - 1}")
    stream = streams[track]
    if not stream.codec_context:
        raise VideoError(path, "no decoder for its video codec")
    if (width := stream.codec_context.width) * (height := stream.codec_context.height) > MAX_PIXELS:
        raise VideoError(path, f"frames of {width}x{height} are past the limit of 8192x8192 pixels")
    return Choice(stream.index, track, len(streams))


def picture_streams(container: InputContainer) -> list[av.VideoStream]:
    """All but those that the file itself marks as cover art or thumbnails."""
    return [stream for stream in container.streams.video if not stream.disposition & NOT_FOR_PLAYING]


def prominence(stream: av.VideoStream) -> tuple[bool, bool, int]:
    context = stream.codec_context
    return (True, is_default(stream), context.width * context.height) if context else (False, False, 0)


def _moving(container: InputContainer, path: Path) -> list[av.VideoStream]:
    """Phones and cameras seldom mark their stills and thumbnails, so these are told by what lies beside them."""
    streams = picture_streams(container)
    if len(streams) < 2:
        return streams
    counts = _frame_counts(path)
    is_brief = 0 < (container.duration or 0) <= PHOTO_SECONDS * av.time_base
    most = max(counts[stream.index] for stream in streams)
    enough = FEW_FRAMES if is_brief and most >= FEW_FRAMES else min(2, most)
    streams = [stream for stream in streams if counts[stream.index] >= enough]
    return [stream for stream in streams if not any(_is_thumbnails(stream, other) for other in streams)]


def _is_thumbnails(stream: av.VideoStream, other: av.VideoStream) -> bool:
    if not (stream.codec_context and other.codec_context):
        return False
    side, other_side = (max(each.codec_context.width, each.codec_context.height) for each in (stream, other))
    rate, other_rate = (ratio(each.average_rate or each.guessed_rate, 25) for each in (stream, other))
    return 0 < side <= THUMBNAIL_SIDE and side < other_side and rate <= THUMBNAIL_RATE and rate < other_rate


@per_version
def _frame_counts(path: Path) -> Counter[int]:
    """By stream, the number of frames, counted no further than `FEW_FRAMES`."""
    with open_container(path) as container:
        streams = picture_streams(container)
        counts = Counter({stream.index: stream.frames for stream in streams})
        # A fragmented MP4 states only the frames of its first fragment, so a small number is checked.
        unsure = {stream.index for stream in streams if stream.frames < FEW_FRAMES}
        seen = Counter[int]()
        for packet in read_packets(container, path) if unsure else ():
            seen[packet.stream_index] += 1
            if all(seen[index] >= FEW_FRAMES for index in unsure):
                break
    return counts | seen
