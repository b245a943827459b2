"""The trainer's saved state: the adapter's weights and AdamW's moments, as whole tensors."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch.distributed.tensor import DTensor, distribute_tensor

from runtime.distributed import process_group
from runtime.models.architecture import with_own_names
from runtime.progress import say
from runtime.store.files import atomic

STATE_VERSION = 1

Tensors = Mapping[str, torch.Tensor]


class Saved(NamedTuple):
    tensors: Tensors
    losses: list[float]  # of each step so far


@dataclass(frozen=True)
class TrainerState:
    """One file of state. It holds whole tensors, so any number of ranks can go on from it."""

    path: Path
    purpose: str  # a digest of what the state belongs to; a file with another is ignored

    def write(self, tensors: Tensors, losses: Sequence[float] = ()) -> None:
        """All ranks call it, and the leader writes."""
        whole = gathered(tensors)
        if process_group.current().is_leader:
            metadata = {
                "version": str(STATE_VERSION),
                "purpose": self.purpose,
                "losses": json.dumps(losses),
                "checksum": _checksum(whole),
            }
            with atomic(self.path) as scratch:
                scratch.write_bytes(save(whole, metadata))

    def read(self) -> Saved:
        """Returns what was saved, which is empty if there is nothing to go on from."""
        if not self.path.exists():
            return Saved({}, [])
        try:
            with safe_open(self.path, "pt") as file:
                metadata, names = file.metadata(), file.keys()
                tensors = {name: file.get_tensor(name) for name in names}
            if (metadata["version"], metadata["purpose"]) != (str(STATE_VERSION), self.purpose):
                return Saved({}, [])
            if metadata["checksum"] == _checksum(tensors):
                return Saved(tensors, json.loads(metadata["losses"]))
        except (SafetensorError, KeyError, TypeError, ValueError):
            pass
        say(f"Warning: {self.path} is damaged, so this iteration's training starts without it.")
        return Saved({}, [])


def adapter_weights(model: Any) -> dict[str, torch.Tensor]:
    """Returns the weights that are trained, and LoRA's frozen ones."""
    return {
        name: weight
        for name, weight in model.named_parameters()
        if weight.requires_grad or ".lora_" in name
    }


def moments(model: Any, optimizer: Any) -> dict[str, torch.Tensor]:
    """Returns the optimiser's state, as `WEIGHT/MOMENT`."""
    return {
        f"{name}/{moment}": value
        for name, weight in adapter_weights(model).items()
        for moment, value in optimizer.state.get(weight, {}).items()
    }


@torch.no_grad()
def restore_weights(tensors: Tensors, model: Any) -> None:
    tensors = with_own_names(model.config, tensors)
    for name, weight in adapter_weights(model).items():
        weight.copy_(sharded_like(weight, tensors[name]))


def restore_moments(tensors: Tensors, model: Any, optimizer: Any) -> None:
    tensors = with_own_names(model.config, tensors)
    for name, weight in adapter_weights(model).items():
        if weight.requires_grad and f"{name}/step" in tensors:  # else it has had no gradient yet
            optimizer.state[weight] = {
                "step": tensors[f"{name}/step"].to(weight.device, copy=True),
                "exp_avg": sharded_like(weight, tensors[f"{name}/exp_avg"]),
                "exp_avg_sq": sharded_like(weight, tensors[f"{name}/exp_avg_sq"]),
            }


def gathered(tensors: Tensors) -> dict[str, torch.Tensor]:
    """Returns whole tensors on the CPU. All ranks call it, since under FSDP each has a slice."""
    return {
        name: (tensor.full_tensor() if isinstance(tensor, DTensor) else tensor).detach().cpu()
        for name, tensor in tensors.items()
    }


def sharded_like(weight: torch.Tensor, whole: torch.Tensor) -> torch.Tensor:
    """Returns a copy of a whole tensor on `weight`'s device, and under FSDP sliced as it is."""
    whole = whole.to(weight.device, copy=True)
    if isinstance(weight, DTensor):
        return distribute_tensor(whole, weight.device_mesh, weight.placements)
    return whole


def _checksum(tensors: Tensors) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
