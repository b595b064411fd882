"""Cut without encoding again. Such a clip can only start on a keyframe."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile
from operator import itemgetter
from typing import Any

import av
from av.container import Container, OutputContainer
from av.stream import Stream

from zsvmr.export.input_video import InputVideo, label_sound
from zsvmr.export.plan import Cut
from zsvmr.moments import Span
from zsvmr.video.gops import Gops
from zsvmr.video.reader import ROUNDING
from zsvmr.video.skim import stands_alone
from zsvmr.video.sound_tracks import sound_tracks
from zsvmr.video.track import REORDERING, Coded, Track, restamp

SUFFIXES = {
    **{name: f".{name}" for name in ("apng", "avi", "flv", "gif", "h264", "hevc", "mov", "nut")},
    **{"asf": ".wmv", "mpeg": ".vob", "mpegts": ".ts", "ogg": ".ogv", "yuv4mpegpipe": ".y4m"},
}
"""By the source's container."""
ROOMY_SUFFIXES = (".mkv", ".mov", ".nut", ".avi")
"""For any other source, and for codecs that FFmpeg reads from a container but cannot write to it."""
MP4_CODECS = ("av1", "h264", "hevc", "mpeg4", "vp9")
BLU_RAY_SOUND = ("pcm_bluray", "truehd")
SHORTEST_SOUND = 0.25
"""Seconds. Many decoders give nothing for their first packets."""
LAG = 4
"""Where packets tell only when they are decoded, their frames may be shown this many frames earlier or later."""


def copy_suffixes(cut: Cut) -> list[str]:
    """The containers to try for a copy, that of the source's kind first."""
    container, own = cut.media.info.container, cut.video.suffix.lower()
    suffixes = [SUFFIXES[container]] if container in SUFFIXES else []
    if (container, own) == ("matroska", ".webm"):
        suffixes = [own]
    elif container == "mpegts" and any(track.codec in BLU_RAY_SOUND for track in cut.media.sounds):
        suffixes.insert(0, ".m2ts")
    elif container == "mov" and own != ".mov" and cut.media.info.codec in MP4_CODECS:
        suffixes.insert(0, ".mp4")
    return list(dict.fromkeys([*suffixes, *ROOMY_SUFFIXES]))


def codecs_in(container: Container) -> list[str]:
    """Those of the picture and the sound. One whose settings are unknown, so that it cannot be played, is left out."""
    pictures = [each.codec_context for each in container.streams.video if each.codec_context]
    raw = [f"raw {context.pix_fmt}" for context in pictures if context.codec.canonical_name == "rawvideo"]
    sounds = [track.codec for track in sound_tracks(container)]
    return sorted([*(context.codec.canonical_name for context in pictures), *raw, *sounds])


def remux(stretches: Iterable[tuple[InputVideo, Span]], output: OutputContainer) -> float:
    """Copy stretches that are coded alike, one after another, and return how many seconds early the first starts."""
    video: Stream | None = None
    audios: dict[int, Stream] = {}
    latest: dict[int, int] = {}
    early = done = 0.0
    for source, span in stretches:
        track, is_first = source.track, video is None
        pictures = _needed(track, span)
        first = next(pictures)
        first.packet = _with_settings(first.packet, track)
        start = max(first.time, track.first)
        if not video:
            video, early = _add_picture(track, output), max(0.0, span.start - start)
        streams = [_tagged(video, ((coded.time, coded.packet) for coded in chain([first], pictures)))]
        for number, sound in enumerate(source.sound.tracks):
            packets = source.sound.packets(sound, Span(start, max(span.end, start + SHORTEST_SOUND)))
            if (opening := next(packets, None)) and is_first:
                label_sound(audio := output.add_stream_from_template(source.sound.stream(sound)), sound)
                audios[number] = audio
            if opening and number in audios:
                streams.append(_tagged(audios[number], chain([opening], packets)))
        for _, packet, stream in heapq.merge(*streams, key=itemgetter(0)):
            restamp(packet, round((done - start - track.origin) / packet.time_base))
            _keep_rising(packet, stream.index, latest)
            packet.stream = stream
            output.mux(packet)
        done += span.end - start
    return early


def _add_picture(track: Track, output: OutputContainer) -> Stream:
    video = output.add_stream_from_template(track.stream, opaque=True)
    video.codec_context.framerate = track.rate
    if (track.format in ("avi", "mov") and track.codec in ("h264", "hevc")) or track.codec == "rawvideo":
        video.codec_context.codec_tag = track.stream.codec_context.codec_tag
    if aspect := track.stream.sample_aspect_ratio:
        video.codec_context.sample_aspect_ratio = aspect
    return video


def _tagged(stream: Stream, packets: Iterable[tuple[float, Any]]) -> Iterator[tuple[float, Any, Stream]]:
    return ((time, packet, stream) for time, packet in packets)


def _keyframe(track: Track, time: float) -> float:
    """The last keyframe at or before `time`, or the one before that if it gives no picture by itself."""
    runs = Gops(track)
    run = runs.at(time)
    return run.start if stands_alone(track, run) else runs.at(run.start - track.period).start


def _needed(track: Track, span: Span) -> Iterator[Coded]:
    """From a keyframe before the start, to the first place past the end that leaves no frame out."""
    if track.format == "apng":  # Only its first frame is sure to be whole, and that alone would be a still image.
        span = Span(0.0, span.end + track.period)
    if not track.labelled:
        span = Span(span.start - LAG * track.period, span.end + LAG * track.period)
    key = _keyframe(track, span.start)
    packets = dropwhile(lambda coded: not coded.key or coded.time < key, track.packets(key))
    yield (first := next(packets))
    latest = first.time
    spare: list[Coded] = []
    for coded in packets:
        if coded.time > span.end + REORDERING and coded.time > latest:
            return
        if coded.time >= first.time:
            spare.append(coded)
        if coded.time < max(span.end - ROUNDING, latest):
            latest = max([latest, *(each.time for each in spare)])
            yield from spare
            spare = []


def _with_settings(packet: "av.Packet[Any]", track: Track) -> "av.Packet[Any]":
    """A format with no header carries the codec's settings among its packets, but maybe not with every keyframe."""
    settings = track.stream.codec_context.extradata
    if track.format not in (track.codec, "mpegts") or track.codec not in ("h264", "hevc") or not settings:
        return packet
    whole: av.Packet[Any] = av.Packet(settings + bytes(packet))
    whole.stream, whole.time_base, whole.is_keyframe = packet.stream, packet.time_base, True
    whole.pts, whole.dts, whole.duration = packet.pts, packet.dts, packet.duration
    return whole


def _keep_rising(packet: "av.Packet[Any]", index: int, latest: dict[int, int]) -> None:
    """Muxers refuse a decoding time that does not rise, as it may not at the seam of joined recordings."""
    if packet.dts is not None:
        if index in latest and packet.dts <= latest[index]:
            packet.dts = latest[index] + 1
            packet.pts = max(packet.pts or 0, packet.dts)
        latest[index] = packet.dts
