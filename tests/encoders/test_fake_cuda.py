"""The CUDA path on torch's fake tensors, which have a device, a type and strides, and no values.

They refuse an operator on tensors of two devices. benchmarks/gpu_check.py checks the values, on a real GPU.
"""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode

from zsvmr.encoders import capture
from zsvmr.encoders.devices import pick_precision
from zsvmr.encoders.hub import find_model
from zsvmr.encoders.program import INPUT, Listing, Program
from zsvmr.encoders.runners import Batched
from zsvmr.methods.man import network as man
from zsvmr.methods.man.design import Design
from zsvmr.moments import no_progress
from zsvmr.speech import DEFAULT_WHISPER, meaning
from zsvmr.speech.layers import Layers
from zsvmr.speech.network import Network

CUDA = torch.device("cuda:0")


@pytest.fixture
def faking(monkeypatch):
    """Within it, what comes back to the host is all ones."""

    def ones(tensor, force=False):
        assert force or tensor.device.type == "cpu"
        return np.ones(tensor.shape, np.float32)

    monkeypatch.setattr(FakeTensor, "numpy", ones)
    monkeypatch.setattr(FakeTensor, "pin_memory", lambda tensor: tensor)  # Fake tensors cannot be pinned.
    return FakeTensorMode(allow_non_fake_inputs=True)


def faked(weights, mode):
    return {name: mode.from_tensor(weight, static_shapes=True) for name, weight in weights.items()}


def on_cuda(listing, mode):
    return Program(replace(listing, weights=faked(listing.weights, mode)), CUDA)


def test_a_tensor_that_is_left_on_the_host_is_noticed(faking):
    step = {"name": "sum", "op": "aten.add.Tensor", "args": [{"value": INPUT}, {"value": "bias"}], "kwargs": {}}
    with faking, pytest.raises(RuntimeError, match=r"(?i)two .*devices"):
        on_cuda(Listing([step], {"bias": torch.ones(2)}, "sum"), faking)(torch.ones(2))


def test_the_image_tower_runs_in_fp16(real_encoder, faking):
    stock = capture.load_stock(real_encoder.towers.files().folder)
    del stock.text, stock.visual.trunk.blocks[1:]
    listing = capture.capture_image(stock, real_encoder.fit, pick_precision("auto", CUDA))
    with faking:
        program = on_cuda(listing, faking)
        vectors = program(torch.zeros(3, 224, 224, 3, dtype=torch.uint8, device=CUDA))
        assert (vectors.device, vectors.dtype, vectors.shape) == (CUDA, torch.float16, (3, 768))
        assert Batched(program, CUDA, 2)(np.zeros((3, 224, 224, 3), np.uint8)).shape == (3, 768)


def test_the_text_tower_runs(real_encoder, faking):
    listing = real_encoder.towers.text_program().listing
    with faking:
        assert Batched(on_cuda(listing, faking), CUDA, 16)(np.ones((2, 64), np.int64)).shape == (2, 768)


def test_whisper_runs_in_fp16(faking):
    folder = find_model(DEFAULT_WHISPER, no_progress).folder
    network = Network(Layers(folder, CUDA, "fp16"), json.loads((folder / "config.json").read_bytes()))
    network.layers.saved = faked(network.layers.saved, faking)
    with faking, torch.inference_mode():
        memory = network.listen([np.zeros(16_000, np.float32)] * 2, 8)
        network.step(torch.ones(2, dtype=torch.long, device=CUDA), memory)
        memory.keep([1])
        logits, _ = network.step(torch.ones(1, dtype=torch.long, device=CUDA), memory)
    assert (logits.device, logits.dtype, memory.sound.dtype) == (CUDA, torch.float32, torch.float16)


def test_the_sentence_model_runs(faking, monkeypatch):
    monkeypatch.setattr(meaning, "pick_device", lambda name: CUDA)
    monkeypatch.setattr(meaning, "_models", {})
    model = meaning.Meaning("cuda")
    for layers in model._model[1].values():
        layers.saved = faked(layers.saved, faking)
    with faking:
        assert model.embed(["Short", "and somewhat longer"], fast=True).shape == (2, 384)


def test_man_runs(faking):
    with faking, torch.no_grad(), torch.backends.cudnn.flags(enabled=False):
        with CUDA:
            network = man.Network(Design(width=8, clips=16), 6, 4)
        inputs = torch.ones(2, 16, 6), torch.ones(2, 3, 4), torch.tensor([3, 2])
        assert network(*(each.to(CUDA) for each in inputs)).logits.device == CUDA
