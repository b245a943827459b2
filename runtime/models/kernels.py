"""Faster products on x86 processors. torch gives many to MKL, which is slow on AMD cores."""

import functools
from typing import Any

import torch

_FEWEST_QUERIES = 16  # fewer don't repay the making of a kernel for each new shape


def _has_onednn() -> bool:
    on_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return on_x86 and hasattr(torch.ops.mkldnn, "_linear_pointwise")


@functools.cache
def _on_amd() -> bool:
    return _has_onednn() and bool(torch.cpu.get_capabilities().get("sse4a"))


def _linear(
    input: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(input, weight, bias, "none", [], "")
    return output


class _OneDnnLinear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return _linear(input, self.weight, self.bias)


def attends_faster(query: torch.Tensor) -> bool:
    """Whether `attend` beats torch's own attention for these queries."""
    return query.is_cpu and query.shape[2] >= _FEWEST_QUERIES and _on_amd()


def attend(
    query: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, scale: float | None
) -> torch.Tensor:
    """Causal attention of one sequence's last places. Scores are in float32, as in torch's."""
    _, _, places, channels = query.shape
    grouped = query.float().reshape(keys.shape[1], -1, channels) * (scale or channels**-0.5)
    future = torch.full((places, places), -torch.inf).triu(1)
    outputs = []
    for asks, key, value in zip(grouped, keys[0], values[0], strict=True):
        scores = _linear(asks, key.float())
        scores.view(-1, places, len(key))[:, :, -places:] += future
        weights = scores.softmax(-1).to(value.dtype)
        outputs.append(
            _linear(weights, value.T) if weights.dtype == torch.float32 else weights @ value
        )
    return torch.stack(outputs).view(query.shape)


def prefer_onednn(model: Any) -> None:
    """For inference only. In bfloat16, torch takes oneDNN by itself."""
    for module in model.modules() if _has_onednn() else ():
        plain = type(module) is torch.nn.Linear
        if plain and module.weight.is_cpu and module.weight.dtype == torch.float32:
            module.__class__ = _OneDnnLinear
