"""Record an open_clip model's towers as listings. This is the slow, once-only half of `program`."""

import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import open_clip
import torch
from PIL import Image
from sklearn.datasets import load_sample_images

from zsvmr.encoders import int8
from zsvmr.encoders.devices import DTYPES
from zsvmr.encoders.program import INPUT, Listing, Program, names_in
from zsvmr.frames import Fit
from zsvmr.notices import notify

LEAST_AGREEMENT = 0.985
"""The cosine to fp32, on two photos, below which a model is not run in 8 bits."""


class ImageTower(torch.nn.Module):
    """Takes bytes shaped (batch, height, width, 3), so that preprocessing happens on the device."""

    def __init__(self, model: Any, dtype: torch.dtype) -> None:
        super().__init__()
        self.model = model.to(dtype)
        settings = open_clip.get_model_preprocess_cfg(model)
        self.mean, self.spread = (255 * torch.tensor(settings[key]).view(3, 1, 1) for key in ("mean", "std"))
        self.dtype = dtype

    def forward(self, pixels: torch.Tensor) -> Any:
        return self.model.encode_image(((pixels.permute(0, 3, 1, 2) - self.mean) / self.spread).to(self.dtype))


class TextTower(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: torch.Tensor) -> Any:
        return self.model.encode_text(tokens)


def load_stock(folder: Path) -> Any:
    """The model as open_clip builds it. Without `require_pretrained` it would settle for random weights."""
    return open_clip.create_model(f"local-dir:{folder}", require_pretrained=True).eval().requires_grad_(False)


def capture_text(model: Any, context: int) -> Listing:
    return _capture(TextTower(model), torch.ones(2, context, dtype=torch.long))


def capture_image(model: Any, fit: Fit, precision: str) -> Listing:
    """Record the image tower. The model is converted in place, so capture its text tower first."""
    photos = [
        np.asarray(Image.fromarray(photo).resize((fit.width, fit.height))) for photo in load_sample_images().images
    ]
    example = torch.from_numpy(np.stack(photos))
    listing = _capture(ImageTower(model, getattr(torch, DTYPES[precision])), example)
    if precision != "int8":
        return listing
    quantised = _quantised(listing)
    vectors = [Program(each, torch.device("cpu"))(example) for each in (listing, quantised)]
    if torch.cosine_similarity(vectors[0], vectors[1]).min() >= LEAST_AGREEMENT:
        return quantised
    notify("model", "this model loses too much in 8 bits, so it runs in fp32")
    return listing


def _capture(tower: torch.nn.Module, example: torch.Tensor) -> Listing:
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        exported = torch.export.export(tower, (example,), dynamic_shapes=[{0: torch.export.Dim.AUTO}], strict=False)
    tensors = exported.state_dict | exported.constants
    sources = {spec.arg.name: spec.target for spec in exported.graph_signature.input_specs}

    def plain(argument: Any) -> Any:
        if isinstance(argument, torch.fx.Node):
            return {"value": INPUT if sources.get(argument.name, "") is None else argument.name}
        if isinstance(argument, list | tuple):
            return [plain(item) for item in argument]
        if isinstance(argument, torch.dtype | torch.layout | torch.memory_format):
            return {"torch": str(argument).removeprefix("torch.")}
        return {"device": None} if isinstance(argument, torch.device) else json.loads(json.dumps(argument))

    steps = [
        {
            "name": node.name,
            "op": str(node.target) if str(node.target).startswith("aten.") else f"operator.{node.target.__name__}",
            "args": plain(node.args),
            "kwargs": {key: plain(value) for key, value in node.kwargs.items()},
            "many_tokens": _has_many_tokens(node.meta.get("val")),
        }
        for node in exported.graph.nodes
        if node.op == "call_function" and "_assert" not in str(node.target)
    ]
    weights = {name: tensors[sources[name]] for name in names_in(steps) if sources.get(name)}
    output = str(exported.graph_signature.user_outputs[0])
    return Listing(steps, {name: weight.detach().contiguous() for name, weight in weights.items()}, output)


def _has_many_tokens(result: Any) -> bool:
    return isinstance(result, torch.Tensor) and any(isinstance(size, int) and size > 1 for size in result.shape[:-1])


def _quantised(listing: Listing) -> Listing:
    """Swap in 8-bit layers where the work is. The pooling head sees one token, and stays as it is."""
    steps, weights = [], dict(listing.weights)
    for step in listing.steps:
        if step["op"] == "aten.linear.default" and step["many_tokens"] and step["args"][1]["value"] in weights:
            tokens, weight, *bias = step["args"]
            levels, scales = f"{weight['value']}.levels", f"{weight['value']}.scales"
            weights[levels], weights[scales] = int8.quantise(weights[weight["value"]])
            step = step | {"op": "int8.linear", "args": [tokens, {"value": levels}, {"value": scales}, *bias]}
        steps.append(step)
    return Listing(steps, {name: weights[name] for name in names_in(steps) if name in weights}, listing.output)
