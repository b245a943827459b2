"""What a finished run found."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from eval.comparison.pairing import Comparison
from eval.paired import Estimate, paired_gain
from eval.wellbeing import Wellbeing
from training.guards import Alarm

RESULT_VERSION = 1


@dataclass(frozen=True)
class Row:
    """One policy on one split's worlds."""

    name: str
    means: dict[str, float]
    gain: Estimate | None  # over the base, which has none

    @property
    def difference(self) -> dict[str, Any]:
        if not self.gain:
            return {}
        gain = self.gain
        return {"gain": gain.value, "interval": gain.interval, "verdict": gain.verdict()}


def rows_against_base(policies: Mapping[str, Wellbeing]) -> list[Row]:
    """Returns a row for each policy, with its gain over the one named "base"."""
    rows = []
    for name, lives in policies.items():
        gain = None if name == "base" else paired_gain(policies["base"].by_world, lives.by_world)
        rows.append(Row(name, lives.means, gain))
    return rows


@dataclass(frozen=True)
class Result:
    run: Path
    validation: Sequence[Row]  # the random baseline, the base, and each validated iteration
    test: Sequence[Row]  # the random baseline, the base and the best checkpoint; or none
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
        chance, base, best = self.test
        means = {"random": chance.means, "base": base.means, "best": best.means}
        return best.difference | means | {"checkpoints_tested": self.tested}
