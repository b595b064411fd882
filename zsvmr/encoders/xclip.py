"""X-CLIP (Ni et al., ECCV 2022) as an `Encoder`: a video model, which reads a snippet's frames together.

X-CLIP can also adjust a text's vector to each video. That is left out, since stored vectors must serve any query.
"""

import json
import threading
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from zsvmr.encoders.devices import DTYPES, pick_device, taking_turns
from zsvmr.encoders.hub import TRANSFORMERS_FILES, ModelFiles, find_model
from zsvmr.errors import ModelError
from zsvmr.frames import Fit, Pixels
from zsvmr.moments import Progress, Vectors, no_progress, unit
from zsvmr.notices import notify

if TYPE_CHECKING:
    import torch

    from zsvmr.encoders.runners import Batched

CPU_SNIPPETS, GPU_SNIPPETS = 1, 32
"""Snippets in a batch."""


class XClip:
    def __init__(self, name: str, *, device: str, precision: str, progress: Progress = no_progress) -> None:
        if precision == "int8":
            raise ModelError(f"model {name}: precision int8 is only for open_clip models")
        self.name, self._device, self._precision, self._progress = name, device, precision, progress
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel to another process by name, with nothing loaded."""
        return partial(XClip, device=self._device, precision=self._precision), (self.name,)

    @property
    def identity(self) -> str:
        return self._files.identity

    @property
    def fit(self) -> Fit:
        side = self._settings("config.json")["vision_config"].get("image_size", 224)
        return Fit(side, side, crop=True)

    @property
    def precision(self) -> str:
        if self._precision != "auto":
            return self._precision
        return "fp32" if pick_device(self._device).type == "cpu" else "fp16"

    @property
    def batch(self) -> int:
        return CPU_SNIPPETS if pick_device(self._device).type == "cpu" else GPU_SNIPPETS

    def encode_frames(self, frames: Sequence[Pixels]) -> Vectors:
        """A lone frame is read as a snippet in which nothing moves."""
        return self.encode_snippets([[frame] for frame in frames])

    def encode_snippets(self, snippets: Sequence[Sequence[Pixels]]) -> Vectors:
        """The model reads a fixed number of frames, so each snippet is spread evenly over that many."""
        model, _, video_tower = self._loaded()
        count = model.config.vision_config.num_frames
        places = (np.arange(count) + 0.5) / count
        return video_tower([np.stack([frames[int(at * len(frames))] for at in places]) for frames in snippets])

    def encode_texts(self, texts: Sequence[str]) -> Vectors:
        """A text that is too long for the tower is read in parts, whose vectors are averaged."""
        import torch

        model, tokenizer, _ = self._loaded()
        room = model.config.text_config.max_position_embeddings - 2
        vectors = []
        for text in texts:
            first, *words, last = tokenizer(text, verbose=False)["input_ids"]
            parts = [[first, *words[at : at + room], last] for at in range(0, max(len(words), 1), room)]
            if len(parts) > 1:
                notify("query", f'"{text[:40]}..." is over the model\'s {room + 2} tokens: reading it in parts')
            with torch.inference_mode(), taking_turns(model.device):
                read = [model.text_model(torch.tensor([part], device=model.device)).pooler_output for part in parts]
                vectors.append(unit(model.text_projection(torch.cat(read)).float().cpu().numpy()).sum(axis=0))
        return unit(np.array(vectors))

    def token_vectors(self, text: str) -> Vectors:
        model, tokenizer, _ = self._loaded()
        words = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        with taking_turns(model.device):
            return np.asarray(model.text_model.embeddings.token_embedding.weight[words].float().cpu(), np.float32)

    @cached_property
    def _files(self) -> ModelFiles:
        return find_model(self.name, self._progress, needs=(*TRANSFORMERS_FILES, "preprocessor_config.json"))

    def _settings(self, file: str) -> Any:
        try:
            return json.loads((self._files.folder / file).read_bytes())
        except (OSError, ValueError) as error:
            raise ModelError(f"model {self.name}: cannot read {file}: {error}") from error

    def _loaded(self) -> "tuple[Any, Any, Batched]":
        with self._lock:
            return self._parts

    @cached_property
    def _parts(self) -> "tuple[Any, Any, Batched]":
        """The model, its tokenizer, and its video tower."""
        import torch
        import transformers

        from zsvmr.encoders.runners import Batched

        transformers.logging.disable_progress_bar()
        device, folder = pick_device(self._device), self._files.folder
        try:
            model, report = transformers.XCLIPModel.from_pretrained(folder, output_loading_info=True)
            tokenizer = transformers.CLIPTokenizerFast.from_pretrained(folder)
        except Exception as error:  # A model folder can be wrong in any way that transformers can notice.
            raise ModelError(f"model {self.name} cannot be loaded: {' '.join(str(error).split())[:200]}") from error
        if report["missing_keys"]:
            raise ModelError(f"model {self.name}: the weights lack {min(report['missing_keys'])}")
        colours = self._settings("preprocessor_config.json")
        with taking_turns(device):
            model = model.to(device, getattr(torch, DTYPES[self.precision])).eval().requires_grad_(False)
            mean, spread = (255 * torch.tensor(colours[key], device=device) for key in ("image_mean", "image_std"))

        def read(snippets: "torch.Tensor") -> Any:
            pixels = ((snippets - mean) / spread).to(model.dtype).flatten(0, 1).permute(0, 3, 1, 2)
            frames = model.visual_projection(model.vision_model(pixels).pooler_output)
            return model.mit(frames.unflatten(0, snippets.shape[:2]))[1]

        return model, tokenizer, Batched(read, device, self.batch)
