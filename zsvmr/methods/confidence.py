"""The chance that a proposal is really the event: a logistic model, fitted by benchmarks/calibrate.py."""

import numpy as np

from zsvmr.methods.spans import Cells
from zsvmr.moments import Scores

CALIBRATIONS: dict[str, tuple[float, ...]] = {
    "5a8707c3cc24a039": (-4.041, 0.575, -0.713, -18.089),  # timm/ViT-B-16-SigLIP2
}
"""By model identity, a weight for each of `signs`."""

UNLIKE, UNLIKE_SOFTNESS = 0.6, 0.04
"""A frame whose cosine to the best frame is below this shows something else."""
PRIOR_FRAMES = 3
"""The score of other things is drawn towards 0, as if by this many more frames."""
LEAST_VARIETY, MOST_VARIETY = 0.3, 60.0
"""The calibration data end at the second, which is ten minutes of short shots, and the fit is not stretched further."""


def signs(cells: Cells, scores: Scores, evidence: Scores, searched_seconds: float) -> Scores:
    """A row for each proposal: 1, its evidence, the log of the chances to match, and how other things score.

    The chances are counted as the total change from frame to frame, so an hour of one room has fewer than a film.
    """
    vectors = cells.timeline.vectors
    unlike = 1 / (1 + np.exp((vectors @ vectors[scores.argmax()] - UNLIKE) / UNLIKE_SOFTNESS))
    variety = cells.changes.sum() * searched_seconds / cells.timeline.extent.length
    chances = np.log(LEAST_VARIETY + min(variety, MOST_VARIETY))
    return np.column_stack(np.broadcast_arrays(1.0, evidence, chances, unlike @ scores / (unlike.sum() + PRIOR_FRAMES)))


def confidences(weights: tuple[float, ...], seen: Scores) -> list[float]:
    return list(map(float, np.exp(-np.logaddexp(0, -seen @ weights))))
