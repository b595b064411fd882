"""Open a video, check that it plays, and describe it."""

from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import av

from zsvmr.errors import VideoError
from zsvmr.video.container import blaming, main_sound
from zsvmr.video.damage import Damage, transport_cut
from zsvmr.video.gops import Gops
from zsvmr.video.picture import Orientation
from zsvmr.video.player import Player, decode
from zsvmr.video.reader import Details, NoPicture, ReadFailure, VideoInfo
from zsvmr.video.skim import decodes
from zsvmr.video.streams import picture_streams
from zsvmr.video.surveyed import SurveyedTrack, open_track
from zsvmr.video.track import Track

MAX_HOURS = 7 * 24
STATED_LENGTH_FORMATS = ("avi", "flv", "matroska", "mov", "mxf")
CREATION_TAGS = ("com.apple.quicktime.creationdate", "creation_time")
PHONE_TAGS = ("com.android.version", "com.apple.quicktime.make")
SHORTFALL = 1.0
"""A sound file may end this much earlier than its header says."""


def probe(path: Path, track: int | None = None) -> tuple[Track, VideoInfo, Orientation]:
    """`track` is as for `open_video`. The caller closes the track that is returned."""
    try:
        with blaming(path):
            return _describe(open_track(path, Damage(), track))
    except OSError as error:
        raise ReadFailure(path, error.strerror) from None


def _describe(track: Track) -> tuple[Track, VideoInfo, Orientation]:
    with ExitStack() as on_failure:
        on_failure.callback(track.close)
        duration = _measure(track)
        frame = _first_frame(track)
        if track.format in ("gif", "apng") and len(list(islice(track.packets(0), 2))) < 2:
            raise NoPicture(track.path, "a still image, not a video")
        orientation = Orientation.of(track.stream, frame)
        container = track.container
        tags = [track.stream.metadata, container.metadata, *(each.metadata for each in container.streams)]
        sound = stream.codec_context if (stream := main_sound(container)) else None
        info = VideoInfo(
            duration,
            *orientation.size(frame.width, frame.height),
            rate=track.rate,
            timecode=next((tag[name] for tag in tags for name in tag if name.lower() == "timecode"), None),
            has_audio=sound is not None,
            codec=track.codec,
            container=track.format,
            pixel_format=frame.format.name,
            audio_codec=sound.codec.canonical_name if sound else None,
            audio_rate=sound.sample_rate if sound else 0,
            audio_channels=sound.channels if sound else 0,
            track=track.choice.number,
            tracks=track.choice.total,
            comes_first=all(each.index >= track.stream.index for each in picture_streams(container)),
            details=_details(track, frame),
        )
        on_failure.pop_all()
    return track, info, orientation


def _details(track: Track, frame: av.VideoFrame) -> Details:
    tags = {name.lower(): text for each in (track.stream, track.container) for name, text in each.metadata.items()}
    created = next((tags[name] for name in CREATION_TAGS if name in tags), None)
    return Details(frame.width, frame.height, created, track.origin, any(name in tags for name in PHONE_TAGS))


def _measure(track: Track) -> float:
    """Find where the pictures really end, and note what is missing after that."""
    limit, promised = MAX_HOURS * 3600, _promised_end(track)
    end, position = 0.0, 0
    for coded in track.packets(promised if promised > 0 and not isinstance(track, SurveyedTrack) else limit):
        if not coded.hidden:
            end = max(end, coded.time + (float((coded.packet.duration or 0) * track.tick) or track.period))
        if end > limit:
            raise VideoError(track.path, f"longer than the limit of {MAX_HOURS} hours")
        position = max(position, (coded.packet.pos or 0) + coded.packet.size)
    reach = end if track.stream.duration else max(end, track.reach)
    if track.format in STATED_LENGTH_FORMATS and reach + SHORTFALL < promised <= limit:
        track.damage.add(end, promised)
    elif track.format == "mpegts":
        cut = transport_cut(track.path, track.stream.id)
        if cut or (cut is None and not _ends_whole(track, end)):
            track.damage.add(end - max(0.1, track.period), end)
    elif track.format == "mov" and not track.stream.frames and position:
        # The demuxer stops at a broken fragment. How long the rest played can only be judged by its size.
        estimate = end * track.path.stat().st_size / position
        if estimate > 1.1 * max(end, (track.container.duration or 0) / av.time_base) + 10 * SHORTFALL:
            track.damage.add(end, estimate)
    return round(end, 6)


def _promised_end(track: Track) -> float:
    stream = track.stream
    if track.format == "avi" and stream.frames:
        return float(stream.frames * track.tick)
    if stream.duration:
        return float((stream.duration + (stream.start_time or 0)) * track.tick) - track.origin
    return (track.container.duration or 0) / av.time_base - track.origin


def _ends_whole(track: Track, end: float) -> bool:
    gop = Gops(track).at(end)
    return not gop.packets or decodes(track, gop, gop.packets[-1])


def _first_frame(track: Track) -> av.VideoFrame:
    packets = track.packets(0)
    context = track.stream.codec_context
    context.flush_buffers()
    for coded in islice(packets, 1):
        for frame in decode(context, coded.packet) or decode(context, None):
            return frame
    for shown in Player(track).play(0):
        return shown.frame
    raise VideoError(track.path, "no playable frame in this file")
