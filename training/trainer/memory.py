"""Estimates the memory that training takes on a GPU, without loading any weights."""

import os
from dataclasses import dataclass
from typing import Self

import torch

from runtime.config.settings import RoleSettings
from runtime.distributed import process_group
from runtime.models.adapters import ADAPTER_WEIGHTS, adapter_rank
from runtime.models.architecture import skeleton_of
from runtime.models.loading import load_config
from runtime.models.sizes import ModelSize
from training.settings import TrainSettings
from training.trainer.adapters import with_adapter

_FLOAT32 = 4  # bytes
_FOUR_BIT = 0.52  # bytes a weight, with its scales
_LOGIT_BYTES = 12  # for each logit, with its log-softmax and their gradients
# What a layer keeps of a token for the backward pass. `python -m tests.peak_memory` checks them.
_HIDDEN_BYTES = 30  # for each unit of the hidden size; norms keep float32 in any case
_FEED_FORWARD_VALUES = 3


@dataclass(frozen=True)
class TrainingMemory:
    """In bytes on each rank, for a micro-batch of one sample that fills the context."""

    weights: float  # with the adapter, its gradients and the optimiser's state
    activations: float
    logits: float

    @classmethod
    def of(cls, policy: RoleSettings, train: TrainSettings) -> Self:
        size, tokens = ModelSize.of(policy), policy.context
        weights: float = size.weight_bytes
        if train.qlora:
            weights -= (size.parameters - size.embeddings) * (size.value_bytes - _FOUR_BIT)
        if os.environ.get("ACCELERATE_USE_FSDP") == "true":
            weights /= process_group.current().size
        adapter = adapter_bytes(policy, train)
        weights += adapter + 3 * trained_bytes(adapter, train)  # a gradient, and two moments

        feed_forward = _FEED_FORWARD_VALUES * size.feed_forward * size.value_bytes
        layer = _HIDDEN_BYTES * size.hidden + feed_forward
        if train.gradient_checkpointing:  # it keeps each layer's input, and one layer's all
            for_a_token = size.layers * size.hidden * size.value_bytes + layer
        else:
            for_a_token = min(train.layers or size.layers, size.layers) * layer
        logits = most_labels(policy) * size.vocabulary * _LOGIT_BYTES
        return cls(weights, tokens * for_a_token, logits)

    @property
    def total(self) -> float:
        return self.weights + self.activations + self.logits


def most_labels(policy: RoleSettings) -> int:
    """Returns how many labels to allow for in a sample. It is far more than is usual."""
    return policy.context - 1 if policy.thinking else policy.context // 2


def adapter_bytes(policy: RoleSettings, train: TrainSettings) -> int:
    """Returns the size of the adapter that is trained, in float32."""
    if policy.adapter:
        adapter_rank(policy.adapter)  # refuses a folder that is no adapter
        return (policy.adapter / ADAPTER_WEIGHTS).stat().st_size
    model = skeleton_of(load_config(policy.model))
    unfrozen = train.model_copy(update={"whiten": False})
    with torch.device("meta"):
        parameters, _ = with_adapter(model, None, unfrozen).get_nb_trainable_parameters()
    return _FLOAT32 * int(parameters)


def trained_bytes(adapter: int, train: TrainSettings) -> int:
    return adapter // 2 if train.whiten else adapter  # whitening freezes each A
