"""Run a tower faster on a CPU than torch does by default. Its MKL leaves AVX-512 unused on AMD processors."""

from collections.abc import Callable
from typing import Any

import torch

from zsvmr.encoders.devices import cpu_has


def stand_ins(*, is_exact: bool) -> dict[str, Callable[..., Any]]:
    """The replacements, by operator, that pay on this processor. None rounds to 16 bits if the tower `is_exact`."""
    if not cpu_has("avx512"):
        return {}
    chosen: dict[str, Callable[..., Any]] = {"aten.linear.default": linear} if _linear_works() else {}
    if not is_exact and cpu_has("avx512_bf16") and not cpu_has("amx_tile"):
        chosen["aten.scaled_dot_product_attention.default"] = attention
    return chosen


def keep_memory_between_layers() -> None:
    """glibc gives each layer's output back to the system and faults it in again, which takes a tenth of the time.

    It stops doing so for blocks up to the largest that it has seen freed, so free one. Elsewhere this does nothing.
    """
    torch.empty(31 << 20, dtype=torch.uint8)


def linear(tokens: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> Any:
    if tokens.dtype != torch.float32:
        return torch.nn.functional.linear(tokens, weight, bias)
    return torch.ops.mkldnn._linear_pointwise(tokens, weight, bias, "none", [], "")


def _linear_works() -> bool:
    """The operator is private, so any release of torch may drop or change it."""
    tokens, weight, bias = torch.arange(6.0).view(1, 2, 3), torch.arange(12.0).view(4, 3), torch.arange(4.0)
    try:
        return torch.equal(linear(tokens, weight, bias), torch.nn.functional.linear(tokens, weight, bias))
    except (AttributeError, RuntimeError):
        return False


def attention(queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, *masks: Any, **options: Any) -> Any:
    """The two products in bf16."""
    if masks or options:
        return torch.nn.functional.scaled_dot_product_attention(queries, keys, values, *masks, **options)
    q, k, v = (each.to(torch.bfloat16, memory_format=torch.contiguous_format) for each in (queries, keys, values))
    return (((q * q.shape[-1] ** -0.5) @ k.mT).softmax(-1) @ v).to(queries.dtype)
