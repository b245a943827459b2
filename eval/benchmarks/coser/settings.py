"""Settings of the `coser` benchmark."""

from typing import Literal

from pydantic import Field

from runtime.config.schema import Strict


class CoserSettings(Strict):
    director: Literal["model", "scripted"] = "model"
    messages: int = Field(20, ge=2)
    motivations: bool = True
    flaws: int = Field(10, ge=1)
