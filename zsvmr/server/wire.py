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


def request_to_json(request: Request, fit: Fit) -> dict[str, Any]:
    """Pictures travel as pixels, so that the server opens no file for them."""
    like = [[str(each.name), b64encode(each.fitted(fit).tobytes()).decode()] for each in request.like]
    return {each.name: getattr(request, each.name) for each in fields(request)} | {"like": like}


def request_from_json(sent: dict[str, Any], fit: Fit) -> Request:
    shape = fit.height, fit.width, 3
    like = (Picture(name, np.frombuffer(b64decode(pixels), np.uint8).reshape(shape)) for name, pixels in sent["like"])
    return Request(**dict[str, Any](sent, like=tuple(like)))


def result_to_json(result: Result) -> dict[str, Any]:
    notices = [[each.kind, each.text, each.path and str(each.path)] for each in result.notices]
    sent = {each.name: getattr(result, each.name) for each in fields(result) if each.name != "curves"}
    return sent | {"moments": [each.to_json() for each in result.moments], "notices": notices}


def result_from_json(sent: dict[str, Any]) -> Result:
    notices = tuple(Notice(kind, text, path and Path(path)) for kind, text, path in sent["notices"])
    return Result(**dict[str, Any](sent, moments=list(map(moment_from_json, sent["moments"])), notices=notices))
