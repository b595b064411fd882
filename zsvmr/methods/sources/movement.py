"""Movement: an action needs the picture to change within its shot, and a held pose does not."""

import numpy as np

from zsvmr.language.query import Event
from zsvmr.language.states import is_action
from zsvmr.methods.base import Curve
from zsvmr.methods.sources.base import Scene, Source

NATS = 3.2
"""For each factor of e by which a frame changes less than `ENOUGH`."""
NOISE, ENOUGH = 0.01, 0.04
"""Changes from frame to frame, in 1 - cosine: of a still scene, and of any real movement. More is no more evidence."""
LONE = 1e-3
"""A frame between two cuts is given the benefit of the doubt."""


class Movement(Source):
    def curve(self, event: Event, scene: Scene) -> Curve | None:
        if not scene.question.looks_in("picture", event) or not is_action(event.text):
            return None
        cells = scene.cells
        uncut = np.pad((1 - cells.cuts[1:-1]) * ~cells.is_gap[1:-1], 1)
        changes = cells.changes * uncut
        moving = (changes[1:] + changes[:-1] + LONE * ENOUGH) / (uncut[1:] + uncut[:-1] + LONE)
        return Curve(event.text, cells.times, NATS * np.log((np.minimum(moving, ENOUGH) + NOISE) / (ENOUGH + NOISE)))
