"""Read moments as `zsvmr locate` prints them, or as a filter such as jq prints them again."""

from pathlib import Path

from zsvmr.moment_json import moment_from_json
from zsvmr.moments import Moment
from zsvmr.records import Records


def read_moments(path: Path | str) -> list[Moment]:
    """Read JSON objects, or arrays of them, in any layout, from a file or from standard input for `-`.

    Only `video`, `start` and `end` are required. An `InputError` names the first bad line.
    """
    records = Records(path)
    with records.blamed():
        return [moment_from_json(fields, place) for place, fields in enumerate(records, 1)]
