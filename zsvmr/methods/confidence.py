"""The chance that a frame really shows an event: a logistic model of a few signs, fitted by `zsvmr calibrate`."""

from typing import Any, NamedTuple


class Calibration(NamedTuple):
    """A weight for each sign, or the signs themselves: `signs.py` works them out, and docs/methods.md says why."""

    bias: Any = 0.0
    match: Any = 0.0
    plain_match: Any = 0.0
    rival: Any = 0.0
    nothing_there: Any = 0.0
    words: Any = 0.0
    others: Any = 0.0
    below_best: Any = 0.0
    below_peak: Any = 0.0
    scenes: Any = 0.0
    fixed: Any = 0.0
    usual: Any = 0.0
    rise: Any = 0.0
    step: Any = 0.0
    step_expected: Any = 0.0


CALIBRATIONS = {
    "5a8707c3cc24a039": Calibration(
        bias=3.85,
        match=15.8,
        plain_match=20.5,
        rival=-35.3,
        nothing_there=-77.0,
        words=-1.78,
        others=-7.99,
        below_best=0.329,
        below_peak=0.551,
        scenes=-2.59,
        fixed=-4.8,
        usual=-1.61,
        rise=23.7,
        step=0.526,
        step_expected=-0.989,
    ),
}
"""By model identity: timm/ViT-B-16-SigLIP2, fitted by benchmarks/calibrate.py."""
