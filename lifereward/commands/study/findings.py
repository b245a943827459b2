"""What is kept of each of a study's runs: enough to compare them, with no run folder."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from eval.benchmarks.results import Result as Scores
from eval.benchmarks.results import read_results, short_digest
from runtime.errors import BadInput
from runtime.store.files import read_json, write_jsonl
from runtime.store.tracking import Tracker
from training.result import Result
from training.run.manifest import FILES, Manifest
from training.run.plan import Plan

FINDING_VERSION = 1
# Keys of a run's result: two local paths, and what `Finding.base` and `Finding.best` hold.
_NOT_KEPT = ("run", "best_adapter", "benchmarks")


def conditions_of(manifest: Manifest) -> dict[str, Any]:
    """Returns all that a finished run depends on. Files count by their content, not their path."""
    settings = manifest.settings
    conditions = {
        key: value for key, value in manifest.decisive_settings.items() if key not in FILES
    }
    conditions["iterations"] = settings.iterations
    conditions["eval.every"] = settings.eval.every
    bench = settings.bench.model_dump_json(exclude_defaults=True)
    conditions["bench.*"] = short_digest(bench, (settings.judge.model, settings.opponent.model))
    if settings.guard.stop:  # only then do the guards change a result
        for key, value in settings.guard.model_dump(mode="json").items():
            conditions[f"guard.{key}"] = value
    conditions.update(manifest.digests)
    return dict(json.loads(json.dumps(conditions)))  # as a stored finding would have them


@dataclass(frozen=True)
class Finding:
    """One finished run of a study: its conditions, its result, and its benchmark scores."""

    arm: str
    seed: int
    conditions: dict[str, Any]
    base_key: str  # the same for runs with the same base and held-out worlds
    engine: str
    agent_weeks: int  # rolled out for training
    result: dict[str, Any]
    base: list[Scores]
    best: list[Scores]
    keeps_optimizer: bool = False  # as in its manifest; the first release's results don't say

    @classmethod
    def of(cls, arm: str, plan: Plan, result: Result) -> Self:
        folder, manifest = plan.folder, plan.manifest
        return cls(
            arm=arm,
            seed=manifest.settings.seed,
            conditions=conditions_of(manifest),
            base_key=short_digest(manifest.base_conditions),
            engine=manifest.engine,
            agent_weeks=round(Tracker(folder).by_stage("agent_weeks")["rollout"]),
            result={key: value for key, value in result.to_json().items() if key not in _NOT_KEPT},
            base=read_results(folder.benchmarks(0)),
            best=read_results(folder.benchmarks(result.best_iteration)),
            keeps_optimizer=manifest.keeps_optimizer,
        )

    def write(self, path: Path) -> None:
        """Writes the finding as JSON on one line."""
        write_jsonl(path, [{"version": FINDING_VERSION, **_FINDING.dump_python(self, mode="json")}])


_FINDING = TypeAdapter(Finding)


def read_finding(path: Path) -> Finding:
    try:
        return _FINDING.validate_python(read_json(path, FINDING_VERSION))
    except ValidationError as error:
        raise BadInput(f"{path}: not a study's result. Restore or delete the file.") from error
