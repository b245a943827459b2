"""Evening out what a new adapter reads, so that it learns from small differences too.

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

from training.trainer.state import gathered, like

_DAMPING = 1e-3  # of the mean variance, for directions that the samples leave empty


def _pairs(model: Any) -> Iterator[tuple[Any, Any]]:
    for layer in model.modules():
        # Fused experts' matrices are multiplied in, and never called, so they stay as they are.
        if isinstance(layer, LoraLayer) and not isinstance(layer, ParamWrapper):
            yield from ((layer.lora_A[name], layer.lora_B[name]) for name in layer.lora_A)


def freeze_inputs(model: Any) -> None:
    """A few steps on A would turn it back to what all situations share."""
    for reader, _ in _pairs(model):
        reader.requires_grad_(False)


@contextmanager
def whitening(model: Any, across_ranks: Callable[[torch.Tensor], torch.Tensor]) -> Iterator[None]:
    """Whitens by the backward passes that are made within it. B has to be zero still.

    Each place counts by its squared gradient, so a prompt's tokens count for little.
    """
    moments = {
        reader: torch.zeros(reader.out_features, reader.out_features, device=reader.weight.device)
        for reader, _ in _pairs(model)
    }

    def add(moment: torch.Tensor, read: torch.Tensor, gradient: torch.Tensor) -> None:
        weighted = (read.float() * gradient.float().norm(dim=-1, keepdim=True)).flatten(0, -2)
        moment += weighted.T @ weighted

    def watch(moment: torch.Tensor, _: Any, inputs: Any, output: Any) -> None:
        if output.requires_grad:
            output.register_hook(partial(add, moment, inputs[0].detach()))

    with ExitStack() as hooks:
        for reader, writer in _pairs(model):
            hooks.enter_context(writer.register_forward_hook(partial(watch, moments[reader])))
        yield
    model.zero_grad()
    with torch.no_grad():
        for reader, moment in moments.items():
            (whole,) = gathered({"": reader.weight}).values()
            basis = _inverse_root(across_ranks(moment).cpu())
            reader.weight.copy_(like(reader.weight, (basis @ whole.double()).to(whole.dtype)))


def _inverse_root(moment: torch.Tensor) -> torch.Tensor:
    """Scaled to keep the total variance, so that a learning rate means much what it did."""
    if not 0 < moment.trace() < torch.inf:  # no gradient came here
        return torch.eye(len(moment)).double()
    variances, directions = torch.linalg.eigh(moment.double())
    scales = (variances / variances.mean() + _DAMPING).rsqrt()
    root: torch.Tensor = directions * scales @ directions.T
    return root
