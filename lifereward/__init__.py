"""The front door: the command line, and the same as functions. See docs/python.md."""

from importlib.util import find_spec
from pathlib import Path

__all__ = ["BadInput", "Stop", "evaluate", "iterate", "score", "simulate"]


def _refuse_shadows() -> None:
    """Our packages have common names, and a user's `reward.py` would be imported in their place."""
    home = Path(__file__).resolve().parents[1]
    for package in ("configs", "eval", "reward", "runtime", "sim", "training"):
        spec = find_spec(package)
        if spec and spec.origin and Path(spec.origin).resolve().parent != home / package:
            raise ImportError(
                f"{spec.origin} hides lifereward's own package '{package}'. Rename it, or run "
                "from another folder."
            )


_refuse_shadows()

from lifereward.api import evaluate, iterate, score, simulate  # noqa: E402
from runtime.errors import BadInput, Stop  # noqa: E402
