"""All that an objective, a credit rule or a referee of your own needs. See docs/extending.md."""

from reward.accept import ForkRule
from reward.credit import Alternative, Credit, CreditRule, Selection, TurnCredit
from sim.referees.model import ModelReferee
from sim.referees.rules import Deed, Party, Referee, Utterance, Verdict
from sim.state.rules import Effect
from training.trainer.batch import Batch
from training.trainer.objectives import Objective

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
