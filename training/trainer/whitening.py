"""Whitens the inputs of each LoRA matrix B, so that a new adapter learns small differences too.

A is multiplied by the inverse square root of its outputs' covariance, and then frozen.

Where a choice is made, a model's state is nearly the same whatever the situation. A gradient
step therefore moves the choice in every situation at once, and hardly tells them apart. LoRA's
A matrices are random, and any other basis of their rows is as good a start. In the one that makes
their outputs uncorrelated and equally strong, a step on B is a natural gradient's in its inputs.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from peft.tuners.lora import LoraLayer, ParamWrapper

from training.trainer.state import gathered, sharded_like

_DAMPING = 1e-3  # of the mean variance, for directions that the samples leave empty


def _pairs(model: Any) -> Iterator[tuple[Any, Any]]:
    """Yields each pair of LoRA matrices, A and B."""
    for layer in model.modules():
        # Fused experts' matrices are multiplied in, and never called, so they stay as they are.
        if isinstance(layer, LoraLayer) and not isinstance(layer, ParamWrapper):
            yield from ((layer.lora_A[name], layer.lora_B[name]) for name in layer.lora_A)


def freeze_inputs(model: Any) -> None:
    """Freezes each A, since a few steps would turn it back to what all situations share."""
    for lora_a, _ in _pairs(model):
        lora_a.requires_grad_(False)


@contextmanager
def whitening(model: Any, across_ranks: Callable[[torch.Tensor], torch.Tensor]) -> Iterator[None]:
    """Whitens by the backward passes that are made within it. B has to be zero still.

    Each place counts by its squared gradient, so a prompt's tokens count for little.
    """
    moments = {
        lora_a: torch.zeros(lora_a.out_features, lora_a.out_features, device=lora_a.weight.device)
        for lora_a, _ in _pairs(model)
    }

    def add(moment: torch.Tensor, read: torch.Tensor, gradient: torch.Tensor) -> None:
        weighted = (read.float() * gradient.float().norm(dim=-1, keepdim=True)).flatten(0, -2)
        moment += weighted.T @ weighted

    def watch(moment: torch.Tensor, _: Any, inputs: Any, output: Any) -> None:
        if output.requires_grad:
            output.register_hook(partial(add, moment, inputs[0].detach()))

    with ExitStack() as hooks:
        for lora_a, lora_b in _pairs(model):
            hooks.enter_context(lora_b.register_forward_hook(partial(watch, moments[lora_a])))
        yield
    model.zero_grad()
    with torch.no_grad():
        for lora_a, moment in moments.items():
            (whole,) = gathered({"": lora_a.weight}).values()
            basis = _inverse_root(across_ranks(moment).cpu())
            lora_a.weight.copy_(
                sharded_like(lora_a.weight, (basis @ whole.double()).to(whole.dtype))
            )


def _inverse_root(moment: torch.Tensor) -> torch.Tensor:
    """Returns the inverse square root, scaled to keep the total variance and so the step size."""
    if not 0 < moment.trace() < torch.inf:  # no gradient came here
        return torch.eye(len(moment)).double()
    variances, directions = torch.linalg.eigh(moment.double())
    scales = (variances / variances.mean() + _DAMPING).rsqrt()
    root: torch.Tensor = directions * scales @ directions.T
    return root
