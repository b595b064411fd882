"""Where zsvmr keeps its files. Nothing is created here."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def store_folder() -> Path:
    """Frame vectors and their catalogue."""
    return _chosen("ZSVMR_CACHE", user_cache_path("zsvmr", appauthor=False) / "store")


def models_folder() -> Path:
    """The parser and the prepared towers. They stay put when the store moves, so that a new store starts fast."""
    return _chosen("ZSVMR_MODELS", user_cache_path("zsvmr", appauthor=False) / "models")


def data_folder() -> Path:
    """The user's own work, which no cleaning of caches may remove."""
    return _chosen("ZSVMR_DATA", user_data_path("zsvmr", appauthor=False))


def _chosen(variable: str, usual: Path) -> Path:
    return Path(os.environ.get(variable) or usual).expanduser().absolute()
