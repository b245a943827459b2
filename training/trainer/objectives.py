"""What an objective is, and the one that the settings name. The shipped ones are in `losses`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from runtime.config.plugins import UserClass, is_plugin
from training.settings import TrainSettings
from training.trainer.samples import Example

if TYPE_CHECKING:  # so that a plug-in can be checked without waiting for torch
    from torch import Tensor

    from training.trainer.batch import Batch


class Objective(ABC):
    """What the trainer minimises. `train.objective` names the subclass."""

    needs_base = False  # if so, each batch also goes through the model without its adapter

    def select(self, examples: Sequence[Example]) -> Sequence[Example]:
        """Returns the examples to train on."""
        return examples

    @abstractmethod
    def loss(self, batch: "Batch") -> "Tensor":
        """Returns a sum over tokens, which the trainer divides by the step's labelled tokens."""


class _UserObjective(Objective):
    """Runs a user's objective, and names it in whatever goes wrong."""

    def __init__(self, code: UserClass) -> None:
        self._code = code
        with code.blamed("while it was made"):
            self._objective: Objective = code.found()
        self.needs_base = self._objective.needs_base

    def select(self, examples: Sequence[Example]) -> Sequence[Example]:
        with self._code.blamed("while it selected examples"):
            selected = list(self._objective.select(examples))
        if not selected:
            raise self._code.fault("it selected no example to train on.")
        return selected

    def loss(self, batch: "Batch") -> "Tensor":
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


def load_objective(settings: TrainSettings) -> Objective:
    """Returns the objective that `train.objective` names."""
    from training.trainer.losses import SHIPPED

    if is_plugin(settings.objective):
        return _UserObjective(load_objective_plugin(settings.objective))
    return SHIPPED[settings.objective](settings)


def load_objective_plugin(name: str) -> UserClass:
    return UserClass(name, "train.objective", Objective)
