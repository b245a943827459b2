"""Settings of the town clock. Lengths of time are in game minutes."""

from typing import Literal, Self

from pydantic import Field, model_validator

from runtime.config.schema import Strict
from sim.town.times import HOUR

Level = Literal["items", "blocks", "actions"]
_LEVELS = ("none", "items", "blocks", "actions")


class TownSettings(Strict):
    step: int = Field(10, ge=1, le=HOUR)
    block: int = Field(60, ge=1)
    action: int = Field(10, ge=1)
    words: Literal["none", "items", "blocks", "actions"] = "none"
    turns: int = Field(4, ge=1)  # utterances in a step
    cooldown: int = Field(120, ge=0)  # of a pair
    pause: int = Field(0, ge=0)  # of a resident, between conversations
    sight: int = Field(6, ge=0)  # cells, in the open
    attention: int = Field(3, ge=1)  # new things that are noticed in a step

    def worded(self, level: Level) -> bool:
        """Whether residents put this level of their plans into words of their own."""
        return _LEVELS.index(self.words) >= _LEVELS.index(level)

    @model_validator(mode="after")
    def _nested(self) -> Self:
        if HOUR % self.step:
            raise ValueError(f"step must divide an hour, and {self.step} doesn't.")
        if not self.step <= self.action <= self.block:
            raise ValueError("action must be at least step, and block at least action.")
        return self
