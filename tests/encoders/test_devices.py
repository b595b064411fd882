"""GPUs and other releases of torch, as stand-ins that run on the CPU."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
import torch

from zsvmr.encoders import devices, int8, kernels
from zsvmr.encoders.program import INPUT, Listing, Program
from zsvmr.encoders.runners import Batched
from zsvmr.errors import ModelError

CPU = torch.device("cpu")


@pytest.fixture
def stand_in_gpus(monkeypatch):
    """Call it with whether torch has kernels for each GPU."""
    ones = torch.ones

    def install(*usable):
        def make(*shape, device):
            if not usable[torch.device(device).index]:
                raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nAnd more")
            return ones(*shape)

        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(usable))
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        monkeypatch.setattr(torch, "ones", make)
        for name in ("_fault", "_is_usable"):  # What is found here must not be remembered.
            monkeypatch.setattr(devices, name, getattr(devices, name).__wrapped__)

    return install


@pytest.mark.parametrize(("usable", "chosen"), [([False], "cpu"), ([False, True], "cuda:1"), ([True], "cuda:0")])
def test_auto_passes_over_a_stand_in_gpu_that_torch_cannot_run_on(stand_in_gpus, caplog, usable, chosen):
    stand_in_gpus(*usable)
    assert str(devices.pick_device("auto")) == chosen
    assert ("cannot run on cuda:0" in caplog.text) == (not usable[0])


def test_asking_for_such_a_stand_in_gpu_is_one_line(stand_in_gpus):
    stand_in_gpus(False)
    with pytest.raises(ModelError, match=r"^.*no kernel image.*--device cpu$"):
        devices.pick_device("cuda")


@pytest.mark.parametrize(("device", "together"), [("mps", False), ("cpu", True)])
def test_two_towers_take_turns_on_a_stand_in_for_mps(monkeypatch, device, together):
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, *args, **options: tensor)
    meeting, met = threading.Barrier(2), []

    def tower(batch):
        with suppress(threading.BrokenBarrierError):
            met.append(meeting.wait(60 if together else 0.3))
        return batch

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: Batched(tower, torch.device(device), 2)(list(np.eye(2))), range(2)))
    assert bool(met) == together


def test_a_recorded_view_runs_on_a_stand_in_for_the_strides_of_cuda():
    """These two steps follow attention, whose result is laid out by token on the CPU, and by batch on CUDA."""
    steps = [
        {"name": "turned", "op": "aten.permute.default", "args": [{"value": INPUT}, [2, 0, 1, 3]], "kwargs": {}},
        {"name": "flat", "op": "aten.view.default", "args": [{"value": "turned"}, [8, 15]], "kwargs": {}},
    ]
    attended = torch.arange(120.0).view(2, 3, 4, 5)
    assert torch.equal(Program(Listing(steps, {}, "flat"), CPU)(attended), attended.permute(2, 0, 1, 3).reshape(8, 15))


def changed(*args):
    raise RuntimeError("expected at most 3 arguments")


def test_a_stand_in_for_a_torch_whose_private_operators_changed(monkeypatch):
    monkeypatch.setattr(kernels, "cpu_has", lambda feature: True)
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", changed, raising=False)
    monkeypatch.setattr(torch.ops.onednn, "qlinear_pointwise", changed, raising=False)
    assert kernels.stand_ins(is_exact=True) == {}
    assert devices.pick_precision("auto", CPU) == "fp32"


def test_a_stand_in_for_a_torch_without_its_private_questions(monkeypatch):
    for feature in ("avx2", "avx512"):
        monkeypatch.delattr(torch.cpu, f"_is_{feature}_supported")
    assert (kernels.stand_ins(is_exact=False), devices.pick_precision("auto", CPU)) == ({}, "fp32")


@pytest.mark.skipif(torch.backends.cpu.get_cpu_capability() != "AVX512", reason="needs AVX-512")
def test_this_torch_has_the_fast_paths():
    assert "aten.linear.default" in kernels.stand_ins(is_exact=True)
    assert int8.works()
