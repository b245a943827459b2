"""The front door: the command line."""

from importlib.util import find_spec
from pathlib import Path

__all__: list[str] = []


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
