"""The loop: roll out, accept, train, validate, and at the end test once."""

from eval.benchmarks.results import Result as BenchmarkResult
from eval.comparison.pairing import Side, compare
from eval.wellbeing import Wellbeing
from runtime.store.files import write_json
from training.guards import Guards
from training.result import Result, Row
from training.run.checkpoints import checkpoint_name
from training.run.job import Job, open_job
from training.run.plan import Plan
from training.stages.credit import accept_stage
from training.stages.evaluate import FLOOR_NAME, bench_stage, keep_held_out, publish_checkpoints
from training.stages.rollout import HeldOut, Simulator
from training.stages.train import train_stage, try_a_step


def iterate(plan: Plan) -> Result:
    """Every stage skips what the run folder already has, so to start is to resume."""
    if plan.origin:
        plan.origin.copy_to(plan.manifest, plan.folder)
    with open_job(plan.manifest, plan.folder) as job, Simulator(plan, job) as simulator:
        settings, benchmarks = job.settings, dict[int, list[BenchmarkResult]]()

        def live(split: HeldOut, checkpoint: int, floor: Wellbeing | None = None) -> Wellbeing:
            lives = simulator.evaluate(split, checkpoint)
            casts = [tree.cast for tree in plan.held_out(split)]
            keep_held_out(job, plan.manifest, split, checkpoint, casts, lives, floor)
            return lives

        def evaluate(checkpoint: int) -> Wellbeing:
            if plan.suite:
                simulator.stop_engine()
                benchmarks[checkpoint] = bench_stage(job, settings, plan.suite, checkpoint)
            return live("validation", checkpoint)

        if settings.train.trial and job.folder.trained < settings.iterations:
            try_a_step(job)
        base, floor = evaluate(0), simulator.floor("validation")
        validated: dict[int, Wellbeing] = {}
        guards = Guards(settings.guard, job.tracker, base)
        for iteration in range(1, settings.iterations + 1):
            if not job.folder.adapter(iteration).exists():
                simulator.roll_out(iteration)
                accept_stage(job, iteration)
                simulator.stop_engine()
                train_stage(job, iteration)
            guards.after_training(iteration)
            if guards.stopped or iteration in settings.eval.checkpoints(settings.iterations):
                validated[iteration] = evaluate(iteration)
                guards.after_validation(iteration, validated[iteration])
            if guards.stopped:
                break

        if (before := (guards.stopped or 0) - 1) > 0 and before not in validated:
            validated = dict(sorted((validated | {before: evaluate(before)}).items()))
        sound = [iteration for iteration in validated if iteration != guards.stopped]
        best = max(sound or validated, key=lambda n: validated[n].means["life_reward"])
        test = {}
        if settings.eval.test_worlds:
            test[FLOOR_NAME] = chance = simulator.floor("test")
            test |= {checkpoint_name(n): live("test", n, chance) for n in (0, best)}

        validation = {FLOOR_NAME: floor} | {
            checkpoint_name(n): v for n, v in ({0: base} | validated).items()
        }
        result = Result(
            run=job.folder.root.resolve(),
            validation=[Row.of(name, lives, base) for name, lives in validation.items()],
            test=[Row.of(name, lives, test["base"]) for name, lives in test.items()],
            best_iteration=best,
            best_adapter=job.folder.adapter(best).resolve(),
            tested=job.folder.tested,
            worlds={"validation": len(base.worlds), "test": settings.eval.test_worlds},
            seconds=job.tracker.by_stage("seconds"),
            tokens_per_agent_week=sum(job.tracker.by_stage("tokens_computed").values())
            / sum(job.tracker.by_stage("agent_weeks").values()),
            benchmarks=compare([Side(checkpoint_name(n), [sat]) for n, sat in benchmarks.items()]),
            iterations=settings.iterations,
            alarms=guards.alarms,
        )
        _publish(job, result)
        return result


def _publish(job: Job, result: Result) -> None:
    write_json(job.folder.result, result.to_json())
    job.tracker.summary({"result": result.to_json()})
    rows = [("validation", row) for row in result.validation] + [("test", r) for r in result.test]
    table = [
        {"worlds": split, "policy": row.name, **row.means}
        | {"gain": row.gain and row.gain.gain}
        | dict(zip(("low", "high"), row.gain.interval if row.gain else (None, None), strict=True))
        for split, row in rows
    ]
    job.tracker.table("checkpoints", job.settings.iterations, table)
    publish_checkpoints(job)
