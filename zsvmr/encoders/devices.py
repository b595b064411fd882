"""Choose where the towers run, and in which arithmetic."""

import re
import threading
import warnings
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TYPE_CHECKING

from zsvmr.errors import ModelError
from zsvmr.notices import notify

if TYPE_CHECKING:
    import torch

PRECISIONS = ("auto", "fp32", "bf16", "fp16", "int8")
DTYPES = {"fp32": "float32", "bf16": "bfloat16", "fp16": "float16", "int8": "float32"}
"""The torch type that activations have at each precision."""

_mps_lock = threading.RLock()


def check_choices(device: str, precision: str) -> None:
    """Refuse a misspelt choice at once, before any slow import."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise ModelError(f"unknown device {device!r}: use auto, cpu, cuda, cuda:N or mps")
    if precision not in PRECISIONS:
        raise ModelError(f"unknown precision {precision!r}: use {', '.join(PRECISIONS)}")


def pick_device(name: str) -> "torch.device":
    """For `auto`, the first GPU on which this torch can run, or else the CPU."""
    import torch

    present = [f"cuda:{number}" for number in range(torch.cuda.device_count() if torch.cuda.is_available() else 0)]
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    chosen = "cuda:0" if name == "cuda" else name
    if name == "auto":
        chosen = next(each for each in present if _is_usable(each))
    if chosen not in present:
        raise ModelError(f"device {name!r} is not available: this machine has {', '.join(present)}")
    if fault := _fault(chosen):
        raise ModelError(f"{fault}; install a build of torch for this GPU, or use --device cpu")
    return torch.device(chosen)


def taking_turns(device: "torch.device") -> AbstractContextManager[object]:
    """Hold this around all work on a device. On MPS, two threads at once kill the process (pytorch issue 197805)."""
    return _mps_lock if device.type == "mps" else nullcontext()


def cpu_has(feature: str) -> bool:
    """Whether oneDNN is there, and the processor has avx2, avx512, avx512_bf16 or amx_tile.

    The oldest torch that we support has no public way to ask. If its private one goes, plain fp32 is used.
    """
    import torch

    return torch.backends.mkldnn.is_available() and bool(getattr(torch.cpu, f"_is_{feature}_supported", bool)())


@cache
def _is_usable(name: str) -> bool:
    if fault := _fault(name):
        notify("model", f"{fault}, so it is not used")
    return not fault


@cache
def _fault(name: str) -> str | None:
    """Try one operation. torch lists GPUs for which its build has no kernels, such as a GTX 1080 or a V100."""
    import torch

    if name == "cpu":
        return None
    try:
        with taking_turns(torch.device(name)), warnings.catch_warnings(action="ignore"):
            square = torch.ones(2, 2, device=name)
            (square @ square).cpu()
    except RuntimeError as error:
        reason, _, _ = str(error).strip().partition("\n")
        return f"torch {torch.__version__} cannot run on {name} ({reason})"
    return None


def pick_precision(name: str, device: "torch.device") -> str:
    """For `auto`, the fastest arithmetic that the hardware really has. Emulated bf16 is slower than fp32."""
    from zsvmr.encoders import int8

    has_int8 = device.type == "cpu" and cpu_has("avx2") and int8.works()
    if name == "int8" and not has_int8:
        raise ModelError("precision int8 needs --device cpu on an x86 processor with AVX2, and oneDNN in torch")
    if name != "auto":
        return name
    if device.type != "cpu":
        return "fp16"
    if has_int8:
        return "bf16" if cpu_has("amx_tile") else "int8"
    return "fp32"
