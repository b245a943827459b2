"""What a line of the benchmark is given, and what it reports.

A line is a module with `def measure(setup: Setup) -> Iterator[Row]`, named in `LINES`. It runs in
a process of its own, and yields each row as soon as it has it.
"""

import operator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

_HOLDS = {"at most": operator.le, "at least": operator.ge, "under": operator.lt}


@dataclass(frozen=True)
class Setup:
    """What every line is given to work with."""

    model: str
    quick: bool  # the smallest sizes that still take every path
    scratch: Path  # an empty folder, removed afterwards


@dataclass(frozen=True)
class Target:
    """The bound that a figure is meant to keep to."""

    bound: Literal["at most", "at least", "under"]
    value: float
    of_ratio: bool = False  # whether it bounds the ratio to the baseline, or the figure itself

    def holds(self, figure: float) -> bool:
        return bool(_HOLDS[self.bound](figure, self.value))


@dataclass(frozen=True)
class Row:
    """One measured figure, with its target and perhaps a baseline."""

    what: str
    unit: str
    target: Target
    measured: float | None  # None if it couldn't run, and then `note` says why
    baseline: float | None = None
    against: str = ""  # what the baseline is
    note: str = ""
    counts: dict[str, float] = field(default_factory=dict)  # evidence of the work that was done

    @property
    def ratio(self) -> float | None:
        if self.measured is None or not self.baseline:
            return None
        return self.measured / self.baseline

    @property
    def met(self) -> bool | None:
        """Whether the target is met, or None if the figure for it is missing."""
        figure = self.ratio if self.target.of_ratio else self.measured
        return None if figure is None else self.target.holds(figure)
