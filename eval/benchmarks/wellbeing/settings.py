"""Settings of the `wellbeing` benchmark."""

from runtime.schema import Strict


class WellbeingSettings(Strict):
    pass
