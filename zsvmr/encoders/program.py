"""A tower in prepared form: the operators that torch.export saw it run, and its weights, memory-mapped.

Running one needs torch alone. Importing open_clip and building its model would take longer than a query.
"""

import json
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from zsvmr.encoders import int8
from zsvmr.encoders.devices import taking_turns
from zsvmr.encoders.kernels import keep_memory_between_layers, stand_ins

INPUT = "input"
VIEWS = ("aten.view.default", "aten._unsafe_view.default")
"""Run as `reshape`: a view that suited the strides on the CPU can fail on CUDA (pytorch issue 179287)."""


@dataclass
class Listing:
    """A program as it is saved.

    Each step is {"name", "op", "args", "kwargs"}. An argument is plain JSON, {"value": name} for a weight or an
    earlier step, {"torch": name} for a type or a layout, or {"device": null} for the device in use.
    """

    steps: list[dict[str, Any]]
    weights: dict[str, torch.Tensor]
    output: str

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / "steps.json").write_text(json.dumps({"steps": self.steps, "output": self.output}))
        save_file(self.weights, folder / "weights.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "Listing":
        return cls(weights=load_file(folder / "weights.safetensors"), **json.loads((folder / "steps.json").read_text()))


class Program:
    """A listing bound to a device. Call it with a batch."""

    def __init__(self, listing: Listing, device: torch.device) -> None:
        self.listing, self.device = listing, device
        keep_memory_between_layers()
        with taking_turns(device):
            self.weights = {
                name: int8.pack(weight) if weight.dtype == torch.int8 else weight.to(device)
                for name, weight in listing.weights.items()
            }
        is_exact = not any(weight.dtype in (torch.int8, torch.bfloat16) for weight in listing.weights.values())
        faster = stand_ins(is_exact=is_exact) if device.type == "cpu" else {}
        self.operators = [faster.get(step["op"]) or _operator(step["op"]) for step in listing.steps]
        last_use = {name: index for index, step in enumerate(listing.steps) for name in names_in(step)}
        self.spent: list[list[str]] = [[] for _ in listing.steps]
        for name in last_use.keys() - {listing.output}:
            self.spent[last_use[name]].append(name)

    @torch.inference_mode()
    def __call__(self, batch: torch.Tensor) -> torch.Tensor:
        values = self.weights | {INPUT: batch}

        def bind(argument: Any) -> Any:
            if isinstance(argument, list):
                return [bind(item) for item in argument]
            if not isinstance(argument, dict):
                return argument
            if "value" in argument:
                return values[argument["value"]]
            return getattr(torch, argument["torch"]) if "torch" in argument else self.device

        for step, run, spent in zip(self.listing.steps, self.operators, self.spent, strict=True):
            values[step["name"]] = run(*bind(step["args"]), **{key: bind(v) for key, v in step["kwargs"].items()})
            for name in spent:
                del values[name]
        return values[self.listing.output]


def names_in(argument: Any) -> list[str]:
    """The weights and steps that a step, or one of its arguments, refers to."""
    if isinstance(argument, dict):
        return [argument["value"]] if argument.keys() == {"value"} else names_in(list(argument.values()))
    return [name for item in argument for name in names_in(item)] if isinstance(argument, list) else []


def _operator(name: str) -> Callable[..., Any]:
    family, *path = ("aten.reshape.default" if name in VIEWS else name).split(".")
    found: Any = reduce(getattr, path, {"aten": torch.ops.aten, "operator": operator, "int8": int8}[family])
    return found  # type: ignore[no-any-return]
