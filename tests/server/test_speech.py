import threading
import time

from tests.speech.spoken import laid_out, write_srt, write_video
from zsvmr.speech.whisper import Whisper


def wait_for_words(server, words):
    deadline = time.monotonic() + 60
    while not any(words in each["said"] for each in server.get("locate", q=words, **{"in": "speech"}).json()):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_pictures_are_searchable_first_and_speech_and_captions_follow(serve, folder, colours, monkeypatch):
    write_video(folder / "0.mkv", [("green", 5)], laid_out(5, (1, "We need more money for the new project.")))
    gate, transcribe = threading.Event(), Whisper.transcribe
    monkeypatch.setattr(Whisper, "transcribe", lambda *args: gate.wait(60) and transcribe(*args))
    try:
        server = serve(folder)
        server.wait_until(ready=3)
        assert server.get("locate", q="green").json()[0]["video"].endswith("0.mkv")
        assert folder / "0.mkv" in [video.path for video in server.service.watcher.snapshot.unheard]
    finally:
        gate.set()
    wait_for_words(server, "more money")
    write_srt(folder / "b.srt", (1, 3, "Captions that came later."))
    wait_for_words(server, "came later")
