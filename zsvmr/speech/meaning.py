"""Sentences in 50 languages to vectors of one space, with a multilingual MiniLM (Reimers and Gurevych, 2020)."""

import json
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from zsvmr.encoders.devices import pick_device, pick_precision, taking_turns
from zsvmr.encoders.hub import find_model
from zsvmr.moments import Progress, Scores, Vectors, no_progress, unit
from zsvmr.speech.match import Phrase
from zsvmr.speech.terms import plain_words, term
from zsvmr.speech.visibility import visibility_weights

if TYPE_CHECKING:
    from tokenizers import Tokenizer

    from zsvmr.speech.layers import Layers

SENTENCE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_TOKENS, BATCH = 128, 16
REMEMBERED_PHRASES = 1024

_Model = tuple["Tokenizer", dict[bool, "Layers"], dict[str, int]]
_models: dict[str, _Model] = {}
_lock = threading.Lock()


class Meaning:
    """The model is fetched and loaded on first use, once a process. Threads may share one."""

    def __init__(self, device: str = "auto", progress: Progress = no_progress) -> None:
        self.device, self.progress = device, progress
        self.phrase = lru_cache(REMEMBERED_PHRASES)(self._phrase)

    def embed(self, texts: Sequence[str], *, fast: bool = False) -> Vectors:
        """A unit vector for each text. The fastest arithmetic takes a while to set up, and so is for transcripts."""
        with _lock:
            rows = [each.ids for each in self._model[0].encode_batch(list(texts))]
            order = np.argsort(list(map(len, rows)), kind="stable")
            batches = [order[first : first + BATCH] for first in range(0, len(order), BATCH)]
            vectors = np.concatenate([self._encode([rows[at] for at in batch], fast) for batch in batches])
        return unit(vectors[np.argsort(order)])

    def _phrase(self, text: str) -> Phrase:
        words, [vector] = plain_words(text) or [text], self.embed([text])
        visibility = float(np.r_[vector, 1] @ self._visibility)
        return Phrase(vector, np.array(list(map(term, words)), np.uint64), self.rarity(words), visibility)

    @cached_property
    def _visibility(self) -> Vectors:
        return visibility_weights(find_model(SENTENCE_MODEL, self.progress).identity, self.embed)

    def rarity(self, words: Sequence[str]) -> Scores:
        """About the negative log of each word's frequency, by Zipf's law: the vocabulary lists common pieces first."""
        with _lock:
            pieces = self._model[0].encode_batch(list(words), add_special_tokens=False)
        return np.array([np.log1p(each.ids).sum() for each in pieces])

    @cached_property
    def _model(self) -> _Model:
        if self.device not in _models:
            _models[self.device] = self._load()
        return _models[self.device]

    def _load(self) -> _Model:
        from tokenizers import Tokenizer

        from zsvmr.speech.layers import Layers

        folder = find_model(SENTENCE_MODEL, self.progress).folder
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(MOST_TOKENS)
        device = pick_device(self.device)
        quickest = pick_precision("auto", device) if device.type == "cpu" else "fp32"
        layers = {False: Layers(folder, device, "fp32"), True: Layers(folder, device, quickest)}
        return tokenizer, layers, json.loads((folder / "config.json").read_bytes())

    def _encode(self, rows: list[list[int]], fast: bool) -> Vectors:
        """BERT, and the sum over each text's tokens."""
        import torch

        _, by_speed, config = self._model
        layers = by_speed[fast]
        heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        with taking_turns(layers.device), torch.inference_mode():
            ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=-1)
            is_real = (ids >= 0).to(layers.device)
            x = layers.saved["embeddings.word_embeddings.weight"][ids].to(layers.device, layers.dtype)
            x += layers["embeddings.position_embeddings.weight"][: ids.shape[1]]
            x = layers.norm("embeddings.LayerNorm", x + layers["embeddings.token_type_embeddings.weight"][0], epsilon)
            for name in (f"encoder.layer.{layer}" for layer in range(config["num_hidden_layers"])):
                q, k, v = (
                    layers.heads(f"{name}.attention.self.{each}", x, heads) for each in ("query", "key", "value")
                )
                x += layers.attend(f"{name}.attention.output.dense", q, k, v, is_real[:, None, None])
                x = layers.norm(f"{name}.attention.output.LayerNorm", x, epsilon)
                wide = torch.nn.functional.gelu(layers.linear(f"{name}.intermediate.dense", x))
                x = layers.norm(f"{name}.output.LayerNorm", x + layers.linear(f"{name}.output.dense", wide), epsilon)
            return (x * is_real[..., None]).float().sum(1).cpu().numpy()
