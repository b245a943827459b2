"""Upper limits of the settings, far above any real run's.

Beyond them a number overflows, or a run fills the memory with its plan before any work begins.
"""

import math
from collections.abc import Mapping
from typing import Any

MOST_AGENTS = 100_000
MOST_YEARS = 1000

_MOST = 10**9  # of any number that isn't listed here
_MOST_BY_ENDING = {
    "seed": math.inf,
    "budget.tokens": 10**18,
    "learning_rate": 1e30,
    "world.agents": MOST_AGENTS,
    "weeks": 100_000,
    "iterations": 10_000,
    "worlds": 10_000,
    "fork.branches": 10_000,
    "train.rank": 10_000,
    "train.epochs": 10_000,
    "tensor_parallel": 1000,
    "world.messages": 1000,
    "mind.questions": 1000,
    "mind.insights": 1000,
}
_MOST_WEEKS_IN_A_ROLLOUT = 10**6  # over all its worlds and branches
_PASSED_ON = {"template_args", "extra_body"}  # their numbers aren't ours


def check_limits(settings: Mapping[str, Any]) -> None:
    """Raises ValueError if a number is too large. `settings` has dotted keys."""
    for key, value in settings.items():
        if isinstance(value, int | float) and _PASSED_ON.isdisjoint(key.split(".")):
            limits = (most for ending, most in _MOST_BY_ENDING.items() if key.endswith(ending))
            most = next(limits, _MOST)
            if value > most:
                raise ValueError(f"{key}: can be at most {most:,}.")
    for keys, weeks in _weeks_of_rollouts(settings).items():
        if weeks > _MOST_WEEKS_IN_A_ROLLOUT:
            raise ValueError(
                f"{keys}: together they make {weeks:,} weeks, and a rollout can have at most "
                f"{_MOST_WEEKS_IN_A_ROLLOUT:,}. Lower one of them."
            )


def _weeks_of_rollouts(settings: Mapping[str, Any]) -> dict[str, int]:
    """Returns the number of weeks in each kind of rollout, by the keys that set it."""
    trunk = settings["world.weeks"]
    forks = math.ceil(trunk / settings["fork.window"])
    branch = trunk + forks * settings["fork.lookahead"]
    forked = settings["fork.worlds"] * settings["fork.branches"] * branch
    weeks = {"world.weeks, fork.worlds, fork.branches and fork.lookahead": forked}
    for key in ("eval.validation_worlds", "eval.test_worlds"):
        weeks[f"eval.weeks and {key}"] = settings["eval.weeks"] * settings[key]
    return weeks
