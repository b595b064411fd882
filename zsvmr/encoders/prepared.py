"""Keep the prepared forms of a model in the models folder, and make them the first time that they are needed."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from zsvmr.atomic import DRAFT_PREFIX, replacing
from zsvmr.encoders.hub import writing_models
from zsvmr.folders import models_folder

FORMAT = 2
"""Raised when the prepared forms change. They are derived from the model's own files, so they are just made again."""
_MODEL_FOLDER = re.compile(r".+-(\d+)")
_TORCH_FORM = re.compile(r".+-torch(\d+)\.(\d+)")

Loaded = TypeVar("Loaded")


def load_prepared(identity: str, name: str, load: Callable[[Path], Loaded], make: Callable[[Path], None]) -> Loaded:
    """Load a prepared file or folder, after making it if it is missing or damaged. Other processes wait for it."""
    target = models_folder() / f"{identity}-{FORMAT}" / name / "prepared"
    with suppress(Exception):  # Each library has errors of its own for a damaged file.
        return load(target)
    from filelock import FileLock

    with writing_models():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.parent / "lock"):
            with suppress(Exception):
                return load(target)
            for leftover in [target, *target.parent.glob(f"{DRAFT_PREFIX}*")]:
                shutil.rmtree(leftover, ignore_errors=True)
            with replacing(target) as draft:
                make(draft)
    remove_outdated()
    return load(target)


def remove_outdated() -> int:
    """Remove the forms made for an older torch or in an older format, and return their size in bytes.

    Newer ones stay, so that two installations that share the folder do not undo each other's work for ever.
    """
    installed, freed = tuple(map(int, version("torch").split(".")[:2])), 0
    for form in [prepared.parent for prepared in models_folder().glob("*/*/prepared")]:
        model, torch = _MODEL_FOLDER.fullmatch(form.parent.name), _TORCH_FORM.fullmatch(form.name)
        if model and (int(model[1]) < FORMAT or (torch and tuple(map(int, torch.groups())) < installed)):
            with suppress(OSError):  # Windows keeps a file that is in use, and the folder may be read-only.
                size = sum(file.stat().st_size for file in form.rglob("*") if file.is_file())
                shutil.rmtree(form)
                freed += size
                form.parent.rmdir()
    return freed
