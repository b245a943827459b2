"""All that an objective, a credit rule or a referee of your own needs. See docs/extending.md."""

from typing import TYPE_CHECKING

from reward.accept import ForkRule
from reward.credit import Alternative, Credit, CreditRule, Selection, TurnCredit
from sim.referees.model import ModelReferee
from sim.referees.rules import Deed, Party, Referee, Utterance, Verdict
from sim.state.rules import Effect
from training.trainer.objectives import Objective

if TYPE_CHECKING:
    from training.trainer.batch import Batch

__all__ = [
    "Alternative",
    "Batch",
    "Credit",
    "CreditRule",
    "Deed",
    "Effect",
    "ForkRule",
    "ModelReferee",
    "Objective",
    "Party",
    "Referee",
    "Selection",
    "TurnCredit",
    "Utterance",
    "Verdict",
]


def __getattr__(name: str) -> object:
    """Imports `Batch` only for those who ask, since it needs torch and a referee doesn't."""
    if name != "Batch":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from training.trainer.batch import Batch

    return Batch
