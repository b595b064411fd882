"""Whisper's network (Radford et al., 2022), run straight from a Hugging Face checkpoint."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from zsvmr.speech.layers import Layers
from zsvmr.speech.voice import RATE, WINDOW, Sound

FFT, HOP = 400, 160
POSITION_SECONDS = 2 * HOP / RATE
"""What one position of the encoder's output stands for."""


@dataclass
class Memory:
    """A batch's encoded sound and, for each layer, the keys and values of its tokens so far."""

    sound: Tensor
    tokens: list[Tensor]
    length: int = 0

    def keep(self, rows: list[int]) -> None:
        """Go on with only these rows, which rise."""
        for place, row in enumerate(rows):
            if place != row:
                self.sound[place] = self.sound[row]
                for pair in self.tokens:
                    pair[:, place, :, : self.length] = pair[:, row, :, : self.length]
        self.sound, self.tokens = self.sound[: len(rows)], [pair[:, : len(rows)] for pair in self.tokens]


class Network:
    def __init__(self, layers: Layers, config: dict[str, Any]) -> None:
        self.layers, self.config = layers, config
        self.heads: int = config["decoder_attention_heads"]
        self._filters = torch.from_numpy(_mel_filters(config["num_mel_bins"]))

    def listen(self, sounds: Sequence[Sound], most_tokens: int) -> Memory:
        """Windows are encoded one by one, which keeps a processor's caches warm and the memory small."""
        encoded = torch.cat([self.encode(sound).to(self.layers.attention_dtype) for sound in sounds])
        shape = 2, len(sounds), self.heads, most_tokens, self.config["d_model"] // self.heads
        return Memory(encoded, [encoded.new_empty(shape) for _ in range(self.config["decoder_layers"])])

    def spectrogram(self, sound: Sound) -> Tensor:
        padded = functional.pad(torch.from_numpy(sound), (0, WINDOW - len(sound)))
        bins = torch.stft(padded, FFT, HOP, window=torch.hann_window(FFT), return_complex=True)[:, :-1]
        levels = (self._filters @ (bins.real.square() + bins.imag.square())).clamp(min=1e-10).log10()
        return (levels.clamp(min=levels.max() - 8) + 4) / 4

    def encode(self, sound: Sound) -> Tensor:
        layers, heads = self.layers, self.config["encoder_attention_heads"]
        x = self.spectrogram(sound)[None].to(layers.device, layers.dtype)
        for stride in 1, 2:
            name = f"encoder.conv{stride}"
            x = functional.gelu(functional.conv1d(x, layers[f"{name}.weight"], layers[f"{name}.bias"], stride, 1))
        x = x.transpose(1, 2).contiguous() + layers["encoder.embed_positions.weight"]
        for name in (f"encoder.layers.{layer}" for layer in range(self.config["encoder_layers"])):
            normed = layers.norm(f"{name}.self_attn_layer_norm", x)
            queries, keys, values = (layers.heads(f"{name}.self_attn.{each}_proj", normed, heads) for each in "qkv")
            x += layers.attend(f"{name}.self_attn.out_proj", queries, keys, values)
            x += self._feed_forward(name, x)
        return layers.norm("encoder.layer_norm", x)

    def step(self, tokens: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """Add a token to each row. Returns the logits of the next, and each layer's queries into the sound."""
        layers, at, asked = self.layers, memory.length, []
        memory.length += 1
        x = layers["decoder.embed_tokens.weight"][tokens[:, None]] + layers["decoder.embed_positions.weight"][at]
        for layer, earlier in enumerate(memory.tokens):
            name = f"decoder.layers.{layer}"
            normed = layers.norm(f"{name}.self_attn_layer_norm", x)
            query, key, value = (layers.heads(f"{name}.self_attn.{each}_proj", normed, self.heads) for each in "qkv")
            earlier[0, :, :, at : at + 1], earlier[1, :, :, at : at + 1] = key, value
            x += layers.attend(f"{name}.self_attn.out_proj", query, *earlier[:, :, :, : at + 1])
            normed = layers.norm(f"{name}.encoder_attn_layer_norm", x)
            heard, queries = self._attend_to_sound(f"{name}.encoder_attn", normed, memory.sound)
            asked.append(queries)
            x += heard
            x += self._feed_forward(name, x)
        logits = layers.linear("decoder.embed_tokens", layers.norm("decoder.layer_norm", x))
        return logits[:, 0].float(), torch.stack(asked, dim=1)

    def _attend_to_sound(self, name: str, x: Tensor, sound: Tensor) -> tuple[Tensor, Tensor]:
        """The key weights go onto the queries, and the value weights onto the result.

        That gives the same sums, and a step then reads the sound itself and not two copies of it for each layer.
        """
        layers = self.layers
        keys, values = (layers.by_head(f"{name}.{each}_proj.weight", self.heads) for each in "kv")
        queries = layers.heads(f"{name}.q_proj", x, self.heads)[:, :, 0] * keys.shape[1] ** -0.5
        queries = (queries.transpose(0, 1) @ keys).transpose(0, 1).contiguous()
        mixed = (queries @ sound.mT).softmax(-1) @ sound
        found = (mixed.transpose(0, 1) @ values.mT).transpose(0, 1).reshape(x.shape).to(layers.dtype)
        return layers.linear(f"{name}.out_proj", found + layers[f"{name}.v_proj.bias"]), queries

    def _feed_forward(self, name: str, x: Tensor) -> Tensor:
        wide = self.layers.linear(f"{name}.fc1", self.layers.norm(f"{name}.final_layer_norm", x))
        return self.layers.linear(f"{name}.fc2", functional.gelu(wide))


def _mel_filters(count: int) -> np.ndarray[Any, np.dtype[np.float32]]:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz (mel 15) and logarithmic above."""
    growth = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / growth, count + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(growth * (mels - 15)))
    hertz = np.fft.rfftfreq(FFT, 1 / RATE)
    corners = (edges[first : first + 3] for first in range(count))
    return np.array([np.interp(hertz, each, [0, 2 / (each[2] - each[0]), 0]) for each in corners], np.float32)
