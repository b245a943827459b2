"""Settings of the `foresight` benchmark."""

from runtime.config.schema import Strict
from runtime.config.settings import FullPath


class ForesightSettings(Strict):
    run: FullPath | None = None  # scripted residents are recorded afresh, if unset
