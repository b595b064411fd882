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
        bias=0.72,
        match=11.7,
        plain_match=31.1,
        rival=-37.6,
        nothing_there=-102.0,
        others=-14.8,
        below_best=0.189,
        below_peak=0.498,
        scenes=-2.69,
        fixed=-2.25,
        words=-1.78,
        usual=-0.968,
        rise=33.6,
        step=0.645,
        step_expected=-1.6,
    )
}
"""By model identity: timm/ViT-B-16-SigLIP2, fitted by benchmarks/calibrate.py."""
