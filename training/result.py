"""What a finished run found."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from eval.comparison.pairing import Comparison
from eval.paired import Change
from eval.wellbeing import Wellbeing
from training.guards import Alarm

RESULT_VERSION = 1


@dataclass(frozen=True)
class Row:
    """One policy on one split's worlds."""

    name: str
    means: dict[str, float]
    change: Change | None  # in the metric that picks the best; the base has none

    @property
    def change_as_json(self) -> dict[str, Any]:
        if not self.change:
            return {}
        gain, difference = self.change.gain, self.change.difference
        return {
            "gain": gain and gain.value,
            "interval": gain and gain.interval,
            "verdict": self.change.verdict(),
            "difference": difference.value,
            "difference_interval": difference.interval,
        }


def rows_against_base(policies: Mapping[str, Wellbeing], metric: str) -> list[Row]:
    """Returns a row for each policy, with its change in `metric` from the one named "base"."""
    rows = []
    for name, lives in policies.items():
        change = None if name == "base" else lives.over(policies["base"], metric)
        rows.append(Row(name, {metric: lives.means[metric]} | lives.means, change))
    return rows


@dataclass(frozen=True)
class Result:
    run: Path
    selected_by: str  # the metric of the gains and the verdict too
    validation: Sequence[Row]  # the random baseline, the base, and each validated iteration
    test: Sequence[Row]  # the random baseline, the base and any best checkpoint; or none
    best_iteration: int  # 0 if a guard stopped the first
    best_adapter: Path | None
    tested: int  # how many trained checkpoints have met the test worlds
    worlds: dict[str, int]  # by split
    casts: dict[str, int]  # by split, those that share nobody
    seconds: dict[str, float]  # by stage
    tokens_per_agent_week: float
    benchmarks: Comparison  # of each checkpoint with the base
    iterations: int  # that were asked for
    alarms: Sequence[Alarm]

    def to_json(self) -> dict[str, Any]:
        validation = [{"policy": r.name, **r.means, **r.change_as_json} for r in self.validation]
        return {
            "version": RESULT_VERSION,
            "run": str(self.run),
            "selected_by": self.selected_by,
            "best_iteration": self.best_iteration,
            "best_adapter": self.best_adapter and str(self.best_adapter),
            "validation": validation,
            "test": self._test() if self.test else None,
            "iterations": self.iterations,
            "guards": [asdict(alarm) for alarm in self.alarms],
            "benchmarks": self.benchmarks.rows(),
            "worlds": self.worlds,
            "casts": self.casts,
            "seconds": self.seconds,
            "tokens_per_agent_week": self.tokens_per_agent_week,
        }

    def to_stored_json(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Returns result.json's content. Its paths are from the run, so a copy names its own."""
        adapter = self.best_adapter and str(self.best_adapter.relative_to(self.run))
        return self.to_json() | {"run": ".", "best_adapter": adapter, "inputs": inputs}

    def _test(self) -> dict[str, Any]:
        chance, base, *trained = self.test
        test: dict[str, Any] = {"gain": None, "interval": None, "verdict": "", "best": None}
        if trained:
            (best,) = trained
            test = best.change_as_json | {"best": best.means}
        return test | {
            "random": chance.means,
            "base": base.means,
            "checkpoints_tested": self.tested,
        }


def counted_worlds(worlds: int, casts: int, noun: str = "worlds") -> str:
    if casts == worlds:
        return f"{worlds} {noun}"
    return f"{worlds} {noun} with {casts} independent cast{'s' if casts > 1 else ''}"


def how_to_narrow(worlds: int, casts: int) -> str:
    """Returns the advice for a test whose interval is too wide, or is missing."""
    if casts == worlds:
        return "More `eval.test_worlds` would narrow the interval. The adapters are kept."
    return (
        "The test worlds share their people, and an interval counts only casts that share nobody. "
        "For more, start a run whose `world.test` has more personas: `lifereward world new` "
        "generates them."
    )
