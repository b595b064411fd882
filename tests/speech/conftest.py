import pytest

from tests.fakes import ColourEncoder
from zsvmr import Locator
from zsvmr.speech.whisper import Whisper


@pytest.fixture
def locator():
    return Locator(model=ColourEncoder())


@pytest.fixture
def windows(monkeypatch):
    """The sounds that Whisper is given."""
    given, transcribe = [], Whisper.transcribe
    monkeypatch.setattr(Whisper, "transcribe", lambda self, sounds: given.extend(sounds) or transcribe(self, sounds))
    return given
