"""Turn a model's name into a folder on this machine, downloading it only if it is not here yet."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import escape
from http import HTTPStatus
from pathlib import Path
from typing import Any

from zsvmr.atomic import replacing
from zsvmr.errors import ModelError
from zsvmr.folders import models_folder
from zsvmr.moments import Progress

WEIGHTS = (
    "open_clip*.safetensors",
    "open_clip*.bin",
    "open_clip*.pth",
    "model.safetensors",
    "*.safetensors",
    "*.bin",
    "*.pth",
)
"""In order of preference: a repository often holds the same weights in several forms, and for several libraries."""
SMALL_FILES = ("*.json", "*.txt", "*.model")
OPEN_CLIP_FILES = ("open_clip_config.json", "open_clip*model*")
TRANSFORMERS_FILES = ("config.json", "tokenizer.json")
REVISIONS = {
    "timm/ViT-B-16-SigLIP2": "eee10eff6dd8cabae2d7f379d4e8cfcd352030aa",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
"""A calibration holds for one identity, which any upload to the repository could change."""
NO_SUCH_MODEL = "no such folder, and no such public repository on huggingface.co"


@dataclass(frozen=True)
class ModelFiles:
    """A folder with weights in it, and a digest of its weights and settings."""

    folder: Path
    identity: str


@contextmanager
def writing_models() -> Iterator[Path]:
    """Yield the models folder, made if need be, and name it in any failure to write there."""
    try:
        models_folder().mkdir(parents=True, exist_ok=True)
        yield models_folder()
    except OSError as error:
        reason = error.strerror or error
        raise ModelError(f"cannot write to {models_folder()}: {reason}; ZSVMR_MODELS moves this folder") from error


def find_model(name: str, progress: Progress, needs: Sequence[str] = TRANSFORMERS_FILES) -> ModelFiles:
    """Find the model. The answer is noted, so that later runs neither import the hub's client nor hash weights.

    A copy in the hub's cache is taken as it is only if it has weights and a file for each pattern in `needs`.
    """
    local = Path(name.removeprefix("local-dir:")).expanduser()
    key = str(local.resolve()) if os.path.isdir(local) else name
    note = models_folder() / f"{hashlib.sha256(os.fsencode(key)).hexdigest()[:16]}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        known = json.loads(note.read_bytes())
        folder = Path(known["folder"])
        is_whole = known.get("whole") or os.path.isdir(key) or _is_complete(folder, needs)
        if is_whole and known["stamp"] == _stamp(folder):
            return ModelFiles(folder, known["identity"])
    folder = Path(key) if os.path.isdir(key) else _snapshot(name, needs, progress)
    files = ModelFiles(folder, _digest(name, folder))
    with writing_models(), replacing(note) as draft:
        known = {"folder": str(folder), "identity": files.identity, "stamp": _stamp(folder), "whole": True}
        draft.write_text(json.dumps(known))
    return files


def _stamp(folder: Path) -> list[list[Any]]:
    return [[file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in sorted(folder.iterdir())]


def _preferred(files: Iterable[str]) -> list[str]:
    """The files of the best form of weights."""
    names = sorted(files)
    return next(filter(None, ([name for name in names if fnmatchcase(name, pattern)] for pattern in WEIGHTS)), [])


def weight_files(folder: Path) -> list[Path]:
    return [folder / name for name in _preferred(os.listdir(folder))]


def _digest(name: str, folder: Path) -> str:
    if not (weights := weight_files(folder)):
        raise ModelError(f"model {name}: no weights in {folder}")
    digest = hashlib.sha256()
    for path in [*weights, *folder.glob("open_clip_config.json"), *folder.glob("tokenizer.json")]:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _repository(name: str) -> str:
    """The hub repository for a name, which may be one of open_clip's `architecture:tag` pairs."""
    if name.startswith(("/", ".", "~", "local-dir:")):
        raise ModelError(f"model {name}: no such folder")
    if "/" in name:
        return name.removeprefix("hf-hub:")
    import open_clip

    architecture, _, tag = name.partition(":")
    tags = open_clip.list_pretrained_tags_by_model(architecture)
    repository = open_clip.get_pretrained_cfg(architecture, tags[0] if len(tags) == 1 and not tag else tag)
    if not repository.get("hf_hub"):
        choices = f"{architecture}:TAG, with one of {', '.join(tags)}" if tags else "ARCHITECTURE:TAG of open_clip"
        raise ModelError(f"unknown model {name!r}: give a folder, a Hugging Face repository (owner/name), or {choices}")
    return "/".join(repository["hf_hub"].split("/")[:2])


def _is_complete(folder: Path, needs: Sequence[str]) -> bool:
    """Other programs share the cache, and fetch only the files that they need. So does a download that breaks off."""
    if not (weight_files(folder) and all(any(folder.glob(pattern)) for pattern in needs)):
        return False
    names_tokenizer = any(b"hf_tokenizer_name" in path.read_bytes() for path in folder.glob("open_clip_config.json"))
    return not names_tokenizer or all((folder / f"{name}.json").exists() for name in ("tokenizer", "tokenizer_config"))


def _snapshot(name: str, needs: Sequence[str], progress: Progress) -> Path:
    from huggingface_hub import model_info, snapshot_download
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, name: str = "", **options: Any) -> None:
            super().__init__(*args, **options | {"disable": False, "leave": False})

        def display(self, *args: Any, **options: Any) -> None:
            if self.unit == "B":
                progress(f"Downloading {repository}", self.n, self.total or 0)

    repository = _repository(name)
    revision = REVISIONS.get(repository)
    with suppress(OSError, ValueError):
        cached = Path(snapshot_download(repository, revision=revision, allow_patterns=[], local_files_only=True))
        if _is_complete(cached, needs):
            return cached
    try:
        listed = [file.rfilename for file in model_info(repository, revision=revision).siblings or ()]
        if weights := _preferred(file for file in listed if "/" not in file):
            wanted = [*SMALL_FILES, *map(escape, weights)]
            found = snapshot_download(repository, revision=revision, allow_patterns=wanted, tqdm_class=Bar)
    except Exception as error:  # The client raises its own errors, its HTTP library's, and OSError.
        raise ModelError(f"model {name}: {_why_not(error)}") from error
    if not weights:
        raise ModelError(f"model {name}: the repository holds no weights")
    # If the network fails after the listing, the client settles for what the cache has.
    if not all(Path(found, file).exists() for file in listed if any(fnmatchcase(file, each) for each in wanted)):
        raise ModelError(f"model {name}: the download broke off; try again")
    progress(f"Downloading {repository}", 1, 1)
    return Path(found)


def _why_not(error: BaseException) -> str:
    from huggingface_hub import constants, errors

    from zsvmr.network import causes, http_status, why_unreachable

    known = {
        errors.OfflineModeIsEnabled: "not on this machine, and HF_HUB_OFFLINE is set; run `zsvmr download` without it",
        errors.GatedRepoError: "the repository is gated; accept its terms on huggingface.co, then run `hf auth login`",
        errors.RevisionNotFoundError: "the hub or its mirror lacks the revision that zsvmr uses",
        errors.RepositoryNotFoundError: NO_SUCH_MODEL,
        errors.HFValidationError: NO_SUCH_MODEL,
    }
    for kind, reason in known.items():
        if any(isinstance(cause, kind) for cause in causes(error)):
            return reason
    if http_status(error) in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
        return NO_SUCH_MODEL
    if isinstance(error, OSError) and error.strerror:
        return f"cannot save the download: {error.strerror}; HF_HOME moves the folder"
    return f"not on this machine, and {why_unreachable(error, constants.ENDPOINT)}"
