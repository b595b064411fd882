"""Requests and results as JSON, for the hand-off between two processes of one version."""

from base64 import b64decode, b64encode
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from zsvmr.encoders.queries import Picture
from zsvmr.frames import Fit
from zsvmr.moment_json import moment_from_json
from zsvmr.notices import Notice
from zsvmr.request import Request, Result

EXAMPLES = "like", "unlike"


def request_to_json(request: Request, fit: Fit) -> dict[str, Any]:
    examples = {name: [_picture_to_json(each, fit) for each in getattr(request, name)] for name in EXAMPLES}
    return {each.name: getattr(request, each.name) for each in fields(request)} | examples


def request_from_json(sent: dict[str, Any], fit: Fit) -> Request:
    examples = {name: tuple(_picture_from_json(each, fit) for each in sent.get(name, ())) for name in EXAMPLES}
    return Request(**dict[str, Any](sent, **examples))


def _picture_to_json(picture: Picture, fit: Fit) -> list[Any]:
    """It travels as pixels, so that the server opens no file for it. A whole frame also says where it is from."""
    video = str(picture.video.absolute()) if picture.video and not picture.region else None
    return [str(picture.name), b64encode(picture.fitted(fit).tobytes()).decode(), video, picture.time, picture.track]


def _picture_from_json(sent: list[Any], fit: Fit) -> Picture:
    name, pixels, video, time, track = sent
    shaped = np.frombuffer(b64decode(pixels), np.uint8).reshape(fit.height, fit.width, 3)
    return Picture(name, shaped, video and Path(video), time, track=track)


def result_to_json(result: Result) -> dict[str, Any]:
    notices = [[each.kind, each.text, each.path and str(each.path)] for each in result.notices]
    sent = {each.name: getattr(result, each.name) for each in fields(result) if each.name != "curves"}
    return sent | {"moments": [each.to_json() for each in result.moments], "notices": notices}


def result_from_json(sent: dict[str, Any]) -> Result:
    notices = tuple(Notice(kind, text, path and Path(path)) for kind, text, path in sent["notices"])
    return Result(**dict[str, Any](sent, moments=list(map(moment_from_json, sent["moments"])), notices=notices))
