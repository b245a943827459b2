"""Settings of the `customer-service` benchmark."""

from typing import Literal

from pydantic import Field

from runtime.config.schema import Strict


class CustomerServiceSettings(Strict):
    customer: Literal["scripted", "model"] = "scripted"
    trials: int = Field(2, ge=1, le=16)
    steps: int = Field(50, ge=1)
