"""Settings of evaluation."""

from typing import Annotated

from pydantic import Field, field_validator

from runtime.config.resuming import FREE
from runtime.config.schema import Strict


class EvalSettings(Strict):
    validation_worlds: int = Field(3, ge=2)  # an interval needs two
    test_worlds: int = Field(3, ge=0)
    weeks: int = Field(1, ge=1)
    every: Annotated[int, FREE] = Field(1, ge=1)

    @field_validator("test_worlds")
    @classmethod
    def _none_or_enough(cls, count: int) -> int:
        if count == 1:
            raise ValueError("an interval needs 2 or more. With 0, the test is left out.")
        return count

    def checkpoints(self, iterations: int) -> list[int]:
        """Returns the trained checkpoints that are validated."""
        return [*range(self.every, iterations, self.every), iterations]
