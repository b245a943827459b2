"""The society's prompts, for both clocks."""

from pathlib import Path

from runtime.templates import Templates
from sim import referee
from sim.rules import goal_progress
from sim.state import WEEKDAYS
from sim.town.times import spoken

_SHIPPED = [Path(__file__).parent / "prompts", Path(__file__).parent / "town" / "prompts"]
_CONSTANTS = {
    "TIRED": referee.TIRED,
    "LOW": referee.LOW,
    "CLOSE": referee.CLOSE,
    "COLD": referee.COLD,
    "WEEKDAYS": WEEKDAYS,
    "goal_progress": goal_progress,
    "spoken": spoken,
}


class Prompts(Templates):
    def __init__(self, overrides: Path | None) -> None:
        super().__init__(_SHIPPED, overrides, "world.prompts", _CONSTANTS)
