"""The shipped run configs and worlds."""

from pathlib import Path

CONFIGS = Path(__file__).parent
WORLDS = CONFIGS / "worlds"
