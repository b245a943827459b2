"""Objectives: which examples count, and their loss."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from runtime.config.plugins import UserClass, is_plugin
from training.trainer.samples import Example, StoredAlternative

if TYPE_CHECKING:  # so that a plug-in can be checked without waiting for torch
    from torch import Tensor

_UNLIKELY = math.log(100)  # nats, so a probability of 1%


class BatchTurn(NamedTuple):
    """One turn that has credit."""

    tokens: slice  # its rows in the batch's tensors
    alternatives: Sequence[StoredAlternative]


@dataclass(frozen=True)
class Batch:
    """A micro-batch after the forward pass. Each tensor has a row for each labelled token."""

    logits: "Tensor"  # under `train.loss=options`, those that the grammar forbade are -inf
    targets: "Tensor"
    weights: "Tensor"  # the credit of the token's trajectory, times that of its turn
    sampler_logprobs: "Tensor"  # NaN where they weren't recorded
    turns: Sequence[BatchTurn]

    @property
    def logprobs(self) -> "Tensor":
        """The log-probability of each target under the model in training."""
        return self.logits.log_softmax(-1).gather(-1, self.targets[:, None])[:, 0]


class Objective(ABC):
    """What the trainer minimises. `train.objective` names the subclass."""

    def select(self, examples: Sequence[Example]) -> Sequence[Example]:
        """Returns the examples to train on."""
        return examples

    @abstractmethod
    def loss(self, batch: Batch) -> "Tensor":
        """Returns a sum over tokens, which the trainer divides by the step's labelled tokens."""


class Sft(Objective):
    """Weighted cross-entropy. With negative weights, it is REINFORCE with those as advantages."""

    def loss(self, batch: Batch) -> "Tensor":
        nats = -batch.logprobs
        # A token that is trained against is pushed no lower than 1%, which bounds the loss.
        nats = nats.where(batch.weights > 0, nats.clamp(max=_UNLIKELY))
        return (batch.weights * nats).sum()


class _UserObjective(Objective):
    """Runs a user's objective, and names it in whatever goes wrong."""

    def __init__(self, code: UserClass) -> None:
        self._code = code
        with code.blamed("while it was made"):
            self._objective: Objective = code.found()

    def select(self, examples: Sequence[Example]) -> Sequence[Example]:
        with self._code.blamed("while it selected examples"):
            selected = list(self._objective.select(examples))
        if not selected:
            raise self._code.fault("it selected no example to train on.")
        return selected

    def loss(self, batch: Batch) -> "Tensor":
        with self._code.blamed("in its loss"):
            loss = self._objective.loss(batch)
        if not getattr(loss, "requires_grad", False) or loss.ndim:
            raise self._code.fault("its loss must be a scalar tensor that depends on the logits.")
        if not loss.isfinite() and batch.logprobs.isfinite().all():
            raise self._code.fault(
                f"its loss is {loss.item()}. Mind that a forbidden token's logit is -inf, and that "
                "a sampler's log-probability may be NaN."
            )
        return loss


_SHIPPED = {"sft": Sft}


def load_objective(name: str) -> Objective:
    """Returns the objective that `train.objective` names."""
    return _UserObjective(load_objective_plugin(name)) if is_plugin(name) else _SHIPPED[name]()


def load_objective_plugin(name: str) -> UserClass:
    return UserClass(name, "train.objective", Objective)
