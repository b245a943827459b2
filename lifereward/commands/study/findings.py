"""What is kept of each of a study's runs: enough to compare them, with no run folder."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import TypeAdapter, ValidationError

from eval.benchmarks.results import Result as Scores
from eval.benchmarks.results import migrated, read_results, short_digest
from eval.yardsticks import LIFE, life_identity
from reward.settings import RewardSettings
from runtime.errors import BadInput
from runtime.store.files import read_json, write_jsonl
from runtime.store.tracking import Tracker
from training.result import Result
from training.run.inputs import changed_inputs, whole_of
from training.run.manifest import without_neutral
from training.run.plan import Plan
from training.run.worlds import HeldOut

FINDING_VERSION = 1
# Keys of a run's result: two local paths, and what `Finding.base` and `Finding.best` hold.
_NOT_KEPT = ("run", "best_adapter", "benchmarks")


def conditions_of(plan: Plan) -> dict[str, Any]:
    """Returns all that a finished run depends on. Files count by their content, not their path."""
    settings = plan.manifest.settings
    conditions = dict(plan.manifest.inputs)
    conditions["iterations"] = settings.iterations
    conditions["eval.every"] = settings.eval.every
    bench = settings.bench.model_dump_json(exclude_defaults=True)
    conditions["bench.*"] = short_digest(bench, (settings.judge.model, settings.opponent.model))
    if settings.guard.stop:  # only then do the guards change a result
        for key, value in settings.guard.model_dump(mode="json").items():
            conditions[f"guard.{key}"] = value
    if plan.yardsticks[0].name != LIFE:
        conditions["eval.select_by"] = plan.yardsticks[0].identity
    if settings.eval.rewards:
        conditions["eval.rewards"] = _other_rewards(plan)
    return dict(json.loads(json.dumps(conditions)))  # as a stored finding would have them


def _other_rewards(plan: Plan) -> list[str]:
    """Returns the yardsticks beside life reward, with the run's weights and with equal ones."""
    life = map(life_identity, (plan.manifest.settings.reward, RewardSettings()))
    return sorted({yardstick.identity for yardstick in plan.yardsticks}.difference(life))


@dataclass(frozen=True)
class Point:
    """A checkpoint's gain on the validation worlds, and the rollouts that it took to get there."""

    agent_weeks: int
    tokens: int  # computed by the models
    gain: float


def _curve(tracker: Tracker, metric: str) -> list[Point]:
    points, agent_weeks, tokens = [], 0.0, 0.0
    for iteration, logged in tracker.by_iteration("").items():
        agent_weeks += logged.get("rollout/agent_weeks", 0)
        tokens += logged.get("rollout/tokens_computed", 0)
        gain = logged.get(f"validation/gain/{metric}")
        if iteration and gain is not None:
            points.append(Point(round(agent_weeks), round(tokens), gain))
    return points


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
    first_defaults: bool = True  # likewise
    curve: list[Point] = field(default_factory=list)

    @classmethod
    def of(cls, arm: str, plan: Plan, result: Result) -> Self:
        folder, manifest = plan.folder, plan.manifest
        return cls(
            arm=arm,
            seed=manifest.settings.seed,
            conditions=conditions_of(plan),
            base_key=short_digest(manifest.base_conditions, *_other_rewards(plan)),
            engine=manifest.engine,
            agent_weeks=round(Tracker(folder).by_stage("agent_weeks").get("rollout", 0)),
            result={key: value for key, value in result.to_json().items() if key not in _NOT_KEPT},
            base=read_results(folder.benchmarks(0)),
            best=read_results(folder.benchmarks(result.best_iteration)),
            keeps_optimizer=manifest.keeps_optimizer,
            first_defaults=manifest.first_defaults,
            curve=_curve(Tracker(folder), result.selected_by),
        )

    def changed_keys(self, plan: Plan) -> list[str]:
        """Returns the conditions in which the planned run differs from the one that this is of."""
        changed = changed_inputs(without_neutral(self.conditions), conditions_of(plan))
        return sorted({whole_of(key) for key in changed})

    def on_worlds_of(self, plan: Plan) -> Self:
        """Leaves out the held-out worlds that the first release cast from the same people again."""

        def cut(result: Scores) -> Scores:
            for split in get_args(HeldOut):
                if result.benchmark == f"{split}-worlds" and not result.prefixes:
                    digests = plan.worlds.digests(split)
                    if len(digests) < len(result.cases):
                        return replace(result, prefixes=digests).on_first_worlds(len(digests))
            return result

        return replace(self, base=[*map(cut, self.base)], best=[*map(cut, self.best)])

    def write(self, path: Path) -> None:
        """Writes the finding as JSON on one line."""
        write_jsonl(path, [{"version": FINDING_VERSION, **_FINDING.dump_python(self, mode="json")}])


_FINDING = TypeAdapter(Finding)


def read_finding(path: Path) -> Finding:
    try:
        found = _FINDING.validate_python(read_json(path, FINDING_VERSION))
    except ValidationError as error:
        raise BadInput(f"{path}: not a study's result. Restore or delete the file.") from error
    return replace(found, base=[*map(migrated, found.base)], best=[*map(migrated, found.best)])
