"""How the simulator alone grows with the number of residents."""

import json
from collections.abc import Iterator

from scripts.speed.commands import Cost, cost_of
from scripts.speed.rows import Row, Setup, Target

_ALONE = ("--config=decade", "policy.engine=random", "referee.kind=rules", "wandb.mode=disabled")
_TARGET = Target("at most", 12, of_ratio=True)


def measure(setup: Setup) -> Iterator[Row]:
    few, weeks = (3, 1) if setup.quick else (100, 4)

    def simulate(agents: int, weeks: int) -> Cost:
        sizes = (f"world.agents={agents}", f"world.weeks={weeks}")
        return cost_of("simulate", *_ALONE, *sizes, "--json", f"--out={setup.scratch}/{agents}")

    start = simulate(2, 1)
    small = simulate(few, weeks)
    large = simulate(10 * few, weeks)
    summary = json.loads(large.output)
    for what, unit, part in (("time", "s", "seconds"), ("memory", "MB", "megabytes")):
        idle, baseline, measured = (getattr(cost, part) for cost in (start, small, large))
        yield Row(
            f"Simulator alone, {summary['agents']:,} residents for {summary['weeks']} weeks: "
            f"{what}",
            unit,
            _TARGET,
            measured=measured - idle,
            baseline=baseline - idle,
            against=f"{few} residents",
            note=f"net of {idle:.3g} {unit} of start-up",
            counts={"agent_weeks": summary["agents"] * summary["weeks"]},
        )
