"""A user's own reward: a function from a window's stored rows to a number for each resident."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from runtime.config.plugins import UserCode
from sim.record import Week, week_rows


def rows(weeks: Sequence[Week]) -> list[dict[str, Any]]:
    """Returns the function's input: a row for each week and resident, without conversations."""
    all_rows: list[dict[str, Any]] = []
    for week in weeks:
        all_rows += week_rows(week, conversations=False)
    return all_rows


def _is_number(score: object) -> bool:
    try:
        # Larger ones could overflow when they are averaged. NaN fails the comparison too.
        return isinstance(score, Real) and abs(float(score)) < 1e300
    except OverflowError:
        return False


class Plugin(UserCode):
    """Calls the function that `reward.name` names, and checks what it returns."""

    def __init__(self, name: str, key: str = "reward.name") -> None:
        super().__init__(name, key, "function")

    def __call__(self, weeks: Sequence[Week]) -> dict[str, float]:
        first, last = weeks[0].node, weeks[-1].node
        where = f"for weeks {first.week} to {last.week} of {first.world}"
        window = rows(weeks)
        with self.blamed(where):
            scores = self.found(window)
        if not isinstance(scores, Mapping):
            raise self.fault(
                f"{where}, it returned {type(scores).__name__}. Return {{resident: number}}."
            )
        for name in weeks[-1].lives:
            if name not in scores:
                raise self.fault(f"{where}, it left out {name}. Score every resident.")
            score = scores[name]
            if not _is_number(score):
                raise self.fault(f"{where}, it gave {name} {score!r:.60}. Give a finite number.")
        return {name: float(scores[name]) for name in weeks[-1].lives}
