"""Download spaCy's small English model. This is imported only when the model is missing."""

import hashlib
import io
import shutil
import subprocess
import tempfile
import zipfile
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from filelock import FileLock

from zsvmr.atomic import replacing
from zsvmr.errors import ModelError
from zsvmr.network import why_unreachable
from zsvmr.notices import notify

RELEASE_URL = "https://github.com/explosion/spacy-models/releases/download/{name}/{name}-py3-none-any.whl"
RELEASE_SHA256 = "1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85"
CONDA_SECONDS, SILENCE_SECONDS = 180, 30


def download(folder: Path) -> None:
    """Fill `folder`, which is named PACKAGE-VERSION. Of several processes, one downloads and the others wait."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if folder.is_dir():
                return
            notify("model", f"Downloading the English parser {folder.name} (13 MB) to {folder.parent}")
            with tempfile.TemporaryDirectory() as scratch, replacing(folder) as draft:
                shutil.copytree(_unpacked(folder.name, Path(scratch)), draft)
    except OSError as error:
        raise ModelError(f"{folder}: cannot save the English parser: {error.strerror or error}") from None


def _unpacked(name: str, scratch: Path) -> Path:
    """From its makers or, if that fails, from conda-forge."""
    try:
        return _from_release(name, scratch / "wheel")
    except ModelError:
        if found := _from_conda(name, scratch / "conda"):
            return found
        raise


def _from_conda(name: str, prefix: Path) -> Path | None:
    """Unpack conda-forge's build, if micromamba is at hand and reaches it."""
    if not (micromamba := shutil.which("micromamba")):
        return None
    options = ["--yes", "--no-deps", "--override-channels", "--channel", "conda-forge", "--prefix", str(prefix)]
    command = [micromamba, "create", *options, "spacy-model-" + name.replace("-", "=")]
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=CONDA_SECONDS)
    except (OSError, subprocess.SubprocessError):
        return None
    return next(prefix.rglob(name), None)


def _from_release(name: str, prefix: Path) -> Path:
    """Unpack the makers' wheel."""
    url = RELEASE_URL.format(name=name)
    try:
        with urlopen(url, timeout=SILENCE_SECONDS) as response:
            wheel = response.read()
    except (OSError, HTTPException) as error:
        raise ModelError(f"cannot download the English parser: {why_unreachable(error, url)}") from None
    if hashlib.sha256(wheel).hexdigest() != RELEASE_SHA256:
        raise ModelError(f"{url}: the download does not match its checksum; try again")
    zipfile.ZipFile(io.BytesIO(wheel)).extractall(prefix)
    return next(prefix.glob(f"*/{name}"))
