"""Tell a sentence that describes a sight from one that names a subject, such as "why prices rise".

An image model reads the writing on slides, and so sees any subject in any lecture. What is said is the better witness
there. A logistic model over sentence vectors tells the two kinds apart, in each language of the sentence model.
"""

import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from zsvmr.encoders.prepared import load_prepared
from zsvmr.moments import Vectors
from zsvmr.textfile import packaged_lines

LOOSENESS = 50.0
"""The inverse of the penalty on the weights."""


def visibility_weights(identity: str, embed: Callable[[Sequence[str]], Vectors]) -> Vectors:
    """Weights for a sentence's vector, and then a bias, that give the log-odds of a sight. They are fitted once."""
    sights = packaged_lines("encoders/captions.txt") + packaged_lines("speech/sights.txt")
    subjects = packaged_lines("speech/subjects.txt")

    def fit(target: Path) -> None:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(C=LOOSENESS, class_weight="balanced", max_iter=1000)
        model.fit(embed(sights + subjects), [True] * len(sights) + [False] * len(subjects))
        target.mkdir()
        np.save(target / "weights.npy", np.r_[model.coef_[0], model.intercept_].astype(np.float32))

    name = f"visibility-{zlib.crc32(repr((sights, subjects, LOOSENESS)).encode()):08x}"
    return np.asarray(load_prepared(identity, name, lambda folder: np.load(folder / "weights.npy"), fit))
