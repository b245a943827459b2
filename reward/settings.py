"""Settings of the reward and of acceptance."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from runtime.config.plugins import shipped_or_plugin
from runtime.config.resuming import Added
from runtime.config.schema import Strict

# Only the weights' ratios count. Far beyond these, their sum overflows or loses its digits.
_LEAST_WEIGHT, _MOST_WEIGHT = 1e-9, 10**9
_RULES = ("counterfactual", "fork", "advantage", "random")


class RewardSettings(Strict):
    name: Annotated[str, shipped_or_plugin(("life", "agentopia"), "function")] = "life"
    health: float = Field(1, ge=0, le=_MOST_WEIGHT)
    social: float = Field(1, ge=0, le=_MOST_WEIGHT)
    achievement: float = Field(1, ge=0, le=_MOST_WEIGHT)

    @model_validator(mode="after")
    def _some_weight(self) -> Self:
        if self.health + self.social + self.achievement < _LEAST_WEIGHT:
            raise ValueError("at least one of health, social and achievement needs a weight.")
        return self


class AcceptSettings(Strict):
    rule: Annotated[str, shipped_or_plugin(_RULES, "Class")] = "counterfactual"
    control_of: Annotated[Literal["counterfactual", "fork"], Added("fork")] = "counterfactual"
    replays: Annotated[int, Added(128)] = Field(128, ge=1)
    siblings: Annotated[int, Added(2)] = Field(2, ge=1)
    margin: float = Field(0.005, ge=0)
    contrast: float = Field(0, ge=0, le=1)
    others: float = Field(0, ge=0, le=1)
    per_persona: int = Field(16, ge=1)
    labels: Literal["judged", "all"] = "judged"

    @property
    def method(self) -> str:
        """The rule or, for the control, the rule that it is the control of."""
        return self.control_of if self.rule == "random" else self.rule

    @property
    def sibling_budget(self) -> dict[str, int]:
        return {"replays": self.replays, "siblings": self.siblings}

    @property
    def forks(self) -> bool:
        """Whether the rule reads a forked rollout."""
        return self.method not in ("counterfactual", "advantage")
