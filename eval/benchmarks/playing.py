"""One case, played or judged, as the row that is stored."""

from collections.abc import Mapping
from dataclasses import asdict
from math import inf, isfinite
from numbers import Real
from typing import Any

from pydantic_core import to_jsonable_python

from eval.benchmarks.interface import Benchmark, Case, Metric, Outcome
from eval.benchmarks.table import Seat, Table
from runtime.llm.conversation import Usage
from runtime.llm.roles import Role
from runtime.seeds import derive

Row = dict[str, Any]
FORMAT_FAILURES = "format_failures"


def metrics_of(benchmark: Benchmark[Any], judged: bool) -> list[Metric]:
    return [metric for metric in benchmark.metrics if ("judge" in metric.seats) == judged]


def seats_of(benchmark: Benchmark[Any], judged: bool) -> set[Seat]:
    """Who is at the table while a case is played, or while it is judged."""
    seats = {seat for metric in benchmark.metrics for seat in metric.seats}
    return seats & {"judge"} if judged else (seats - {"judge"}) | {"policy"}


async def play(benchmark: Benchmark[Any], case: Case[Any], roles: Mapping[Seat, Role]) -> Row:
    table = _table(benchmark, case, roles, judged=False)
    row = _row(case, await benchmark.play(case, table), table, metrics_of(benchmark, False))
    if turns := table.turns("policy"):
        row["scores"][FORMAT_FAILURES] = sum(turn.fallback for turn in turns) / len(turns)
    return row


async def judge(
    benchmark: Benchmark[Any], case: Case[Any], played: Row, roles: Mapping[Seat, Role]
) -> Row:
    table = _table(benchmark, case, roles, judged=True)
    outcome = await benchmark.judge(case, played["details"], table)
    return _row(case, outcome, table, metrics_of(benchmark, True))


def _table(
    benchmark: Benchmark[Any], case: Case[Any], roles: Mapping[Seat, Role], judged: bool
) -> Table:
    seated = {seat: roles[seat] for seat in seats_of(benchmark, judged)}
    return Table(seated, derive(benchmark.seed, benchmark.name, case.id))


def _row(case: Case[Any], outcome: Outcome, table: Table, metrics: list[Metric]) -> Row:
    if not isinstance(outcome, Outcome):
        raise TypeError(f"a case must end in an Outcome, not in {type(outcome).__name__}")
    spans = {metric.name: metric.span or (-inf, inf) for metric in metrics}
    for name, score in outcome.scores.items():
        if name not in spans:
            raise ValueError(f"'{name}' isn't among the metrics scored here: {', '.join(spans)}")
        if not (score is None or (isinstance(score, Real) and isfinite(score))):
            raise ValueError(f"'{name}' must be a finite number or None, not {score!r:.40}")
        if score is not None and not spans[name][0] <= score <= spans[name][1]:
            raise ValueError(f"'{name}' is {score}, which is outside its span {spans[name]}")
    return {
        "case": case.id,
        "scores": {k: None if v is None else float(v) for k, v in outcome.scores.items()},
        "details": to_jsonable_python(outcome.details),
        "transcript": table.transcript,
        "tokens": asdict(sum((turn.usage for turn in table.turns()), Usage())),
    }
