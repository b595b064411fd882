"""Failures that a user can act on. Each message is one line that names the thing and the cause."""

import os
from pathlib import Path


class ZsvmrError(Exception):
    """Base of every error that zsvmr raises on purpose."""


class InputError(ZsvmrError, ValueError):
    """A query, an option or a text file cannot be used as given."""


class VideoError(ZsvmrError):
    """One video cannot be read. A batch can go on with the others."""

    def __init__(self, path: str | os.PathLike[str], reason: str | None) -> None:
        super().__init__(path, reason)
        self.path, self.reason = Path(path), reason or "cannot be read"

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


class ModelError(ZsvmrError):
    """A model cannot be found, fetched or run on the chosen device."""


class StoreError(ZsvmrError):
    """The store cannot be read or written."""
