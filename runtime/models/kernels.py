"""Faster matrix products on AMD processors, through oneDNN.

torch gives many of them to MKL, which is slow there. On Intel's, MKL is at least as fast.
"""

import functools
from typing import Any

import torch

_FEWEST_QUERIES = 16  # with fewer, building a kernel for each new shape costs more than it saves


@functools.cache
def _on_amd() -> bool:
    has_onednn = hasattr(torch.ops.mkldnn, "_linear_pointwise")
    return has_onednn and bool(torch.cpu.get_capabilities().get("sse4a"))


@functools.cache
def _has_avx512() -> bool:
    """Without it, oneDNN's products are no faster than those in torch's fused attention."""
    return bool(torch.cpu.get_capabilities().get("avx512_f"))


def _linear(
    input: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(input, weight, bias, "none", [], "")
    return output


class _OneDnnLinear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return _linear(input, self.weight, self.bias)


def attends_faster(query: torch.Tensor) -> bool:
    """Returns whether `attend` beats torch's own attention for these queries."""
    return query.is_cpu and query.shape[2] >= _FEWEST_QUERIES and _on_amd() and _has_avx512()


def attend(
    query: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, scale: float | None
) -> torch.Tensor:
    """Returns causal attention for the last positions of one sequence.

    Scores are in float32, as they are in torch's own attention.
    """
    _, _, positions, head_dim = query.shape
    kv_heads = keys.shape[1]
    grouped = query.float().reshape(kv_heads, -1, head_dim) * (scale or head_dim**-0.5)
    causal_mask = torch.full((positions, positions), -torch.inf).triu(1)
    outputs = []
    for queries, key, value in zip(grouped, keys[0], values[0], strict=True):
        scores = _linear(queries, key.float())
        scores.view(-1, positions, len(key))[:, :, -positions:] += causal_mask
        weights = scores.softmax(-1).to(value.dtype)
        if weights.dtype == torch.float32:
            outputs.append(_linear(weights, value.T))
        else:
            outputs.append(weights @ value)
    return torch.stack(outputs).view(query.shape)


def prefer_onednn(model: Any) -> None:
    """Switches a model's float32 linear layers on the CPU to oneDNN, for inference only.

    In bfloat16, torch takes oneDNN by itself.
    """
    if not _on_amd():
        return
    for module in model.modules():
        plain = type(module) is torch.nn.Linear
        if plain and module.weight.is_cpu and module.weight.dtype == torch.float32:
            module.__class__ = _OneDnnLinear
