"""Plays or judges one case, and turns its outcome into the row that is stored."""

from collections.abc import Mapping
from dataclasses import asdict
from math import inf, isfinite
from numbers import Real
from typing import Any

from pydantic_core import to_jsonable_python

from eval.benchmarks.interface import Benchmark, Case, Metric, Outcome, Scores
from eval.benchmarks.table import Seat, Table
from runtime.llm.conversation import Usage
from runtime.llm.roles import Role
from runtime.seeds import derive

Row = dict[str, Any]
FORMAT_FAILURES = "format_failures"


def metrics_of(benchmark: Benchmark[Any], judged: bool) -> list[Metric]:
    """Returns the metrics that need a judge if `judged`, and otherwise those that don't."""
    return [metric for metric in benchmark.metrics if ("judge" in metric.seats) == judged]


def seats_of(benchmark: Benchmark[Any], judged: bool) -> set[Seat]:
    """Returns the seats that need a model while a case is judged, or else while it is played."""
    seats = {seat for metric in benchmark.metrics for seat in metric.seats}
    if judged:
        return seats & {"judge"}
    return (seats - {"judge"}) | {"policy"}


async def play(benchmark: Benchmark[Any], case: Case[Any], roles: Mapping[Seat, Role]) -> Row:
    """Plays a case and returns its row, with the policy's share of invalid replies.

    If another seat failed, every score is missing, since the policy then played another case.
    """
    table = _table(benchmark, case, roles, judged=False)
    outcome = await benchmark.play(case, table)
    row = _row(case, outcome, table, metrics_of(benchmark, judged=False))
    if turns := table.turns("policy"):
        row["scores"][FORMAT_FAILURES] = sum(turn.fallback for turn in turns) / len(turns)
    return _without_scores(row) if is_spoilt(row) else row


async def judge(
    benchmark: Benchmark[Any], case: Case[Any], played: Row, roles: Mapping[Seat, Role]
) -> Row:
    """Judges a case from the row that `play` gave, and returns the judge's own row."""
    table = _table(benchmark, case, roles, judged=True)
    metrics = metrics_of(benchmark, judged=True)
    if is_spoilt(played):
        return _row(case, Outcome({metric.name: None for metric in metrics}), table, metrics)
    row = _row(case, await benchmark.judge(case, played["details"], table), table, metrics)
    # The benchmark knows best which scores a failure costs, but it can't cost none.
    overlooked = is_spoilt(row) and None not in row["scores"].values()
    return _without_scores(row) if overlooked else row


def is_spoilt(row: Row) -> bool:
    """Returns whether a model other than the policy gave no valid reply in a row's transcript."""
    others = (held for held in row.get("transcript", ()) if held["seat"] != "policy")
    return any(turn["failed"] for held in others for turn in held["turns"])


def _without_scores(row: Row) -> Row:
    return row | {"scores": dict.fromkeys(row["scores"])}


def _table(
    benchmark: Benchmark[Any], case: Case[Any], roles: Mapping[Seat, Role], judged: bool
) -> Table:
    seated = {seat: roles[seat] for seat in seats_of(benchmark, judged)}
    return Table(seated, derive(benchmark.seed, benchmark.name, case.id))


def _row(case: Case[Any], outcome: Outcome, table: Table, metrics: list[Metric]) -> Row:
    if not isinstance(outcome, Outcome):
        raise TypeError(f"a case must end in an Outcome, not in {type(outcome).__name__}")
    _check_scores(outcome.scores, metrics)
    scores = {
        name: None if score is None else float(score) for name, score in outcome.scores.items()
    }
    usage = sum((turn.usage for turn in table.turns()), Usage())
    return {
        "case": case.id,
        "scores": scores,
        "details": to_jsonable_python(outcome.details),
        "transcript": table.transcript,
        "tokens": asdict(usage),
    }


def _check_scores(scores: Scores, metrics: list[Metric]) -> None:
    """Raises ValueError unless each score is of one of `metrics`, and None or within its span."""
    spans = {metric.name: metric.span or (-inf, inf) for metric in metrics}
    for name, score in scores.items():
        if name not in spans:
            raise ValueError(f"'{name}' isn't among the metrics scored here: {', '.join(spans)}")
        if score is None:
            continue
        if not (isinstance(score, Real) and isfinite(score)):
            raise ValueError(f"'{name}' must be a finite number or None, not {score!r:.40}")
        lowest, highest = spans[name]
        if not lowest <= score <= highest:
            raise ValueError(f"'{name}' is {score}, which is outside its span {spans[name]}")
