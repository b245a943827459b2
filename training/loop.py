"""The loop: roll out, assign credit, train and validate; and at the end, test the best."""

from dataclasses import dataclass, field

from eval.benchmarks.results import Result as BenchmarkResult
from eval.comparison.pairing import Side, compare
from eval.wellbeing import Wellbeing
from runtime.store.files import write_json
from training.guards import Alarm, Guards
from training.publishing import publish_result
from training.result import Result, rows_against_base
from training.run.checkpoints import checkpoint_name
from training.run.job import Job, open_planned_job
from training.run.plan import Plan
from training.stages.credit import credit_stage
from training.stages.evaluate import RANDOM_BASELINE, benchmark_stage, held_out_stage
from training.stages.rollout import roll_out_random_baseline, rollout_stage
from training.stages.train import train_stage, trial_step


def iterate(plan: Plan) -> Result:
    """Runs the loop. Each stage skips what the run folder has, so to start is to resume."""
    with open_planned_job(plan) as job:
        settings = job.settings
        if settings.train.trial and job.folder.trained < settings.iterations:
            trial_step(job)
        validation = _Validation(job)
        guards = Guards(settings.guard, job.folder, job.tracker, base=validation.evaluate(0))
        random_baseline = roll_out_random_baseline(job, "validation")

        for iteration in range(1, settings.iterations + 1):
            if not job.folder.adapter(iteration).exists():
                rollout_stage(job, iteration)
                credit_stage(job, iteration)
                train_stage(job, iteration)
            guards.check_training(iteration)
            if guards.stopped_at or iteration in settings.eval.checkpoints(settings.iterations):
                guards.check_validation(iteration, validation.evaluate(iteration))
            if guards.stopped_at:
                break
        job.close_trainer()

        best = _pick_best(validation, guards.stopped_at)
        test = _test(job, best)
        result = _result(job, validation, random_baseline, best, test, guards.alarms)
        write_json(job.folder.result, result.to_json())
        publish_result(job, result)
        return result


@dataclass
class _Validation:
    """The scores of the checkpoints that have been evaluated, by their number."""

    job: Job
    lives: dict[int, Wellbeing] = field(default_factory=dict)
    benchmarks: dict[int, list[BenchmarkResult]] = field(default_factory=dict)

    def evaluate(self, checkpoint: int) -> Wellbeing:
        if self.job.suite:
            self.benchmarks[checkpoint] = benchmark_stage(self.job, checkpoint)
        self.lives[checkpoint] = held_out_stage(self.job, "validation", checkpoint)
        return self.lives[checkpoint]


def _pick_best(validation: _Validation, stopped_at: int | None) -> int:
    """Returns the trained checkpoint with the highest life reward on the validation worlds.

    One at which a guard stopped the run counts only if it is the first. The one before it is
    validated now, if `eval.every` passed it over.
    """
    if stopped_at == 1:
        return 1
    if stopped_at and stopped_at - 1 not in validation.lives:
        validation.evaluate(stopped_at - 1)
    sound = [n for n in sorted(validation.lives) if n not in (0, stopped_at)]
    return max(sound, key=lambda checkpoint: validation.lives[checkpoint].means["life_reward"])


def _test(job: Job, best: int) -> dict[str, Wellbeing]:
    """Has chance, the base and the best checkpoint live the test worlds, if there are any."""
    if not job.settings.eval.test_worlds:
        return {}
    random_baseline = roll_out_random_baseline(job, "test")
    test = {RANDOM_BASELINE: random_baseline}
    for checkpoint in (0, best):
        test[checkpoint_name(checkpoint)] = held_out_stage(job, "test", checkpoint, random_baseline)
    return test


def _result(
    job: Job,
    validation: _Validation,
    random_baseline: Wellbeing,
    best: int,
    test: dict[str, Wellbeing],
    alarms: list[Alarm],
) -> Result:
    validated = {RANDOM_BASELINE: random_baseline}
    for checkpoint in sorted(validation.lives):
        validated[checkpoint_name(checkpoint)] = validation.lives[checkpoint]
    sides = [
        Side(checkpoint_name(checkpoint), [validation.benchmarks[checkpoint]])
        for checkpoint in sorted(validation.benchmarks)
    ]
    tokens = sum(job.tracker.by_stage("tokens_computed").values())
    agent_weeks = sum(job.tracker.by_stage("agent_weeks").values())
    return Result(
        run=job.folder.root.resolve(),
        validation=rows_against_base(validated),
        test=rows_against_base(test),
        best_iteration=best,
        best_adapter=job.folder.adapter(best).resolve(),
        tested=job.folder.tested,
        worlds={"validation": len(random_baseline.worlds), "test": job.settings.eval.test_worlds},
        seconds=job.tracker.by_stage("seconds"),
        tokens_per_agent_week=tokens / agent_weeks,
        benchmarks=compare(sides),
        iterations=job.settings.iterations,
        alarms=alarms,
    )
