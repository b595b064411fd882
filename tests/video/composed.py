"""Files with several picture streams, and broadcasts spliced from several recordings."""

import av

from tests.video.numbered import RATE, write


def combine(path, *sources, default=(0,), muxing=None):
    """Copy the pictures of several files into one, as its streams in that order."""
    with av.open(str(path), "w", options=muxing or {}) as container:
        inputs = [av.open(str(source)) for source in sources]
        packets = []
        for number, source in enumerate(inputs):
            stream = container.add_stream_from_template(source.streams.video[0])
            stream.disposition = av.stream.Disposition.default.value * (number in default)
            packets += [(packet, stream) for packet in source.demux(video=0) if packet.size]
        for packet, stream in sorted(packets, key=lambda pair: (pair[0].dts or 0) * pair[0].time_base):
            packet.stream = stream
            container.mux(packet)
        for source in inputs:
            source.close()
    return path


def splice(path, *muxings, seconds=2, jump=0, **options):
    """Numbered recordings end to end, each written with its own muxer options and `jump` seconds after the last."""
    parts = []
    for number, muxing in enumerate(muxings):
        start, first = 1 + number * (seconds + jump), number * seconds * RATE
        parts.append(write(path, seconds=seconds, start=start, first=first, muxing=muxing, **options).read_bytes())
    path.write_bytes(b"".join(parts))
    return path
