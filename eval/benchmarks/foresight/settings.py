"""Settings of the `foresight` benchmark."""

from runtime.schema import Strict


class ForesightSettings(Strict):
    pass
