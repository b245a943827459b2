"""How soon the command line answers."""

from collections.abc import Iterator
from statistics import median

from scripts.speed.commands import cost_of
from scripts.speed.rows import Row, Setup, Target

_CASES = {
    "`lifereward --help`": (["--help"], 0),
    "A settings error": (["iterate", "world.agents=many"], 2),
}


def measure(setup: Setup) -> Iterator[Row]:
    runs = 1 if setup.quick else 5
    for what, (arguments, status) in _CASES.items():
        seconds = median(cost_of(*arguments, status=status).seconds for _ in range(runs))
        yield Row(what, "s", Target("under", 1), seconds, counts={"runs": runs})
