"""Videos in which eSpeak NG speaks."""

import subprocess
from functools import cache
from io import BytesIO

import av
import numpy as np

from tests.fakes import COLOURS

RATE = 16_000


@cache
def voice(text, language="en-us"):
    wave = subprocess.check_output(["espeak-ng", "-v", language, "-s", "150", "--stdout", text])
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(BytesIO(wave)) as container:
        blocks = [block for frame in container.decode(audio=0) for block in resampler.resample(frame)]
    return np.concatenate([block.to_ndarray()[0] for block in blocks])


def laid_out(seconds, *lines):
    """Silence with each (start, text) or (start, text, language) spoken in it."""
    sound = np.zeros(round(seconds * RATE), np.float32)
    for start, *line in lines:
        samples = voice(*line)
        sound[round(start * RATE) :][: len(samples)] = samples
    return sound


def write_video(path, scenes, *sounds, subtitles=None):
    """(colour, seconds) scenes, with a stereo track for each sound. `subtitles` is a caption file to embed."""
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", 2, {"preset": "ultrafast", "g": "10"}, width=64, height=48)
        audios = [container.add_stream("flac", RATE, layout="stereo") for _ in sounds]
        if subtitles:
            with av.open(str(subtitles)) as source:
                text = container.add_stream_from_template(source.streams[0])
                for packet in [packet for packet in source.demux() if packet.size]:
                    packet.stream = text
                    container.mux(packet)
        for second, colour in enumerate(colour for colour, seconds in scenes for _ in range(seconds)):
            for _ in range(2):
                pixels = np.full((48, 64, 3), COLOURS[colour], np.uint8)
                container.mux(video.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
            for audio, sound in zip(audios, sounds, strict=True):
                frame = av.AudioFrame.from_ndarray(np.tile(sound[second * RATE :][:RATE], (2, 1)), "fltp", "stereo")
                frame.sample_rate, frame.pts = RATE, second * RATE
                container.mux(audio.encode(frame))
        for stream in video, *audios:
            container.mux(stream.encode())
    return path


def write_srt(path, *cues):
    """Each cue is (start, end, text), in whole seconds."""
    stamp = "00:{:02}:{:02},000".format
    blocks = (
        f"{number}\n{stamp(*divmod(start, 60))} --> {stamp(*divmod(end, 60))}\n{text}\n\n"
        for number, (start, end, text) in enumerate(cues, 1)
    )
    path.write_text("".join(blocks), "utf-8")
    return path
