"""The chance that a frame really shows an event: a logistic model of a few signs, fitted by `zsvmr calibrate`."""

from typing import Any, NamedTuple


class Calibration(NamedTuple):
    """A weight for each sign, or the signs themselves: `signs.py` works them out, and docs/methods.md says why."""

    bias: Any = 0.0
    match: Any = 0.0
    plain_match: Any = 0.0
    rival: Any = 0.0
    nothing_there: Any = 0.0
    others: Any = 0.0
    below_best: Any = 0.0
    below_peak: Any = 0.0
    scenes: Any = 0.0
    fixed: Any = 0.0
    words: Any = 0.0
    usual: Any = 0.0
    rise: Any = 0.0
    step: Any = 0.0
    step_expected: Any = 0.0


CALIBRATIONS = {
    "5a8707c3cc24a039": Calibration(
        bias=0.768,
        match=11.0,
        plain_match=31.5,
        rival=-38.1,
        nothing_there=-102.0,
        others=-14.5,
        below_best=0.214,
        below_peak=0.478,
        scenes=-2.7,
        fixed=-2.49,
        words=-1.72,
        usual=-0.44,
        rise=37.9,
        step=0.905,
        step_expected=-1.94,
    )
}
"""By model identity: timm/ViT-B-16-SigLIP2, fitted by benchmarks/calibrate.py."""
