"""Settings of the `coser` benchmark."""

from runtime.schema import Strict


class CoserSettings(Strict):
    pass
