"""A picture of why a method gave its answer."""

import os
from pathlib import Path
from typing import Any

from zsvmr.explain.picture import check_target, draw, save_picture
from zsvmr.frames import Fit, Frame
from zsvmr.locator import Locator
from zsvmr.methods.base import Answer
from zsvmr.moments import Span, Times
from zsvmr.request import Request
from zsvmr.video import open_video

__all__ = ["explain"]

FRAME_PIXELS = 320


def explain(
    locator: Locator,
    video: str | os.PathLike[str],
    query: str,
    target: str | os.PathLike[str],
    *,
    top: int = 5,
    **options: Any,
) -> Answer:
    """Search one video, or the best of its tracks, and draw the answer at `target`, in its suffix's format."""
    video, target = Path(video), Path(target)
    check_target(target, video)
    locator.check(Request(query, top=top, **options))
    library = locator.library(locator.footage(video).video.path)
    track = (
        next((moment.track for moment in locator.search(library, query, top=1, **options)), None)
        if len(library) > 1
        else None
    )
    answer = locator.answer(locator.footage(video, track), query, top=top, **options)
    with open_video(video, locator.decoder, track) as reader:
        scale = FRAME_PIXELS / max(reader.info.width, reader.info.height)
        fit = Fit(max(round(reader.info.width * scale), 2), max(round(reader.info.height * scale), 2))

        def frames(times: Times) -> list[Frame | None]:
            return list(reader.at(times, fit=fit))

        source = f"{video.name}  ·  {locator.method.name}  ·  {locator.encoder.name}"
        figure = draw(answer, Span(0, reader.info.duration), frames, source)
    save_picture(figure, target)
    return answer
