"""Query-conditional feature refinement: Eq. 3-5 of Luo et al., "Zero-Shot Video Moment Retrieval from Frozen
Vision-Language Models" (WACV 2024)."""

import numpy as np

from zsvmr.moments import Scores, Vectors


def same_moment(scores: Scores, offset: int) -> Scores:
    """Eq. 3-4: for each snippet i, the chance that snippet i + `offset` is of its moment; 0 past either end.

    The score furthest from any given one is the lowest or the highest, so no pairs need to be listed.
    Where all scores are equal, Eq. 4 is 0 / 0, and the whole video counts as one moment.
    """
    widest = np.maximum(scores - scores.min(), scores.max() - scores)
    others = np.arange(len(scores)) + offset
    gaps = scores - scores.take(others, mode="clip")
    ratios = np.divide(gaps, widest, out=np.zeros(len(scores)), where=widest > 0)
    return np.where((others >= 0) & (others < len(scores)), 1 - ratios**2, 0.0)


def refine(vectors: Vectors, scores: Scores, *, weight: float = 0.5, context: int = 2) -> Vectors:
    """Eq. 5: add to each row those within `context` of it, itself included, as far as they are of its moment.

    `weight` is the paper's lambda. The rows that come back are not of unit length.
    """
    refined = np.array(vectors, dtype=np.float32)
    count = len(refined)
    reach = min(context, count - 1)
    for offset in range(-reach, reach + 1):
        first, stop = max(0, -offset), min(count, count - offset)
        shares = (weight * same_moment(scores, offset)).astype(np.float32)
        refined[first:stop] += shares[first:stop, None] * vectors[first + offset : stop + offset]
    return refined
