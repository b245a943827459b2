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
    model: str
    quick: bool  # the smallest sizes that still take every path
    scratch: Path  # an empty folder, removed afterwards


@dataclass(frozen=True)
class Target:
    bound: Literal["at most", "at least", "under"]
    value: float
    of_ratio: bool = False  # else of the measured figure

    def holds(self, figure: float) -> bool:
        return bool(_HOLDS[self.bound](figure, self.value))


@dataclass(frozen=True)
class Row:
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
        figure = self.ratio if self.target.of_ratio else self.measured
        return None if figure is None else self.target.holds(figure)
