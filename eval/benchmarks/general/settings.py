"""Settings of the `general` benchmark."""

from runtime.schema import Strict


class GeneralSettings(Strict):
    pass
