from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from tests.fakes import ColourEncoder
from zsvmr.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def store_path(tmp_path_factory, monkeypatch):
    """Every test has a store of its own."""
    folder = tmp_path_factory.mktemp("cache") / "store"
    monkeypatch.setenv("ZSVMR_CACHE", str(folder))
    monkeypatch.setenv("ZSVMR_DATA", str(folder.with_name("data")))
    return folder


@pytest.fixture(scope="session")
def shared():
    """The public annotation files that lie beside the checkout, where there are any."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture(scope="session")
def sample_video(tmp_path_factory):
    from tests.sample import write_sample

    return write_sample(tmp_path_factory.mktemp("sample") / "sample.mp4")


@pytest.fixture(scope="session")
def real_encoder():
    from zsvmr.encoders import open_encoder

    return open_encoder()


@pytest.fixture
def colours(monkeypatch):
    """Make every Locator use the colour encoder."""
    encoder = ColourEncoder()
    for home in ("zsvmr.locator", "zsvmr.cli.options"):
        monkeypatch.setattr(f"{home}.open_encoder", lambda *args, **options: encoder)
    return encoder


@pytest.fixture
def cli():
    """Run a command in this process. Exceptions other than exits fail the test."""
    return lambda *args, **options: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False, **options)
