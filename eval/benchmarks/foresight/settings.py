"""Settings of the `foresight` benchmark."""

from runtime.schema import Strict
from runtime.settings import FullPath


class ForesightSettings(Strict):
    run: FullPath | None = None  # scripted residents are recorded afresh, if unset
