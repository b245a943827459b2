"""Training's state between two steps, so that a stopped job needn't start it again."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch.distributed.tensor import DTensor, distribute_tensor

from runtime.distributed import process_group
from runtime.progress import say
from runtime.store.files import atomic

SAVEPOINT_VERSION = 1
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")  # AdamW's


def adapter_weights(model: Any) -> dict[str, torch.Tensor]:
    """Those that are trained, and LoRA's frozen ones."""
    return {n: w for n, w in model.named_parameters() if w.requires_grad or ".lora_" in n}


def gathered(tensors: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """All ranks take part, since under FSDP each holds a slice of every weight."""
    return {
        name: (tensor.full_tensor() if isinstance(tensor, DTensor) else tensor).detach().cpu()
        for name, tensor in tensors.items()
    }


@dataclass(frozen=True)
class TrainerState:
    """It holds whole tensors, so any number of ranks can go on from it."""

    path: Path
    purpose: str  # a digest of all that the training depends on

    def write(self, model: Any, optimizer: Any, losses: list[float]) -> None:
        weights = adapter_weights(model)
        moments = {
            f"{name}/{moment}": value
            for name, weight in weights.items()
            for moment, value in optimizer.state.get(weight, {}).items()
        }
        tensors = gathered(weights | moments)
        if process_group.current().is_leader:
            facts = {"version": str(SAVEPOINT_VERSION), "purpose": self.purpose}
            facts |= {"losses": json.dumps(losses), "checksum": _checksum(tensors)}
            with atomic(self.path) as scratch:
                scratch.write_bytes(save(tensors, facts))

    def read(self) -> tuple[dict[str, torch.Tensor], list[float]]:
        """The tensors and each step's loss. Both are empty if there is nothing to go on from."""
        if not self.path.exists():
            return {}, []
        try:
            with safe_open(self.path, "pt") as file:
                facts, names = file.metadata(), file.keys()
                tensors = {name: file.get_tensor(name) for name in names}
            if (facts["version"], facts["purpose"]) != (str(SAVEPOINT_VERSION), self.purpose):
                return {}, []
            if facts["checksum"] == _checksum(tensors):
                return tensors, json.loads(facts["losses"])
        except (SafetensorError, KeyError, TypeError, ValueError):
            pass
        say(f"Warning: {self.path} is damaged, so this iteration's training starts again.")
        return {}, []


@torch.no_grad()
def restore(tensors: Mapping[str, torch.Tensor], model: Any, optimizer: Any) -> None:
    for name, weight in adapter_weights(model).items():
        weight.copy_(like(weight, tensors[name]))
        if f"{name}/step" in tensors:  # else it has had no gradient yet
            step, *averages = (tensors[f"{name}/{moment}"] for moment in _MOMENTS)
            values = [step.to(weight.device), *(like(weight, average) for average in averages)]
            optimizer.state[weight] = dict(zip(_MOMENTS, values, strict=True))


def like(weight: torch.Tensor, whole: torch.Tensor) -> torch.Tensor:
    whole = whole.to(weight.device, copy=True)
    if isinstance(weight, DTensor):
        return distribute_tensor(whole, weight.device_mesh, weight.placements)
    return whole


def _checksum(tensors: Mapping[str, torch.Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].reshape(-1).view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()
