"""Settings of the `wellbeing` benchmark."""

from pydantic import Field

from runtime.config.schema import Strict
from sim.settings import WorldName


class WellbeingSettings(Strict):
    weeks: int = Field(2, ge=1)
    focal: int | None = Field(None, ge=1)  # everyone, if unset
    world: WorldName | None = None
    dealings: bool = True
