"""Which calibration goes with a model: the one that `zsvmr calibrate` saved for it, or else the one that ships."""

import json
from pathlib import Path

from zsvmr.atomic import replacing
from zsvmr.errors import InputError, ModelError
from zsvmr.folders import data_folder
from zsvmr.methods.confidence import CALIBRATIONS, Calibration


def calibration_file(identity: str) -> Path:
    return data_folder() / "calibrations" / f"{identity}.json"


def find_calibration(identity: str) -> Calibration | None:
    path = calibration_file(identity)
    try:
        return Calibration(**{name: float(weight) for name, weight in json.loads(path.read_bytes()).items()})
    except FileNotFoundError:
        return CALIBRATIONS.get(identity)
    except (OSError, ValueError, TypeError, AttributeError):
        raise ModelError(f"{path}: not a calibration of this version; delete it, or run `zsvmr calibrate`") from None


def save_calibration(identity: str, calibration: Calibration) -> Path:
    path = calibration_file(identity)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps(calibration._asdict(), indent=1))
    except OSError as error:
        raise InputError(f"cannot save {path}: {error.strerror}; ZSVMR_DATA moves this folder") from None
    return path
