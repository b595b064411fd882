"""The chance that a proposal is really the event: a logistic model, fitted by `zsvmr calibrate`."""

from typing import NamedTuple


class Calibration(NamedTuple):
    bias: float
    evidence: float


CALIBRATIONS = {"5a8707c3cc24a039": Calibration(-5.0, 0.55)}
