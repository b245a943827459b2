"""One rank's engines, and its share of the lives of a stage."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple, Self

from runtime.distributed import process_group
from runtime.engines.pool import EnginePool
from runtime.engines.random_engine import RandomEngine
from runtime.llm.roles import Role
from runtime.store.budget import Budget
from sim.memory.recollection import Faculties
from sim.record import Week
from sim.rollout import Clock, Rollout
from sim.town.clock import TownClock
from sim.tree import Tree
from sim.week.clock import Society
from training.run.job import checkpoint_adapter
from training.run.plan import Plan

Stage = Literal["rollout", "validation", "test"]
FLOOR = -1  # in place of a checkpoint's number: the random engine

_PARTS = 1000  # of an agent-week, since ranks tally whole numbers


class Work(NamedTuple):
    trees: list[Tree]
    folder: Path

    @classmethod
    def of(cls, plan: Plan, stage: Stage, number: int) -> Self:
        """`number` is a rollout's iteration, or the checkpoint that lives held-out worlds."""
        if stage == "rollout":
            return cls(plan.rollout(number), plan.folder.rollout(number))
        if number == FLOOR:
            return cls(plan.held_out(stage), plan.folder.floor(stage))
        return cls(plan.held_out(stage), plan.folder.held_out(stage, number))

    @property
    def unlived(self) -> int:
        return sum(1 for tree in self.trees for _ in tree.unlived(self.folder))


class RolloutWorker:
    """Blocking on the outside, so that Ctrl-C reaches the stages in between, such as training."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._settings = plan, plan.manifest.settings
        policy = self._settings.policy
        referee = self._settings.referee.role(policy)
        self._roles = EnginePool(policy, referee, plan.lora_rank, plan.folder.vllm_log)
        self._faculties = Faculties.of(self._settings.mind, policy)
        self._runner = asyncio.Runner()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._runner:
            self.stop_engines()

    def stop_engines(self) -> None:
        self._runner.run(self._roles.stop())

    @staticmethod
    def agent_weeks() -> float:
        """Lived by all ranks since the launch."""
        return process_group.current().tally("agent-weeks") / _PARTS

    def live(
        self,
        stage: Stage,
        number: int,
        budget: Budget,
        on_progress: Callable[[], None] = lambda: None,
        on_week: Callable[[Week], None] = lambda week: None,
    ) -> None:
        ranks, work = process_group.current(), Work.of(self._plan, stage, number)

        def advance(agent_weeks: float) -> None:
            ranks.tally("agent-weeks", round(agent_weeks * _PARTS))
            on_progress()

        async def grow() -> None:
            clock = await self._clock(stage, number)
            await Rollout(clock, work.folder, advance, on_week, ranks, budget).grow(work.trees)

        self._runner.run(grow())

    async def _clock(self, stage: Stage, number: int) -> Clock:
        settings = self._settings
        if number == FLOOR:
            policy = Role(RandomEngine(), settings.policy)
        else:
            checkpoint = number - 1 if stage == "rollout" else number
            adapter = checkpoint_adapter(settings, self._plan.folder, checkpoint)
            policy = await self._roles.policy(adapter)
        referee = await self._roles.referee()
        society = Society(settings.world, self._plan.prompts, policy, referee, self._faculties)
        if settings.world.clock == "town":
            return TownClock(society, settings.town, self._faculties)
        return society
