"""Windows of speech to timed words: greedy decoding in batches, each window in its own language."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import Tensor

from zsvmr.encoders.devices import pick_device, pick_precision, taking_turns
from zsvmr.encoders.hub import find_model
from zsvmr.errors import ModelError
from zsvmr.moments import Progress
from zsvmr.speech.align import timed_words, token_starts
from zsvmr.speech.layers import Layers
from zsvmr.speech.network import POSITION_SECONDS, Memory, Network
from zsvmr.speech.voice import RATE, Sound
from zsvmr.transcript import Word

FILES = ("config.json", "generation_config.json", "tokenizer.json")
TOKENS_A_SECOND, SPARE_TOKENS = 20, 16
"""More than anyone says, even in a script that takes several tokens a letter."""
LOOP_TOKENS, LOOP_RATIO = 48, 3.0
"""The decoder is going in circles if its latest tokens compress by this much."""
NO_SPEECH, UNSURE, GUESSING = 0.6, -1.0, -1.5
"""Text is invented if the chance of no speech and its mean log-probability pass the first two, which are Whisper's
own, or if the latter is below the third."""
FEW_TOKENS, SURE = 12, -0.5
"""Whisper makes a word or two of any sneeze, so a text this short must reach this mean log-probability."""


class Heard(NamedTuple):
    """Times count from the window's start. Without `is_whole`, the decoder lost its way and did not finish."""

    words: list[Word]
    is_whole: bool


class Whisper:
    def __init__(self, name: str, device: str, progress: Progress, precision: str = "auto") -> None:
        folder, self.device = find_model(name, progress, needs=FILES).folder, pick_device(device)
        try:
            self._load(folder, pick_precision(precision, self.device))
        except (OSError, ValueError, KeyError, SafetensorError) as error:
            needs = f"{', '.join(FILES)} and model.safetensors"
            raise ModelError(f"model {name}: not a Whisper in the format of transformers, with {needs}") from error

    def _load(self, folder: Path, precision: str) -> None:
        config, rules = (json.loads((folder / name).read_bytes()) for name in FILES[:2])
        self.network = Network(Layers(folder, self.device, precision), config)
        self.network.layers["decoder.embed_tokens.weight"]  # Any other model's weights fail here.
        self.tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
        self.start, self.end = config["decoder_start_token_id"], config["eos_token_id"]
        self.untimed = rules["no_timestamps_token_id"]
        self.languages = sorted(rules.get("lang_to_id", {}).values())
        self.task = rules["task_to_id"]["transcribe"] if self.languages else None
        self.banned = [token for token in rules.get("suppress_tokens") or () if token < self.end]
        depth = config["decoder_layers"]
        later_heads = [(layer, head) for layer in range(depth // 2, depth) for head in range(self.network.heads)]
        self.alignment_heads = rules.get("alignment_heads") or later_heads
        self.most_tokens = config["max_target_positions"]

    @torch.inference_mode()
    def transcribe(self, sounds: Sequence[Sound]) -> list[Heard]:
        """Each sound lasts 30 seconds at most."""
        with taking_turns(self.device):
            memory = self.network.listen(sounds, self.most_tokens)
            tokens, silent = self._prompt(memory, len(sounds))
            layers, heads = map(list, zip(*self.alignment_heads, strict=True))
            rows, heard = list(range(len(sounds))), {}
            written, asked, sureness = [list[int]() for _ in rows], [list[Tensor]() for _ in rows], [0.0] * len(rows)
            while rows:
                logits, queries = self.network.step(tokens, memory)
                logits = logits[:, : self.end + 1]
                logits[:, self.banned] = -torch.inf
                best, tokens = logits.log_softmax(-1).max(-1)
                chosen = zip(rows, tokens.tolist(), best.tolist(), queries[:, layers, heads], strict=True)
                for place, (row, token, log_chance, query) in enumerate(chosen):
                    asked[row].append(query)
                    sureness[row] += log_chance
                    seconds = len(sounds[row]) / RATE
                    if token != self.end and memory.length < self.most_tokens and self._is_sane(written[row], seconds):
                        written[row].append(token)
                        continue
                    mean = sureness[row] / len(asked[row])
                    least = SURE if len(written[row]) <= FEW_TOKENS else GUESSING
                    is_invented = mean < least or (mean < UNSURE and silent[row] > NO_SPEECH)
                    words = [] if is_invented else self._words(written[row], asked[row], memory, place, seconds)
                    heard[row] = Heard(words, token == self.end)
                if len(going := [place for place, row in enumerate(rows) if row not in heard]) < len(rows):
                    memory.keep(going)
                    rows, tokens = [rows[place] for place in going], tokens[going]
        return [heard[row] for row in range(len(sounds))]

    def _prompt(self, memory: Memory, count: int) -> tuple[Tensor, list[float]]:
        """Feed all of the prompt but its last token. Returns that, and each window's chance of holding no speech."""

        def each(token: int) -> Tensor:
            return torch.full((count,), token, device=self.device)

        logits, _ = self.network.step(each(self.start), memory)
        if self.task:
            languages = torch.tensor(self.languages, device=self.device)
            self.network.step(languages[logits[:, languages].argmax(-1)], memory)
            self.network.step(each(self.task), memory)
        no_speech = self.untimed - 1  # Checkpoints give this token different names, and the same place.
        return each(self.untimed), logits.softmax(-1)[:, no_speech].tolist()

    def _is_sane(self, tokens: list[int], seconds: float) -> bool:
        if len(tokens) > TOKENS_A_SECOND * seconds + SPARE_TOKENS:
            return False
        if len(tokens) < LOOP_TOKENS or len(tokens) % 8:
            return True
        latest = self.tokenizer.decode(tokens[-LOOP_TOKENS:]).encode()
        return len(latest) < LOOP_RATIO * len(zlib.compress(latest))

    def _words(self, tokens: list[int], asked: list[Tensor], memory: Memory, row: int, seconds: float) -> list[Word]:
        positions = max(1, int(seconds / POSITION_SECONDS))
        starts = token_starts(torch.stack(asked, dim=1), memory.sound[row, :positions])
        return timed_words(tokens, starts, self.tokenizer.decode)
