"""The benchmark stage of one checkpoint, in the loop or later, and what W&B is told of it."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial

from pydantic_core import to_json

from eval.benchmarks.interface import Metric, Setup
from eval.benchmarks.results import Result, Scored, read_results, short_digest
from eval.benchmarks.runner import EvaluationRun
from eval.benchmarks.suite import Suite, described
from eval.comparison import writing
from eval.comparison.pairing import Comparison, Side, compare
from eval.wellbeing import Wellbeing
from runtime.distributed import process_group
from runtime.progress import say
from runtime.store.tracking import Tracker
from sim.worlds.casts import Cast
from training.run.checkpoints import Checkpoint
from training.run.job import Job, brief, budget_of
from training.run.manifest import Manifest
from training.settings import Settings

FLOOR_NAME = "random engine"
_STAGE = "bench"


def suite_of(settings: Settings) -> Suite:
    setup = Setup(settings.bench, settings.world, settings.referee, settings.reward, settings.mind)
    return Suite(setup, settings.policy, settings.opponent, settings.judge)


def bench_stage(job: Job, settings: Settings, suite: Suite, checkpoint: int) -> list[Result]:
    """`suite` is made from `settings`. It has engines of its own, since its threads are longer
    than a week's."""
    started, folder, adapter = time.monotonic(), job.folder, job.adapter(checkpoint)
    evaluation = EvaluationRun(suite, folder.benchmarks(checkpoint), adapter)
    title, budget = f"Benchmarks {checkpoint}", budget_of(settings, folder)
    if evaluation.needs() and not budget.is_spent():
        where = adapter and str(adapter.resolve())
        with process_group.current().order("sit", *brief(settings, folder), checkpoint, where):
            asyncio.run(evaluation.sit(title, folder.vllm_log, budget))
        budget.spend()
    if budget.is_spent() and evaluation.needs():
        raise budget.stop()
    results = asyncio.run(evaluation.results())
    for result in results:
        values = {
            f"{row['metric']}{end}": row[f"mean{end}"]
            for row in compare([Side("", [[result]])]).rows()
            for end in ("", "_low", "_high")
            if row["seeds"] and row[f"mean{end}"] is not None
        }
        job.tracker.record(f"{_STAGE}/{result.benchmark}", checkpoint, values)
    seconds, cases = time.monotonic() - started, sum(len(result.cases) for result in results)
    if job.tracker.record(_STAGE, checkpoint, {"cases": cases, "seconds": seconds}):
        say(f"{title}: {cases} cases, {seconds:.0f} s")
    return results


def keep_held_out(
    job: Job,
    manifest: Manifest,
    split: str,
    checkpoint: int,
    casts: Sequence[Cast],
    lives: Wellbeing,
    floor: Wellbeing | None = None,
) -> None:
    """A run's own held-out worlds, stored as a benchmark's result so that `compare` has them."""
    settings = job.settings
    referee = settings.referee.role(settings.policy)
    worlds = to_json([(cast.seed, cast.world, cast.names) for cast in casts]).decode()
    which = {"the number of worlds": len(casts), "their digest": short_digest(worlds)}
    metrics = [*lives.means, "rest_gap"]
    Result(
        f"{split}-worlds",
        which | manifest.held_out_conditions,
        {"referee": described(referee)} if referee else {},
        [Metric(name, seats=("referee",) if referee else ()) for name in metrics],
        _as_cases(lives),
        "The best checkpoint is picked on these, which flatters it." * (split == "validation"),
        {FLOOR_NAME: _as_cases(floor)} if floor else {},
    ).write(job.folder.benchmarks(checkpoint))


def _as_cases(lives: Wellbeing) -> list[Scored]:
    cases = [Scored(world, world, dict(means)) for world, means in lives.worlds.items()]
    for case in cases:
        if (gap := lives.rest_gaps[case.unit]) is not None:
            case.scores["rest_gap"] = gap
    return cases


def publish_checkpoints(job: Job) -> None:
    """A row for each checkpoint. W&B joins the tables of all the runs that are selected."""
    scores = job.tracker.by_iteration(f"{_STAGE}/")
    columns = {k: None for row in scores.values() for k in row if not k.endswith(("_low", "_high"))}
    rows = [
        {"checkpoint": Checkpoint(job.folder, number).name, "iteration": number}
        | {column.removeprefix(f"{_STAGE}/"): row.get(column) for column in columns}
        for number, row in scores.items()
    ]
    job.tracker.table("benchmarks", job.folder.trained, rows)
    sides = [
        Side(Checkpoint(job.folder, number).name, [read_results(job.folder.benchmarks(number))])
        for number in scores
    ]
    if len(sides) > 1:
        publish_comparison(job.tracker, compare(sides), job.folder.trained)


def publish_comparison(tracker: Tracker, comparison: Comparison, iteration: int) -> None:
    if comparison.blocks:
        tracker.table("comparison/table", iteration, comparison.rows())
        tracker.chart("comparison/chart", iteration, partial(writing.chart, comparison))
