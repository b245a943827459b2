"""The evaluate stage: a checkpoint lives the held-out worlds, and takes the benchmarks."""

import time

from pydantic_core import to_json

from eval.benchmarks.interface import Metric
from eval.benchmarks.results import Result, Scored, short_digest
from eval.benchmarks.runner import EvaluationRun
from eval.benchmarks.suite import described
from eval.comparison.pairing import Side, compare
from eval.wellbeing import Wellbeing
from runtime.progress import say
from runtime.store.tracking import BENCH_STAGE
from training.run.job import Job, on_every_rank
from training.run.worlds import HeldOut
from training.stages.rollout import roll_out_held_out

RANDOM_BASELINE = "random engine"


def held_out_stage(
    job: Job, split: HeldOut, checkpoint: int, random_baseline: Wellbeing | None = None
) -> Wellbeing:
    """Has a checkpoint live a split's worlds.

    The scores are also stored as a benchmark's result, so that `compare` has them.
    """
    lives = roll_out_held_out(job, split, checkpoint)
    casts = [tree.cast for tree in job.plan.worlds.held_out(split)]
    content = to_json([(cast.seed, cast.world, cast.names) for cast in casts]).decode()
    worlds = {"the number of worlds": len(casts), "their digest": short_digest(content)}
    referee = job.settings.referee.role(job.settings.policy)
    seats = {"referee": described(referee)} if referee else {}
    caveat = "The best checkpoint is picked on these, which flatters it."
    Result(
        benchmark=f"{split}-worlds",
        conditions=worlds | job.manifest.held_out_conditions,
        seats=seats,
        metrics=[
            Metric(name, seats=("referee",) if referee else ())
            for name in (*lives.means, "rest_gap")
        ],
        cases=_as_cases(lives),
        note=caveat if split == "validation" else "",
        baselines={RANDOM_BASELINE: _as_cases(random_baseline)} if random_baseline else {},
    ).write(job.folder.benchmarks(checkpoint))
    return lives


def _as_cases(lives: Wellbeing) -> list[Scored]:
    cases = []
    for world, means in lives.worlds.items():
        scores: dict[str, float | None] = dict(means)
        if lives.rest_gaps[world] is not None:
            scores["rest_gap"] = lives.rest_gaps[world]
        cases.append(Scored(world, world, scores))
    return cases


def benchmark_stage(job: Job, checkpoint: int) -> list[Result]:
    """Plays and judges the cases that the checkpoint lacks. Returns each benchmark's result."""
    started, budget = time.monotonic(), job.budget
    evaluation = _evaluation(job, checkpoint)
    if evaluation.needs() and not budget.is_spent():
        _benchmark_share(job, checkpoint)
        budget.spend()
    if budget.is_spent() and evaluation.needs():
        raise budget.stop()
    results = job.engines.run(evaluation.results())
    for result in results:
        job.tracker.record(f"{BENCH_STAGE}/{result.benchmark}", checkpoint, _means(result))
    seconds, cases = time.monotonic() - started, sum(len(result.cases) for result in results)
    is_new = job.tracker.record(BENCH_STAGE, checkpoint, {"cases": cases, "seconds": seconds})
    if is_new:
        say(f"Benchmarks {checkpoint}: {cases} cases, {seconds:.0f} s")
    return results


@on_every_rank
def _benchmark_share(job: Job, checkpoint: int) -> None:
    evaluation = _evaluation(job, checkpoint)
    job.engines.run(evaluation.run(f"Benchmarks {checkpoint}", job.engines, job.budget))


def _evaluation(job: Job, checkpoint: int) -> EvaluationRun:
    assert job.suite, "the job has benchmarks"
    adapter = job.policy(checkpoint).adapter
    return EvaluationRun(job.suite, job.folder.benchmarks(checkpoint), adapter)


def _means(result: Result) -> dict[str, float]:
    """Returns each metric's mean, and its interval's ends as `METRIC_low` and `METRIC_high`."""
    values = {}
    for row in compare([Side("", [[result]])]).rows():
        is_scripted_baseline = row["seeds"] == 0
        for suffix in ("", "_low", "_high"):
            if row[f"mean{suffix}"] is not None and not is_scripted_baseline:
                values[row["metric"] + suffix] = row[f"mean{suffix}"]
    return values
