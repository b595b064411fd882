"""Each network against its publisher's own code."""

import json
from importlib.metadata import distribution
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.speech.spoken import RATE, laid_out, voice
from zsvmr.encoders.hub import find_model
from zsvmr.moments import no_progress, unit
from zsvmr.speech import DEFAULT_WHISPER
from zsvmr.speech.align import timed_words, warp
from zsvmr.speech.layers import Layers
from zsvmr.speech.meaning import SENTENCE_MODEL, Meaning
from zsvmr.speech.network import Network
from zsvmr.speech.voice import FRAME, chances
from zsvmr.speech.whisper import Whisper
from zsvmr.transcript import join


@torch.inference_mode()
def test_whisper_gives_the_logits_of_transformers():
    from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

    folder, sound = find_model(DEFAULT_WHISPER, no_progress).folder, voice("Good morning.")
    features = WhisperFeatureExtractor.from_pretrained(folder)(sound, sampling_rate=RATE, return_tensors="pt")
    tokens = torch.tensor([[50258, 50259, 50359, 50363, 2205]])
    theirs = WhisperForConditionalGeneration.from_pretrained(folder)(**features, decoder_input_ids=tokens).logits
    network = Network(Layers(folder, torch.device("cpu"), "fp32"), json.loads((folder / "config.json").read_bytes()))
    memory = network.listen([sound], 8)
    ours = torch.stack([network.step(token, memory)[0] for token in tokens.T], dim=1)
    assert torch.allclose(ours, theirs, atol=0.02)


@torch.inference_mode()
def test_sentence_vectors_are_those_of_transformers():
    from transformers import AutoModel

    folder, texts = find_model(SENTENCE_MODEL, no_progress).folder, ["A much longer sentence, in English.", "Olá"]
    model, meaning = AutoModel.from_pretrained(folder), Meaning("cpu")
    ours = meaning.embed(texts)
    theirs = [model(torch.tensor([meaning._model[0].encode(text).ids]))[0][0].mean(0).numpy() for text in texts]
    assert ours == pytest.approx(unit(np.array(theirs)), abs=1e-4)
    assert (meaning.embed(texts, fast=True) * ours).sum(axis=1).min() > 0.99


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@torch.inference_mode()
def test_voice_is_found_where_sileros_own_model_finds_it(monkeypatch):
    monkeypatch.setattr("zsvmr.speech.voice.FRAMES_A_PASS", 50)
    sound = laid_out(4, (1, "Good morning to you all."))
    model = torch.jit.load(distribution("silero-vad").locate_file("silero_vad/data/silero_vad.jit"))
    theirs = np.array([model(frame, RATE).item() for frame in torch.from_numpy(sound).split(FRAME)])
    assert np.mean((chances(sound) > 0.5) == (theirs > 0.5)) > 0.9 and 0.2 < np.mean(theirs > 0.5) < 0.6


@given(arrays(np.float32, st.tuples(st.integers(1, 4), st.integers(1, 5)), elements=st.integers(-9, 9)))
def test_warping_finds_the_best_path(gains):
    def total(starts):
        return sum(row[a:b].sum() for row, (a, b) in zip(gains, pairwise([*starts, gains.shape[1]]), strict=True))

    paths = combinations_with_replacement(range(gains.shape[1] + 1), len(gains) - 1)
    assert total(warp(gains)) == max(total([0, *path]) for path in paths)


def test_tokens_join_into_words_in_any_script():
    pieces = [b" Hel", b"lo", b",", b" ", "好".encode()[:2], "好".encode()[2:], "的".encode(), "。".encode()]
    words = timed_words(range(8), np.arange(9.0), lambda ids: b"".join(pieces[i] for i in ids).decode(errors="replace"))
    assert words == [(" Hello,", 0, 2), (" 好", 3, 6), ("的。", 6, 7)]


def test_whisper_runs_in_half_precision_as_on_a_gpu():
    [heard] = Whisper(DEFAULT_WHISPER, "cpu", no_progress, "bf16").transcribe([voice("Good morning to you all.")])
    assert heard.is_whole and "morning" in join(heard.words)
