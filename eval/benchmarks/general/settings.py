"""Settings of the `general` benchmark."""

from runtime.config.schema import Strict
from runtime.config.settings import FullPath


class GeneralSettings(Strict):
    file: FullPath | None = None  # in place of the shipped texts, instructions and questions
