"""The loop: roll out, accept, train, validate, and at the end test once."""

from runtime.files import write_json
from training.job import Job, open_job
from training.learning import train_stage
from training.living import Simulator
from training.plan import Plan
from training.result import Result, Row
from training.scoring import accept_stage


def iterate(plan: Plan) -> Result:
    """Every stage skips what the run folder already has, so to start is to resume."""
    with open_job(plan.manifest, plan.folder) as job, Simulator(plan, job) as simulator:
        floor = simulator.floor()
        validation = [simulator.evaluate("validation", 0)]
        iterations = range(1, job.settings.iterations + 1)
        for iteration in iterations:
            if not job.folder.adapter(iteration).exists():
                simulator.roll_out(iteration)
                accept_stage(job, iteration)
                simulator.stop_engine()
                train_stage(job, iteration)
            validation.append(simulator.evaluate("validation", iteration))

        best = max(iterations, key=lambda iteration: validation[iteration].means["life_reward"])
        base, chosen = simulator.evaluate("test", 0), simulator.evaluate("test", best)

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
