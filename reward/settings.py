"""Settings of the reward and of acceptance."""

from typing import Literal, Self

from pydantic import Field, model_validator

from runtime.schema import Strict


class RewardSettings(Strict):
    name: Literal["life"] = "life"
    health: float = Field(1, ge=0)
    social: float = Field(1, ge=0)
    achievement: float = Field(1, ge=0)

    @model_validator(mode="after")
    def _some_weight(self) -> Self:
        if not self.health + self.social + self.achievement:
            raise ValueError("at least one of health, social and achievement needs a weight.")
        return self


class AcceptSettings(Strict):
    rule: Literal["fork", "random"] = "fork"
    margin: float = Field(0.005, ge=0)
    others: float = Field(0, ge=0, le=1)
    per_persona: int = Field(16, ge=1)
    labels: Literal["judged", "all"] = "judged"
