"""How the simulator alone grows with the residents, and how it compares with the first release."""

import json
from collections.abc import Iterator
from dataclasses import replace

from runtime.errors import Stop
from scripts.speed.commands import BASELINE, Cost, cost_of, first_release
from scripts.speed.rows import Row, Setup, Target

_ALONE = ("--config=decade", "policy.engine=random", "referee.kind=rules", "wandb.mode=disabled")
_GROWTH = Target("at most", 12, of_ratio=True)
_SPEED_UP = Target("at most", 1 / 3, of_ratio=True)


def measure(setup: Setup) -> Iterator[Row]:
    yield from _growth(setup)
    yield _decade(setup)


def _growth(setup: Setup) -> Iterator[Row]:
    """Compares the time and the memory of ten times as many residents."""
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
            _GROWTH,
            measured=measured - idle,
            baseline=baseline - idle,
            against=f"{few} residents",
            note=f"net of {idle:.3g} {unit} of start-up",
            counts={"agent_weeks": summary["agents"] * summary["weeks"]},
        )


def _decade(setup: Setup) -> Row:
    """Compares the whole command's time with the first release's, for the same lives."""
    agents, weeks = (3, 1) if setup.quick else (100, 100)
    command = ("simulate", *_ALONE, f"world.agents={agents}", f"world.weeks={weeks}", "--json")
    # The first release has no scenes, nor the key.
    ours = cost_of(*command, "world.scenes=0", f"--out={setup.scratch}/decade")
    row = Row(
        f"Simulator alone, {agents} residents for {weeks} weeks, with the report",
        "s",
        _SPEED_UP,
        measured=ours.seconds,
        against=BASELINE,
        counts={"agent_weeks": agents * weeks},
    )
    code = first_release(setup.scratch)
    if code is None:
        return replace(row, note="no baseline, since this clone lacks that commit")
    first = cost_of(*command, f"--out={setup.scratch}/decade-at-first", code=code)
    if _lives(ours) != _lives(first):
        raise Stop(f"Ours gave {_lives(ours)}, but {row.against} gave {_lives(first)}.")
    return replace(row, baseline=first.seconds, note=f"both give {_lives(ours)}")


def _lives(cost: Cost) -> str:
    """Returns what a simulation's output says of how its residents lived."""
    summary = json.loads(cost.output)
    return f"life reward {summary['life_reward']:.6f} and digest {summary['digest']}"
