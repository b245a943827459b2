"""Settings of evaluation."""

from pydantic import Field

from runtime.schema import Strict


class EvalSettings(Strict):
    validation_worlds: int = Field(3, ge=2)  # an interval needs two
    test_worlds: int = Field(3, ge=2)
    weeks: int = Field(1, ge=1)
