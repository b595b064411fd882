"""Cut without encoding again. Such a clip can only start on a keyframe."""

import heapq
from collections.abc import Iterator
from itertools import chain, dropwhile
from operator import itemgetter
from pathlib import Path
from typing import Any

import av
from av.container import OutputContainer

from zsvmr.export.input_video import InputVideo
from zsvmr.moments import Span
from zsvmr.video import VideoInfo
from zsvmr.video.gops import Gops
from zsvmr.video.reader import ROUNDING
from zsvmr.video.skim import stands_alone
from zsvmr.video.track import REORDERING, Coded, Track, restamp

SUFFIXES = {
    **{name: f".{name}" for name in ("avi", "flv", "gif", "h264", "hevc", "mov")},
    **{"asf": ".wmv", "mpeg": ".vob", "mpegts": ".ts", "ogg": ".ogv"},
}
"""By the source's container. Any other goes into Matroska, which holds every codec."""
LAG = 4
"""Where packets tell only when they are decoded, their frames may be shown this many frames earlier or later."""


def copy_suffix(video: Path, info: VideoInfo) -> str:
    own = video.suffix.lower()
    if (info.container, own) == ("matroska", ".webm"):
        return own
    fits_mp4 = info.codec in ("av1", "h264", "hevc", "mpeg4", "vp9") and not (info.audio_codec or "").startswith("amr")
    if info.container == "mov" and own != ".mov" and fits_mp4:
        return ".mp4"
    return SUFFIXES.get(info.container, ".mkv")


def remux(source: InputVideo, span: Span, output: OutputContainer) -> float:
    """Copy a stretch, and return how many seconds early it starts."""
    track = source.track
    pictures = _needed(track, span)
    first = next(pictures)
    first.packet = _with_settings(first.packet, track)
    start = max(first.time, track.first)
    video = output.add_stream_from_template(track.stream, opaque=True)
    video.codec_context.framerate = track.rate
    if track.format in ("avi", "mov") and track.codec in ("h264", "hevc"):
        video.codec_context.codec_tag = track.stream.codec_context.codec_tag
    if aspect := track.stream.sample_aspect_ratio:
        video.codec_context.sample_aspect_ratio = aspect
    sound = source.sound
    audio = output.add_stream_from_template(sound.stream) if sound else None
    shown = ((coded.time, coded.packet) for coded in chain([first], pictures))
    latest: dict[str, int] = {}
    for _, packet in heapq.merge(shown, sound.packets(start, span.end) if sound else (), key=itemgetter(0)):
        restamp(packet, -round((start + track.origin) / packet.time_base))
        assert packet.stream is not None
        kind = packet.stream.type
        _keep_rising(packet, kind, latest)
        packet.stream = audio if audio and kind == "audio" else video
        output.mux(packet)
    return max(0.0, span.start - start)


def _keyframe(track: Track, time: float) -> float:
    """The last keyframe at or before `time`, or the one before that if it gives no picture by itself."""
    runs = Gops(track)
    run = runs.at(time)
    return run.start if stands_alone(track, run) else runs.at(run.start - track.period).start


def _needed(track: Track, span: Span) -> Iterator[Coded]:
    """From a keyframe before the start, to the first place past the end that leaves no frame out."""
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


def _keep_rising(packet: "av.Packet[Any]", kind: str, latest: dict[str, int]) -> None:
    """Muxers refuse a decoding time that does not rise, as it may not at the seam of joined recordings."""
    if packet.dts is not None:
        if kind in latest and packet.dts <= latest[kind]:
            packet.dts = latest[kind] + 1
            packet.pts = max(packet.pts or 0, packet.dts)
        latest[kind] = packet.dts
