"""The layers of a transformer, by their names in a Hugging Face checkpoint, in the device's fastest arithmetic."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from zsvmr.encoders import int8, kernels
from zsvmr.encoders.devices import DTYPES
from zsvmr.encoders.hub import weight_files


class Layers:
    """Weights are mapped into memory, and each goes to the device when it is first used."""

    def __init__(self, folder: Path, device: torch.device, precision: str) -> None:
        self.device, self.precision = device, precision
        self.dtype: torch.dtype = getattr(torch, DTYPES[precision])
        faster = kernels.stand_ins(is_exact=precision == "fp32") if device.type == "cpu" else {}
        self._linear: Callable[..., Tensor] = faster.get("aten.linear.default", functional.linear)
        self._attention = faster.get("aten.scaled_dot_product_attention.default")
        self.attention_dtype = torch.bfloat16 if self._attention else self.dtype
        kernels.keep_memory_between_layers()
        self.saved = {
            name.removeprefix("model."): tensor
            for file in weight_files(folder)
            for name, tensor in load_file(file).items()
        }
        self._placed: dict[str, Tensor] = {}
        self._linears: dict[str, Callable[[Tensor], Tensor]] = {}

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._placed:
            self._placed[name] = self.saved[name].to(self.device, self.dtype)
        return self._placed[name]

    def by_head(self, name: str, count: int) -> Tensor:
        """An attention layer's weight, as (head, channel, input)."""
        if name not in self._placed:
            self._placed[name] = self.saved[name].to(self.device, self.attention_dtype)
        return self._placed[name].view(count, -1, self._placed[name].shape[1])

    def linear(self, name: str, x: Tensor) -> Tensor:
        if name not in self._linears:
            bias = self[f"{name}.bias"] if f"{name}.bias" in self.saved else None
            if self.precision == "int8":
                levels, scales = int8.quantise(self.saved[f"{name}.weight"].float())
                self._linears[name] = partial(int8.linear, packed=int8.pack(levels), scales=scales, bias=bias)
            else:
                self._linears[name] = partial(self._linear, weight=self[f"{name}.weight"], bias=bias)
        output: Tensor = self._linears[name](x)
        return output

    def norm(self, name: str, x: Tensor, epsilon: float = 1e-5) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], self[f"{name}.weight"], self[f"{name}.bias"], epsilon)

    def heads(self, name: str, x: Tensor, count: int) -> Tensor:
        """Queries, keys or values, as (batch, head, token, channel)."""
        return self.linear(name, x).to(self.attention_dtype).view(*x.shape[:2], count, -1).transpose(1, 2)

    def attend(self, name: str, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None) -> Tensor:
        """Attention, and then the linear layer `name`."""
        if self._attention and mask is None:
            heads = queries.shape[1] if queries.shape[2] == 1 else 1  # A whole table of weights would not fit a cache.
            pieces = (each.split(heads, dim=1) for each in (queries, keys, values))
            mixed = torch.cat(list(map(self._attention, *pieces)), dim=1)
        else:
            mixed = functional.scaled_dot_product_attention(queries, keys, values, mask)
        return self.linear(name, mixed.transpose(1, 2).flatten(2).to(self.dtype))
