"""Settings of the reward and of acceptance."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from runtime.config.plugins import full_path_if_file
from runtime.config.schema import Strict

SHIPPED = ("life", "agentopia")


def _shipped_or_plugin(name: str) -> str:
    if name in SHIPPED:
        return name
    source, _, function = name.rpartition(":")
    if function.isidentifier() and source.endswith(".py"):
        return full_path_if_file(name)
    if all(part.isidentifier() for part in (*source.split("."), function)):
        return name
    raise ValueError(
        f"{name!r} is none of life, agentopia, path/to/file.py:function and "
        "package.module:function."
    )


class RewardSettings(Strict):
    name: Annotated[str, AfterValidator(_shipped_or_plugin)] = "life"
    health: float = Field(1, ge=0)
    social: float = Field(1, ge=0)
    achievement: float = Field(1, ge=0)

    @model_validator(mode="after")
    def _some_weight(self) -> Self:
        if not self.health + self.social + self.achievement:
            raise ValueError("at least one of health, social and achievement needs a weight.")
        return self


class AcceptSettings(Strict):
    rule: Literal["fork", "advantage", "random"] = "fork"
    margin: float = Field(0.005, ge=0)
    contrast: float = Field(0, ge=0, le=1)
    others: float = Field(0, ge=0, le=1)
    per_persona: int = Field(16, ge=1)
    labels: Literal["judged", "all"] = "judged"

    @property
    def forks(self) -> bool:
        """Whether the rule reads a forked rollout."""
        return self.rule != "advantage"
