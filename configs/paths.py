"""Where the shipped run configs, studies and worlds lie."""

from pathlib import Path

CONFIGS = Path(__file__).parent
STUDIES = CONFIGS / "studies"
WORLDS = CONFIGS / "worlds"
EARLIER_CONFIGS = CONFIGS / "earlier"
