"""Settings of the `scenes` benchmark."""

from pydantic import Field

from runtime.config.schema import Strict


class ScenesSettings(Strict):
    kinds: tuple[str, ...] = Field(("comforting", "refusing"), min_length=1)
    each: int = Field(25, ge=1, le=10_000)  # cases for each role of each kind
