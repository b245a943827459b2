"""What a benchmark is: cases, a way to play one, and perhaps a way to judge what was played."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, TypeVar

from eval.benchmarks.settings import BenchSettings
from eval.benchmarks.table import Seat, Table
from reward.settings import RewardSettings
from runtime.llm.templates import Templates
from sim.memory.settings import MindSettings
from sim.settings import RefereeSettings, WorldSettings

D = TypeVar("D")
# A metric that doesn't apply to a case is left out. One that failed is None, and counts as missing.
Scores = Mapping[str, float | None]
SHARE = (0, 1)


@dataclass(frozen=True)
class Metric:
    """Its value is the mean over the cases that have it."""

    name: str
    better: Literal["higher", "lower", "neither"] = "higher"
    # Whose replies it depends on, beside the policy's. Scores pair only if these are the same.
    seats: tuple[Seat, ...] = ()
    span: tuple[float, float] | None = None  # of its possible values, which its interval keeps to


@dataclass(frozen=True)
class Case(Generic[D]):
    id: str
    data: D  # JSON's types, dataclasses or pydantic models; a case is known by their content
    unit: str = ""  # shared by cases that aren't independent, so that intervals count them as one


@dataclass(frozen=True)
class Outcome:
    scores: Scores
    details: Mapping[str, Any] = field(default_factory=dict)  # saved as JSON, and given to `judge`


@dataclass(frozen=True)
class Setup:
    """The settings that a benchmark may read."""

    bench: BenchSettings = field(default_factory=BenchSettings)
    world: WorldSettings = field(default_factory=WorldSettings)
    referee: RefereeSettings = field(default_factory=RefereeSettings)
    reward: RewardSettings = field(default_factory=RewardSettings)
    mind: MindSettings = field(default_factory=MindSettings)


class Benchmark(ABC, Generic[D]):
    name: ClassVar[str]
    revision: ClassVar[int] = 1  # raised when the code would score the same case otherwise
    reads_data: ClassVar[bool] = False  # whether --data means something to it

    metrics: Sequence[Metric]  # the first is the headline
    note = ""  # a caveat that goes under every table of its scores
    tokens = 1024  # about how many a case's threads hold at once, to fill the KV budget by

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.seed = setup.bench.seed
        self.data = setup.bench.data

    @abstractmethod
    def cases(self) -> Sequence[Case[D]]:
        """All of them. `--limit` takes the first ones, so any beginning is a fair sample."""

    @abstractmethod
    async def play(self, case: Case[D], table: Table) -> Outcome:
        """Scores the metrics that need no judge."""

    async def judge(self, case: Case[D], details: Mapping[str, Any], table: Table) -> Outcome:
        """Scores those whose seats include the judge, from the saved details of `play`."""
        raise NotImplementedError(f"{self.name} has judged metrics, so it needs a judge method")

    def conditions(self) -> Mapping[str, Any]:
        """The settings that change how a case is played or scored, by their keys."""
        return {}

    def judging_conditions(self) -> Mapping[str, Any]:
        """Those that change only how it is judged."""
        return {}

    async def baselines(self, cases: Sequence[Case[D]]) -> Mapping[str, Sequence[Scores]]:
        """Each case's scores under policies that need no model, to print beside the results."""
        return {}

    @cached_property
    def prompts(self) -> Templates:
        """From the folder `prompts` beside a shipped benchmark's module."""
        own = self.setup.bench.prompts
        overrides = own / self.name if own and (own / self.name).exists() else None
        shipped = Path(inspect.getfile(type(self))).with_name("prompts")
        return Templates([shipped], overrides, "bench.prompts")
