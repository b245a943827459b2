"""A benchmark's scores for one checkpoint, with all that decides whether they pair with others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from eval.benchmarks.interface import SHARE, Metric
from eval.paired import Sample
from eval.yardsticks import LIFE, life_identity
from reward.life import PARTS
from reward.settings import RewardSettings
from runtime.errors import BadInput
from runtime.store.files import json_digest, read_json, write_json
from runtime.store.stamps import changed_keys

RANDOM_BASELINE = "random engine"  # its name among the held-out worlds' baselines
BENCHMARK_VERSION = 1
WORLD_COUNT, WORLDS_DIGEST = "the number of worlds", "their digest"  # conditions of held-out lives
_SPANS = {"rest_gap": (-1, 1)} | dict.fromkeys((LIFE, *PARTS), SHARE)  # of their metrics


def short_digest(*parts: object) -> str:
    """Returns eight characters that identify these JSON values."""
    return json_digest(parts)[:8]


@dataclass(frozen=True)
class Scored:
    """One case's scores, by metric."""

    case: str
    unit: str
    scores: dict[str, float | None]


@dataclass(frozen=True)
class Result:
    """One benchmark's scores for one checkpoint, and the conditions that they were measured in."""

    benchmark: str
    conditions: dict[str, Any]  # that hold for every metric
    seats: dict[str, dict[str, Any]]  # each seat's model, which matters to metrics that name it
    metrics: list[Metric]
    cases: list[Scored]
    note: str = ""
    baselines: dict[str, list[Scored]] = field(default_factory=dict)
    transcripts: str = ""  # a folder beside this file
    # The digests of the model under test and of its adapter.
    made_by: dict[str, str] = field(default_factory=dict)
    # By seat, the digests of its model's config, tokenizer, template and tensors.
    snapshots: dict[str, dict[str, str]] = field(default_factory=dict)
    # By metric, the reward that it is. Such metrics pair by that, whatever they are called.
    rewards: dict[str, str] = field(default_factory=dict)
    # Of held-out lives: the digest that the first world has, the first two, and so on.
    prefixes: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        """A digest of the benchmark, its conditions and its seats, which names the file."""
        return short_digest(self.benchmark, self.conditions, self.seats)

    @property
    def facts(self) -> dict[str, Any]:
        """The conditions and every seat's model, by the keys that set them."""
        return self._facts(self.seats)

    def differences(self, other: "Result", metric: Metric) -> list[str]:
        """Returns the reasons, if any, why this metric's scores can't be paired with `other`'s."""
        ours = self._facts(metric.seats)
        theirs = other._facts(metric.seats)
        for seat in metric.seats:
            weights = ours.get(f"{seat}.weights")
            if weights and weights == theirs.get(f"{seat}.weights"):  # its folder may be renamed
                theirs[f"{seat}.model"] = ours[f"{seat}.model"]
        reasons = [
            f"{key} is {ours.get(key)}, not {theirs.get(key)}"
            for key in ours | theirs
            if ours.get(key) != theirs.get(key)
        ]
        for seat in metric.seats:
            parts = changed_keys(self.snapshots.get(seat, {}), other.snapshots.get(seat, {}))
            if parts and not reasons:
                reasons.append(f"{seat}.model differs in its {' and '.join(parts)}")
        if other.name_of(metric, self) is None:
            reasons.append("they aren't both scored by that reward, which eval.rewards adds")
        return reasons

    def name_of(self, metric: Metric, of: "Result") -> str | None:
        """Returns this result's name for a metric `of` another. None for a reward that it lacks."""
        if metric.name not in of.rewards:
            return metric.name
        names = {reward: name for name, reward in self.rewards.items()}
        return names.get(of.rewards[metric.name])

    def on_first_worlds(self, count: int) -> "Result":
        """Returns the result that these held-out lives would be with only so many worlds."""
        conditions = self.conditions | {WORLD_COUNT: count}
        if self.prefixes:
            conditions[WORLDS_DIGEST] = self.prefixes[count - 1]
        return replace(
            self,
            conditions=conditions,
            cases=self.cases[:count],
            baselines={name: cases[:count] for name, cases in self.baselines.items()},
            prefixes=self.prefixes[:count],
        )

    def _facts(self, seats: Iterable[str]) -> dict[str, Any]:
        """Returns the conditions and these seats' models, by the keys that set them."""
        facts = dict(self.conditions)
        for seat in seats:
            for key, value in self.seats.get(seat, {}).items():
                full_key = key if key.startswith("bench.") else f"{seat}.{key}"
                facts[full_key] = value
        return facts

    def write(self, folder: Path) -> Path:
        path = folder / f"{self.benchmark}-{self.key}.json"
        write_json(path, {"version": BENCHMARK_VERSION, **_RESULT.dump_python(self, mode="json")})
        return path


_RESULT = TypeAdapter(Result)


def read_results(folder: Path) -> list[Result]:
    results = []
    for path in sorted(folder.glob("[!.]*.json")):
        try:
            results.append(migrated(_RESULT.validate_python(read_json(path, BENCHMARK_VERSION))))
        except ValidationError as error:
            raise BadInput(
                f"{path}: not a benchmark's result. Delete the file, and evaluate again."
            ) from error
    return results


def migrated(result: Result) -> Result:
    """Gives a result of held-out lives its metrics' spans, and its reward's weights as `rewards`.

    The first release had those among the conditions, though they change only that one metric.
    """
    if WORLD_COUNT not in result.conditions:
        return result
    metrics = [replace(metric, span=_SPANS.get(metric.name)) for metric in result.metrics]
    result = replace(result, metrics=metrics)
    if result.rewards:
        return result
    conditions = dict(result.conditions)
    weights = RewardSettings(**{part: conditions.pop(f"reward.{part}") for part in PARTS})
    return replace(result, conditions=conditions, rewards={LIFE: life_identity(weights)})


def sample(cases: Sequence[Scored], metric: str) -> Sample:
    """Returns a metric's scores, grouped by independent unit. Missing scores are left out."""
    units: dict[str, list[float]] = {}
    for case in cases:
        score = case.scores.get(metric)
        if score is not None:
            units.setdefault(case.unit, []).append(score)
    return units
