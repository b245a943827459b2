"""Settings of evaluation."""

from typing import Annotated

from pydantic import Field, field_validator, model_validator

from reward.settings import RewardSettings
from runtime.config.resuming import FREE, MAY_RISE
from runtime.config.schema import Strict


class YardstickSettings(RewardSettings):
    """A reward for held-out lives. It has the keys of `reward`, or is given by its name alone."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: object) -> object:
        return {"name": given} if isinstance(given, str) else given

    @field_validator("name")
    @classmethod
    def _can_compare(cls, name: str) -> str:
        if name == "agentopia":
            raise ValueError("agentopia is zero in every world, so it can't compare checkpoints.")
        return name


class EvalSettings(Strict):
    validation_worlds: Annotated[int, MAY_RISE] = Field(3, ge=2)  # an interval needs two
    test_worlds: Annotated[int, MAY_RISE] = Field(3, ge=0)
    weeks: int = Field(1, ge=1)
    every: Annotated[int, FREE] = Field(1, ge=1)
    # Stored lives are scored again by these, with no model.
    rewards: Annotated[tuple[YardstickSettings, ...], FREE] = ()
    select_by: Annotated[YardstickSettings | None, FREE] = None

    @field_validator("test_worlds")
    @classmethod
    def _none_or_enough(cls, count: int) -> int:
        if count == 1:
            raise ValueError("an interval needs 2 or more. With 0, the test is left out.")
        return count

    @property
    def worlds(self) -> dict[str, int]:
        """The number of held-out worlds, by split."""
        return {"validation": self.validation_worlds, "test": self.test_worlds}

    def checkpoints(self, iterations: int) -> list[int]:
        """Returns the trained checkpoints that are validated."""
        return [*range(self.every, iterations, self.every), iterations]
