"""Settings of the `negotiation` benchmark."""

from typing import Literal

from pydantic import Field

from runtime.config.schema import Strict


class NegotiationSettings(Strict):
    opponent: Literal["mix", "conceder", "hardliner", "mirror", "proud", "bluffer", "model"] = "mix"
    variations: int = Field(20, ge=1, le=1000)
    messages: bool = True
