"""Encode stretches of videos, one after another, as H.264 and AAC."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, zip_longest
from math import ceil

import av
from av.codec.context import ThreadType
from av.container import OutputContainer
from av.stream import Disposition
from av.video.frame import PictureType
from av.video.reformatter import ColorRange

from zsvmr.export.canvas import Canvas
from zsvmr.export.input_video import InputVideo, label_sound
from zsvmr.moments import Span
from zsvmr.video.filters import release
from zsvmr.video.player import Shown
from zsvmr.video.reader import ROUNDING
from zsvmr.video.sound import LAYOUTS, Samples
from zsvmr.video.sound_tracks import Mix

REPEATABLE = {"x264-params": "cpu-independent=1"}
"""Otherwise x264's AVX-512 code for rate control depends on stale memory, and equal input gives unequal files."""
FINE = {"preset": "veryfast", "crf": "18"} | REPEATABLE
QUICK = {"preset": "superfast", "crf": "26"} | REPEATABLE
SAMPLE_RATE = 48000
SOUND_BITS_PER_CHANNEL = 96_000
SOUND_CHUNK = 4096
TICKS_PER_SECOND = 600


class Film:
    """A `steady` film repeats and drops frames to keep its rate. Otherwise each frame keeps its own time.

    It has a sound track like each of `mixes`, in stereo at most, which is filled from each source's in turn.
    """

    def __init__(
        self, output: OutputContainer, canvas: Canvas, rate: Fraction, mixes: list[Mix], *, steady: bool, quick: bool
    ) -> None:
        self._output, self._canvas, self._rate = output, canvas, rate
        self._parts = 1 if steady else ceil(TICKS_PER_SECOND / rate)
        """Ticks to a frame."""
        self._tick = 1 / (rate * self._parts)
        self._video = output.add_stream("libx264", rate, QUICK if quick else FINE, time_base=self._tick)
        video = self._video.codec_context
        video.width, video.height, video.pix_fmt = canvas.width, canvas.height, "yuv420p"
        video.colorspace, video.color_primaries, video.color_trc = canvas.matrix, canvas.primaries, canvas.curve
        video.color_range, video.sample_aspect_ratio, video.thread_type = ColorRange.MPEG, Fraction(1), ThreadType.FRAME
        self._audios = [self._add_sound(mix, is_main=not number) for number, mix in enumerate(mixes)]
        self._ticks = self._samples = 0

    def add(self, source: InputVideo, span: Span, advance: Callable[[float], None]) -> None:
        """Append a stretch, from the start of the frame on screen. `advance` hears of the seconds done in it."""
        pictures = self._canvas.draw(source.pictures(span), source.orientation)
        first = next(pictures)
        start = first.time if abs(span.start - first.time) <= source.track.period + ROUNDING else span.start
        length = max(1, ceil((span.end - ROUNDING - start) * self._rate)) * self._parts
        count = round((self._ticks + length) * self._tick * SAMPLE_RATE) - self._samples
        sound = self._sound(source, Span(start, start + count / SAMPLE_RATE))
        for tick, frame in self._timed(chain([first], pictures), Span(start, span.end), length):
            frame.pts, frame.time_base = self._ticks + tick, self._tick
            frame.pict_type = PictureType.NONE if tick else PictureType.I
            self._encode_picture(frame)
            heard = (self._ticks + tick) * self._tick * SAMPLE_RATE
            while self._samples < heard and (chunks := next(sound, None)) is not None:
                self._encode_sound(chunks)
            advance(float(tick * self._tick))
        for chunks in sound:
            self._encode_sound(chunks)
        self._ticks += length

    def finish(self) -> None:
        self._encode_picture(None)
        for audio in self._audios:
            self._output.mux(audio.encode())
            release(audio.codec_context)

    def _add_sound(self, mix: Mix, *, is_main: bool) -> av.AudioStream:
        channels = min(2, mix.channels)
        audio = self._output.add_stream("aac", SAMPLE_RATE, bit_rate=SOUND_BITS_PER_CHANNEL * channels)
        audio.codec_context.layout = LAYOUTS[channels]
        track = mix.tracks[0]
        disposition = track.disposition | Disposition.default if is_main else track.disposition & ~Disposition.default
        label_sound(audio, replace(track, disposition=disposition, title=track.title if len(mix.tracks) == 1 else None))
        return audio

    def _sound(self, source: InputVideo, span: Span) -> Iterator[tuple[Samples, ...]]:
        """A chunk for each sound track at a time."""
        read = partial(source.sound.read, span, rate=SAMPLE_RATE, chunk=SOUND_CHUNK)
        pairs = zip_longest(self._audios, source.sound.mixes[: len(self._audios)])
        return zip(*(read(channels=audio.codec_context.channels, mix=mix) for audio, mix in pairs), strict=True)

    def _timed(self, pictures: Iterable[Shown], span: Span, length: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Frames with their ticks. One that stays on screen for several frames of the film is repeated."""
        tick = 0
        for shown in pictures:
            until = length if shown.until >= span.end - ROUNDING else self._tick_at(shown.until - span.start)
            repeats = max(1, round((until - tick) / self._parts)) if until > tick else 0
            for repeat in range(repeats):
                yield tick + repeat * self._parts, shown.frame
            tick = max(tick, until)

    def _tick_at(self, seconds: float) -> int:
        """A time that a container has only rounded goes back onto the beat."""
        frames = seconds * self._rate
        is_on_beat = abs(frames - round(frames)) <= ROUNDING * self._rate
        return round(frames) * self._parts if is_on_beat else round(frames * self._parts)

    def _encode_picture(self, frame: av.VideoFrame | None) -> None:
        for packet in self._video.encode(frame):
            packet.duration = self._parts
            self._output.mux(packet)

    def _encode_sound(self, chunks: tuple[Samples, ...]) -> None:
        for audio, chunk in zip(self._audios, chunks, strict=True):
            frame = av.AudioFrame.from_ndarray(chunk, "fltp", LAYOUTS[len(chunk)])
            frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE, self._samples, Fraction(1, SAMPLE_RATE)
            self._output.mux(audio.encode(frame))
        self._samples += chunks[0].shape[1]
