import hashlib
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from zsvmr.errors import ModelError
from zsvmr.language import download, fetch_parser, model


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """A machine with no model and no micromamba, and a release that is a local file."""
    path = tmp_path / "release.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{model.PACKAGE}/{model.NAME}/meta.json", "{}")
    monkeypatch.setenv("ZSVMR_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(model, "find_spec", lambda name: None)
    monkeypatch.setattr(download.shutil, "which", lambda name: None)
    monkeypatch.setattr(download, "RELEASE_URL", path.as_uri())
    monkeypatch.setattr(download, "RELEASE_SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
    return path


def test_the_release_is_fetched_once_with_a_notice(wheel, caplog):
    folder = fetch_parser()
    wheel.unlink()
    assert fetch_parser() == folder
    assert (folder / "meta.json").read_text() == "{}"
    assert caplog.text.count("Downloading the English parser") == 1


@pytest.mark.parametrize(
    ("spoil", "cause"), [(Path.unlink, "zsvmr download"), (lambda p: p.write_text("x"), "checksum")]
)
def test_a_failed_download_leaves_nothing(wheel, tmp_path, spoil, cause):
    spoil(wheel)
    with pytest.raises(ModelError, match=cause):
        fetch_parser()
    assert not any(path.is_dir() for path in (tmp_path / "models").iterdir())


@pytest.mark.parametrize("works", [True, False])
def test_a_stand_in_for_micromamba_is_run_only_if_the_release_fails(wheel, monkeypatch, works):
    def run(command, **options):
        if not works:
            raise subprocess.CalledProcessError(1, command)
        Path(command[command.index("--prefix") + 1], "site-packages", model.PACKAGE, model.NAME, "conda").mkdir(
            parents=True
        )

    monkeypatch.setattr(download.shutil, "which", lambda name: name)
    monkeypatch.setattr(download.subprocess, "run", run)
    assert [path.name for path in fetch_parser().iterdir()] == ["meta.json"]
    shutil.rmtree(fetch_parser())
    wheel.unlink()
    if works:
        assert [path.name for path in fetch_parser().iterdir()] == ["conda"]
    else:
        with pytest.raises(ModelError, match="cannot download"):
            fetch_parser()


def test_an_installed_package_is_used_in_place(wheel, tmp_path, monkeypatch):
    from importlib.util import find_spec

    folder = tmp_path / "site" / model.PACKAGE / model.NAME
    folder.mkdir(parents=True)
    folder.with_name("__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(model, "find_spec", find_spec)
    assert fetch_parser() == folder


def test_a_folder_that_cannot_be_made(wheel, tmp_path):
    (tmp_path / "models").touch()
    with pytest.raises(ModelError, match="cannot save"):
        fetch_parser()


def test_a_damaged_model_is_named(wheel):
    with pytest.raises(ModelError, match="damaged"):
        model._pipeline.__wrapped__()
