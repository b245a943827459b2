"""The loop: roll out, accept, train, validate, and at the end test once."""

from eval.benchmarks.results import Result as BenchmarkResult
from eval.comparison.pairing import Side, compare
from eval.wellbeing import Wellbeing
from runtime.files import write_json
from sim.casts import Split
from training.benchmarking import bench_stage, keep_held_out, publish_checkpoints
from training.job import Job, open_job
from training.learning import train_stage, try_a_step
from training.living import Simulator
from training.plan import Plan
from training.result import Result, Row
from training.scoring import accept_stage


def iterate(plan: Plan) -> Result:
    """Every stage skips what the run folder already has, so to start is to resume."""
    if plan.origin:
        plan.origin.copy_to(plan.manifest, plan.folder)
    with open_job(plan.manifest, plan.folder) as job, Simulator(plan, job) as simulator:
        benchmarks: dict[int, list[BenchmarkResult]] = {}

        def live(split: Split, checkpoint: int) -> Wellbeing:
            lives = simulator.evaluate(split, checkpoint)
            casts = [tree.cast for tree in plan.held_out(split)]
            keep_held_out(job, plan.manifest, split, checkpoint, casts, lives)
            return lives

        def evaluate(checkpoint: int) -> Wellbeing:
            if plan.suite:
                simulator.stop_engine()
                benchmarks[checkpoint] = bench_stage(job, job.settings, plan.suite, checkpoint)
            return live("validation", checkpoint)

        if job.settings.train.trial and job.folder.trained < job.settings.iterations:
            try_a_step(job)
        validation = [evaluate(0)]
        floor = simulator.floor()
        iterations = range(1, job.settings.iterations + 1)
        for iteration in iterations:
            if not job.folder.adapter(iteration).exists():
                simulator.roll_out(iteration)
                accept_stage(job, iteration)
                simulator.stop_engine()
                train_stage(job, iteration)
            validation.append(evaluate(iteration))

        best = max(iterations, key=lambda iteration: validation[iteration].means["life_reward"])
        base, chosen = live("test", 0), live("test", best)

        names = ["random engine", "base", *(f"iteration {iteration}" for iteration in iterations)]
        lives = zip(names, [floor, *validation], strict=True)
        result = Result(
            run=job.folder.root.resolve(),
            validation=[Row.of(name, lived, validation[0]) for name, lived in lives],
            test=(Row.of("base", base, base), Row.of(f"iteration {best}", chosen, base)),
            best_iteration=best,
            best_adapter=job.folder.adapter(best).resolve(),
            tested=job.folder.tested,
            worlds={"validation": len(floor.by_world), "test": len(base.by_world)},
            seconds=job.tracker.by_stage("seconds"),
            tokens_per_agent_week=sum(job.tracker.by_stage("tokens_computed").values())
            / sum(job.tracker.by_stage("agent_weeks").values()),
            benchmarks=compare([Side(names[1 + n], [sat]) for n, sat in benchmarks.items()]),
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
