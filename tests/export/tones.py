"""Short videos with a steady tone on each sound track, so that a track can be recognised wherever it ends up."""

from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np

from tests.video.numbered import HEIGHT, RATE, SOUND_RATE, WIDTH, X264, picture


class Tone(NamedTuple):
    pitch: int
    codec: str = "pcm_s16le"
    layout: str = "mono"
    language: str | None = None
    default: bool = False


def write_tones(path, tones, *, codec="libx264", options=X264, pix_fmt="yuv420p", seconds=2, size=None, **more):
    """`firsts` gives a picture track for each number, from which its frames count."""
    with av.open(str(path), "w", more.get("format"), options=more.get("muxing", {})) as container:
        videos = {first: container.add_stream(codec, RATE, dict(options)) for first in more.get("firsts", [0])}
        for video in videos.values():
            context = video.codec_context
            (context.width, context.height), context.pix_fmt = size or (WIDTH, HEIGHT), pix_fmt
            video.metadata.update(more.get("tags", {}))
        audios = [container.add_stream(tone.codec, SOUND_RATE, {"strict": "-2"}, layout=tone.layout) for tone in tones]
        for audio, tone in zip(audios, tones, strict=True):
            audio.metadata.update({"language": tone.language} if tone.language else {})
            audio.disposition = int(tone.default)
        for number in range(round(seconds * RATE)):
            for first, video in videos.items():
                frame = av.VideoFrame.from_ndarray(picture(first + number), format="rgb24")
                frame.pts, frame.time_base = number, Fraction(1, RATE)
                container.mux(video.encode(frame))
            samples = np.arange(SOUND_RATE // RATE) + number * SOUND_RATE // RATE
            for audio, tone in zip(audios, tones, strict=True):
                wave = np.sin(samples * 2 * np.pi * tone.pitch / SOUND_RATE, dtype=np.float32) / 4
                chunk = av.AudioFrame.from_ndarray(np.tile(wave, (audio.layout.nb_channels, 1)), "fltp", tone.layout)
                chunk.sample_rate, chunk.time_base, chunk.pts = SOUND_RATE, Fraction(1, SOUND_RATE), int(samples[0])
                container.mux(audio.encode(chunk))
        for stream in [*videos.values(), *audios]:
            container.mux(stream.encode())
    return path


def pitches(row, rate=SOUND_RATE):
    """The tones in one channel, to the nearest hundred hertz."""
    spectrum = np.abs(np.fft.rfft(row * np.hanning(len(row)))) / len(row)
    loud = np.flatnonzero(spectrum > max(0.005, spectrum.max() / 2))
    return sorted({int(round(place * rate / len(row), -2)) for place in loud})


def heard_in(path):
    """For each sound track, the tones of each channel. Read with nothing but PyAV."""
    with av.open(str(path)) as container:
        count = len(container.streams.audio)
    tracks = []
    for number in range(count):
        with av.open(str(path)) as container:
            resampler = av.AudioResampler("fltp")
            blocks = [block for frame in container.decode(audio=number) for block in resampler.resample(frame)]
            rows = np.concatenate([block.to_ndarray() for block in blocks], axis=1)
            tracks.append([pitches(row, blocks[0].sample_rate) for row in rows])
    return tracks
