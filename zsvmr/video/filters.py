"""Free FFmpeg's filter graphs on time."""

import gc

from av import AudioCodecContext, AudioResampler
from av.filter import Graph


def release(owner: Graph | AudioResampler | AudioCodecContext) -> None:
    """Let a graph that is done with, or the one inside a resampler or an encoder, die with its last reference.

    PyAV has no call for this. A graph and its filters refer to each other, so its threads and frame pools would wait
    for Python's next full collection, which a large process may put off for thousands of graphs.
    """
    for part in gc.get_referents(owner):
        if isinstance(part, Graph | AudioResampler):
            release(part)
        elif isinstance(owner, Graph) and isinstance(part, dict | list):
            part.clear()
