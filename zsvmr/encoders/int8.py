"""Linear layers in 8 bits on oneDNN, with no calibration data.

Weights have one scale an output channel. Activations get one scale a token, as they arrive, which keeps a
vision transformer's few huge tokens from flattening the rest and makes a frame's vector independent of its batch.
"""

import torch

WEIGHT_LIMIT = 90
"""Below 127 because, without VNNI, pairs of products are added in 16 bits and would saturate."""
ZERO = 128


def quantise(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The weight in 8 bits, and each row's scale."""
    scales = weight.abs().amax(dim=1).clamp(min=1e-12) / WEIGHT_LIMIT
    return (weight / scales[:, None]).round().to(torch.int8), scales


def pack(weight: torch.Tensor) -> torch.Tensor:
    """Lay a quantised weight out for this processor."""
    packed: torch.Tensor = torch.ops.onednn.qlinear_prepack(weight, [256, weight.shape[1]])
    return packed


def linear(
    tokens: torch.Tensor, packed: torch.Tensor, scales: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    steps = torch.maximum(tokens.amax(-1, keepdim=True), -tokens.amin(-1, keepdim=True)).clamp_(min=1e-12).div_(127)
    # Converting truncates, so the extra half rounds. By way of int16 it is vectorised; straight to uint8 it is not.
    levels = (tokens * steps.reciprocal()).add_(ZERO + 0.5).to(torch.int16).to(torch.uint8)
    offsets = torch.zeros(1, dtype=torch.long)
    sums: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
        levels.contiguous(), 1.0, ZERO, packed, scales, offsets, None, 1.0, 0, torch.float32, "none", [], ""
    )
    return sums.mul_(steps) if bias is None else torch.addcmul(bias, sums, steps, out=sums)


def works() -> bool:
    """Whether this torch still has the two operators, which it does not document, and they give the right sum."""
    try:
        levels, scales = quantise(torch.ones(2, 4))
        return torch.allclose(linear(torch.ones(1, 4), pack(levels), scales), torch.tensor(4.0), rtol=0.01)
    except (AttributeError, RuntimeError):
        return False
