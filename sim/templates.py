"""The society's prompts, for both clocks."""

from pathlib import Path

from runtime.llm.templates import Templates
from sim.referees import rules as referee
from sim.state.resident import WEEKDAYS
from sim.state.rules import goal_progress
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
