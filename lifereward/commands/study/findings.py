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
_LOCAL = ("run", "best_adapter", "benchmarks")  # paths, and what `base` and `best` hold


def conditions_of(manifest: Manifest) -> dict[str, Any]:
    """All that a finished run depends on. Files are there by their content, not their path."""
    settings = manifest.settings
    kept = {k: v for k, v in manifest.decisive_settings.items() if k not in FILES}
    more: dict[str, Any] = {"iterations": settings.iterations, "eval.every": settings.eval.every}
    seats = settings.judge.model, settings.opponent.model
    more["bench.*"] = short_digest(settings.bench.model_dump_json(exclude_defaults=True), seats)
    if settings.guard.stop:  # only then do the guards change a result
        more |= {f"guard.{k}": v for k, v in settings.guard.model_dump(mode="json").items()}
    return dict(json.loads(json.dumps(kept | more | manifest.digests)))


@dataclass(frozen=True)
class Finding:
    arm: str
    seed: int
    conditions: dict[str, Any]
    base_key: str  # the same for runs with the same base and held-out worlds
    engine: str
    agent_weeks: int  # lived to be trained on
    result: dict[str, Any]
    base: list[Scores]
    best: list[Scores]

    @classmethod
    def of(cls, arm: str, plan: Plan, result: Result) -> Self:
        folder, manifest = plan.folder, plan.manifest
        return cls(
            arm,
            manifest.settings.seed,
            conditions_of(manifest),
            short_digest(manifest.base_conditions),
            manifest.engine,
            round(Tracker(folder).by_stage("agent_weeks")["rollout"]),
            {key: value for key, value in result.to_json().items() if key not in _LOCAL},
            *(read_results(folder.benchmarks(n)) for n in (0, result.best_iteration)),
        )

    def write(self, path: Path) -> None:
        """As JSON on one line."""
        write_jsonl(path, [{"version": FINDING_VERSION, **_FINDING.dump_python(self, mode="json")}])


_FINDING = TypeAdapter(Finding)


def read_finding(path: Path) -> Finding:
    try:
        return _FINDING.validate_python(read_json(path, FINDING_VERSION))
    except ValidationError as error:
        raise BadInput(f"{path}: not a study's result. Restore or delete the file.") from error
