"""The front door: the command line, and the same as functions. See docs/python.md."""

from lifereward.shadowing import import_shadowed_packages

import_shadowed_packages()

from lifereward.api import evaluate, iterate, score, simulate  # noqa: E402
from runtime.errors import BadInput, Stop  # noqa: E402

__version__ = "0.2.0"
__all__ = ["BadInput", "Stop", "evaluate", "iterate", "score", "simulate"]
