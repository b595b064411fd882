"""The real models, on speech that eSpeak NG makes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.fakes import ColourEncoder
from tests.isolation import ONLY_LOOPBACK, needs_namespaces
from tests.speech.spoken import RATE, laid_out, voice, write_srt, write_video
from zsvmr import Locator
from zsvmr.errors import ModelError
from zsvmr.notices import collecting
from zsvmr.speech.terms import plain_words
from zsvmr.speech.transcriber import _settle
from zsvmr.speech.whisper import Heard
from zsvmr.speech.windows import MOST_FRAMES, speech_windows
from zsvmr.transcript import Word

WEATHER, MONEY = "The weather will be very cold tomorrow morning.", "We need more money for the new project."
ROOT = Path(__file__).parents[2]


@pytest.fixture
def talk(tmp_path):
    return write_video(tmp_path / "talk.mkv", [("red", 40)], laid_out(40, (3, WEATHER), (33, MONEY)))


def said(sentences):
    return [plain_words(sentence.text) for sentence in sentences]


def test_words_are_timed_on_the_videos_clock_and_heard_once(talk, locator, windows):
    first, second = locator.transcript(talk)
    assert said([first, second]) == [plain_words(WEATHER), plain_words(MONEY)]
    for sentence, start, text in (first, 3, WEATHER), (second, 33, MONEY):
        assert (sentence.start, sentence.end) == pytest.approx((start, start + len(voice(text)) / RATE), abs=0.7)
    [moment] = Locator(model=ColourEncoder()).locate(talk, "the budget is too small", top=1)
    assert (moment.source, moment.said, moment.confidence) == ("speech", second.text, None)
    assert len(windows) == 1 and len(windows[0]) < 10 * RATE


def test_each_sound_track_is_heard_in_its_language_and_a_copy_counts_once(tmp_path, locator):
    english = laid_out(7, (1, WEATHER))
    spanish = laid_out(7, (1, "Buenos días a todos, muchas gracias por venir a mi casa.", "es"))
    sentences = locator.transcript(write_video(tmp_path / "a.mkv", [("red", 7)], english, english / 2, spanish))
    tracks = [
        {word for each in sentences if each.track == track for word in plain_words(each.text)} for track in (0, 1)
    ]
    assert "weather" in tracks[0] and "gracias" in tracks[1] and {each.track for each in sentences} == {0, 1}


def test_silence_music_and_noise_cost_no_model(tmp_path):
    time = np.arange(8 * RATE) / RATE
    notes = 220 * 2 ** (np.array([0, 4, 7, 12, 7, 4, 5, 9])[(time * 3).astype(int) % 8] / 12)
    music = sum(np.sin(2 * np.pi * notes * k * time) / k for k in (1, 2, 3)) * np.exp(-3 * (time * 3 % 1)) / 3
    noise = np.random.default_rng(0).normal(0, 0.1, len(time))
    write_video(tmp_path / "a.mkv", [("red", 8)], *np.array([0 * time, music, noise], np.float32))
    script = (
        "import sys; from tests.fakes import ColourEncoder; from zsvmr import Locator;"
        "locator = Locator(model=ColourEncoder()); assert locator.locate(sys.argv[1], 'he says red');"
        "assert not locator.transcript(sys.argv[1]); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.mkv"], cwd=ROOT, text=True).split()
    assert "zsvmr.speech.voice" in modules
    assert {"zsvmr.speech.whisper", "zsvmr.speech.layers", "huggingface_hub", "onnxruntime"} & {*modules} == set()


def test_a_broken_run_resumes_and_no_word_is_cut_between_parts(tmp_path, monkeypatch, windows):
    monkeypatch.setattr("zsvmr.speech.transcriber.PART_SECONDS", 12.0)
    monkeypatch.setattr("zsvmr.speech.transcriber.BATCH", 1)
    video = write_video(tmp_path / "a.mkv", [("red", 24)], laid_out(24, (0.5, WEATHER), (10.5, MONEY)))

    def interrupt(task, done, total):
        if task == "Listening" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Locator(model=ColourEncoder(), progress=interrupt).transcript(video)
    assert len(windows) == 1
    assert said(Locator(model=ColourEncoder()).transcript(video)) == [plain_words(WEATHER), plain_words(MONEY)]
    assert len(windows) == 2


def test_an_index_of_pictures_gains_speech_without_encoding(talk, locator, windows):
    locator.index(talk, speech=False)
    locator.locate(talk, "red", in_="picture")
    encoded = locator.encoder.frames_encoded
    assert not windows
    assert locator.index(talk).indexed == (talk,) and locator.index(talk).unchanged == (talk,)
    assert (len(windows), locator.encoder.frames_encoded) == (1, encoded)


def test_captions_spare_the_transcribing_unless_they_are_broken_or_forced(talk, locator, windows):
    captions = write_srt(talk.with_suffix(".srt"), (1, 2, "Hello."))
    assert said(locator.transcript(talk)) == [["hello"]] and not windows
    captions.rename(talk.with_suffix(".en.forced.srt"))
    assert said(locator.transcript(talk)) == [["hello"], plain_words(WEATHER), plain_words(MONEY)]
    talk.with_suffix(".en.forced.srt").unlink()
    captions.write_text("no cues here")
    for _ in range(2):
        with collecting() as notices:
            assert len(locator.transcript(talk)) == 2
        assert [notice.path for notice in notices] == [captions]
    assert len(windows) == 1


def test_a_damaged_transcript_is_made_again(talk, locator, windows):
    expected = locator.transcript(talk)
    for tables, heard in (["transcripts"], 1), (["transcripts", "heard"], 2):
        with locator.indexer.files.catalogue.writing() as database:
            for table in tables:
                database.execute(f"UPDATE {table} SET words = x'00'")
        assert (Locator(model=ColourEncoder()).transcript(talk), len(windows)) == (expected, heard)


def test_pictures_are_searched_when_the_default_whisper_cannot_be_had(talk, locator, monkeypatch):
    def offline(self):
        raise ModelError("no network")

    monkeypatch.setattr("zsvmr.speech.transcriber.Transcriber.load", offline)
    with collecting() as notices:
        assert locator.locate(talk, "red")
    assert ["no network" in notice.text for notice in notices] == [True]
    with pytest.raises(ModelError):
        locator.transcript(talk)


def test_the_command_prints_webvtt_or_json_and_takes_another_whisper(talk, cli, colours, tmp_path):
    printed = cli("transcript", talk).stdout
    assert printed.startswith("WEBVTT\n\n1\n00:00:0") and "more money" in printed
    first = json.loads(cli("transcript", talk, "--json").stdout.splitlines()[0])
    assert first["words"][1]["text"] == "weather" and first["start"] < first["words"][1]["start"] < first["end"]
    (tmp_path / "model.safetensors").write_bytes(b"not weights")
    failed = cli("transcript", talk, "--whisper", tmp_path)
    assert (failed.exit_code, failed.stderr.count("\n")) == (2, 1) and "not a Whisper" in failed.stderr
    silent = cli("transcript", write_video(tmp_path / "silent.mkv", [("red", 1)]))
    assert (silent.exit_code, silent.stdout) == (1, "WEBVTT\n")


def test_long_speech_is_cut_in_pauses_and_heard_again_where_whisper_fails():
    starts = range(0, 70, 4)
    cut = speech_windows(laid_out(75, *((start, WEATHER) for start in starts)), 100.0)
    assert len(cut) > 1 and max(map(len, cut)) <= MOST_FRAMES
    assert all(np.abs(window.samples[0]).max() < 0.01 for window in cut[1:])
    words, halves = _settle(cut[0], Heard([Word(" la", 0, 1)] * 50, is_whole=False))
    assert not words and len(halves) == 2 and sum(map(len, halves)) == len(cut[0])
    [word], [rest] = _settle(cut[0], Heard([Word(" The", 0, 1)], is_whole=True))
    assert rest.times[0] == pytest.approx(word.end) == pytest.approx(101, abs=0.05)


@needs_namespaces
def test_a_ray_worker_transcribes(talk, locator, windows):
    locator.index(talk, speech=False)
    locator.indexer.transcripts.transcriber.load()  # Fetches the models while there is a network.
    locator.indexer.transcripts.meaning.embed(["a word"])
    script = """
import sys
from ray.cluster_utils import Cluster
from tests.fakes import ColourEncoder
from zsvmr import Locator
node = {"num_cpus": 2, "object_store_memory": 100 * 2**20, "node_ip_address": "127.0.0.1", "include_dashboard": False}
cluster = Cluster(initialize_head=True, head_node_args=node)
try:
    assert Locator(model=ColourEncoder()).index(sys.argv[1], ray=cluster.address).indexed
finally:
    cluster.shutdown()
assert "zsvmr.speech.whisper" not in sys.modules
"""
    settings = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "PYTHONPATH": str(ROOT)}
    subprocess.run(
        [*ONLY_LOOPBACK, sys.executable, "-c", script, talk], cwd=ROOT, env=settings, check=True, timeout=240
    )
    assert len(locator.transcript(talk)) == 2 and not windows
