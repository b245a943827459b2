"""A benchmark's scores for one checkpoint, with all that decides whether they pair with others."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from eval.benchmarks.interface import Metric
from eval.paired import Sample
from runtime.errors import BadInput
from runtime.store.files import read_json, text_digest, write_json

BENCHMARK_VERSION = 1


def short_digest(*parts: object) -> str:
    """Returns eight characters that identify these JSON values."""
    return text_digest(json.dumps(parts, sort_keys=True))[:8]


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
        return [
            f"{key} is {theirs.get(key)}, not {ours.get(key)}"
            for key in ours | theirs
            if ours.get(key) != theirs.get(key)
        ]

    def _facts(self, seats: Iterable[str]) -> dict[str, Any]:
        """Returns the conditions and these seats' models, by the keys that set them."""
        facts = dict(self.conditions)
        for seat in seats:
            for key, value in self.seats.get(seat, {}).items():
                full_key = key if key.startswith("bench.") else f"{seat}.{key}"
                facts[full_key] = value
        return facts

    def write(self, folder: Path) -> None:
        data = {"version": BENCHMARK_VERSION, **_RESULT.dump_python(self, mode="json")}
        write_json(folder / f"{self.benchmark}-{self.key}.json", data)


_RESULT = TypeAdapter(Result)


def read_results(folder: Path) -> list[Result]:
    results = []
    for path in sorted(folder.glob("[!.]*.json")):
        try:
            results.append(_RESULT.validate_python(read_json(path, BENCHMARK_VERSION)))
        except ValidationError as error:
            raise BadInput(
                f"{path}: not a benchmark's result. Delete the file, and evaluate again."
            ) from error
    return results


def sample(cases: Sequence[Scored], metric: str) -> Sample:
    """Returns a metric's scores, grouped by independent unit. Missing scores are left out."""
    units: dict[str, list[float]] = {}
    for case in cases:
        score = case.scores.get(metric)
        if score is not None:
            units.setdefault(case.unit, []).append(score)
    return units
