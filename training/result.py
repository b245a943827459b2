"""What a finished run found."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from eval.comparison.pairing import Comparison
from eval.paired import Gain, compare
from eval.wellbeing import Wellbeing
from training.guards import Alarm

RESULT_VERSION = 1


@dataclass(frozen=True)
class Row:
    """One policy on one split's worlds."""

    name: str
    means: dict[str, float]
    gain: Gain | None  # over the base, which has none

    @classmethod
    def of(cls, name: str, lives: Wellbeing, base: Wellbeing) -> "Row":
        gain = None if lives is base else compare(base.by_world, lives.by_world)
        return cls(name, lives.means, gain)

    @property
    def difference(self) -> dict[str, Any]:
        return {**asdict(self.gain), "verdict": self.gain.verdict} if self.gain else {}


@dataclass(frozen=True)
class Result:
    run: Path
    validation: Sequence[Row]  # the floor, the base, then each iteration that was validated
    test: Sequence[Row]  # the floor, the base and the best checkpoint, unless it was left out
    best_iteration: int
    best_adapter: Path
    tested: int  # how many trained checkpoints have met the test worlds
    worlds: dict[str, int]  # by split
    seconds: dict[str, float]  # by stage
    tokens_per_agent_week: float
    benchmarks: Comparison  # of each checkpoint with the base
    iterations: int  # that were asked for
    alarms: Sequence[Alarm]

    def to_json(self) -> dict[str, Any]:
        return {
            "version": RESULT_VERSION,
            "run": str(self.run),
            "best_iteration": self.best_iteration,
            "best_adapter": str(self.best_adapter),
            "validation": [{"policy": r.name, **r.means, **r.difference} for r in self.validation],
            "test": self._test() if self.test else None,
            "iterations": self.iterations,
            "guards": [asdict(alarm) for alarm in self.alarms],
            "benchmarks": self.benchmarks.rows(),
            "worlds": self.worlds,
            "seconds": self.seconds,
            "tokens_per_agent_week": self.tokens_per_agent_week,
        }

    def _test(self) -> dict[str, Any]:
        floor, base, best = self.test
        means = {"random": floor.means, "base": base.means, "best": best.means}
        return best.difference | means | {"checkpoints_tested": self.tested}
