"""The stages that need an engine: rollouts, and lives on held-out worlds."""

import asyncio
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Self

from eval.society.analysis import Analysis
from eval.wellbeing import Wellbeing, measure
from reward.life import score
from runtime.engines.ensemble import Ensemble
from runtime.engines.uniform import RandomEngine
from runtime.files import write_jsonl
from runtime.progress import progress, say
from runtime.roles import Role
from runtime.threads import Usage
from sim.casts import Split
from sim.memory.recollection import Faculties
from sim.record import Week
from sim.rollout import Clock, Rollout
from sim.town.clock import TownClock
from sim.town.store import write_cast
from sim.tree import Tree, mark_complete, read_rollout
from sim.week import Society
from training.job import Job
from training.plan import Plan


def _unlived(trees: Sequence[Tree], folder: Path) -> int:
    return sum(1 for tree in trees for _ in tree.unlived(folder))


class Simulator:
    """Blocking on the outside, so that Ctrl-C reaches the stages in between, such as training."""

    def __init__(self, plan: Plan, job: Job) -> None:
        self._plan = plan
        self._job = job
        policy = job.settings.policy
        referee = job.settings.referee.role(policy)
        self._roles = Ensemble(policy, referee, plan.lora_rank, job.folder.vllm_log)
        self._faculties = Faculties.of(job.settings.mind, policy)
        self._runner = asyncio.Runner()
        self._usage, self._agent_weeks = Usage(), 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._runner:
            self.stop_engine()

    def stop_engine(self) -> None:
        self._runner.run(self._roles.stop())

    def roll_out(self, iteration: int) -> Wellbeing:
        """With the adapter of the iteration before."""
        trees, folder = self._plan.rollout(iteration), self._job.folder.rollout(iteration)
        if self._job.settings.world.clock == "town":
            for tree in trees:
                write_cast(folder, tree.cast)
        return self._stage("rollout", iteration, trees, folder, self._job.adapter(iteration - 1))

    def evaluate(self, split: Split, checkpoint: int) -> Wellbeing:
        trees, folder = self._plan.held_out(split), self._job.folder.held_out(split, checkpoint)
        return self._stage(split, checkpoint, trees, folder, self._job.adapter(checkpoint))

    def floor(self) -> Wellbeing:
        """The validation worlds, lived by chance alone, before the checkpoints' referee."""
        settings, folder = self._job.settings, self._job.folder.floor
        trees = self._plan.held_out("validation")
        if weeks := _unlived(trees, folder):
            chance = Role(RandomEngine(), settings.policy)
            clock = self._runner.run(self._clock(chance))
            with progress("Random floor", weeks * settings.world.agents) as advance:
                self._runner.run(Rollout(clock, folder, advance).grow(trees))
        else:
            mark_complete(folder, trees)
        return measure(read_rollout(folder), settings.reward)

    async def _clock(self, policy: Role) -> Clock:
        referee = await self._roles.referee()
        world, town = self._job.settings.world, self._job.settings.town
        society = Society(world, self._plan.prompts, policy, referee, self._faculties)
        return TownClock(society, town, self._faculties) if world.clock == "town" else society

    def _stage(
        self, stage: str, iteration: int, trees: Sequence[Tree], folder: Path, adapter: Path | None
    ) -> Wellbeing:
        started, title = time.monotonic(), f"{stage.capitalize()} {iteration}"
        if weeks := _unlived(trees, folder):
            self._runner.run(self._live(title, weeks, trees, folder, adapter))
        else:
            mark_complete(folder, trees)
        recorded = read_rollout(folder)
        if stage == "rollout":
            recorded = self._analysed(recorded, iteration)
        wellbeing = measure(recorded, self._job.settings.reward)
        seconds = time.monotonic() - started
        if self._job.tracker.record(stage, iteration, wellbeing.metrics | {"seconds": seconds}):
            unit = "days" if self._job.settings.world.clock == "town" else "weeks"
            say(
                f"{title}: life reward {wellbeing.means['life_reward']:.3f} over "
                f"{wellbeing.agent_weeks} agent-{unit}, {seconds:.0f} s"
            )
            if (rate := wellbeing.behaviour["thought_cut_off_rate"]) > 0.5:
                say(f"{rate:.0%} of thoughts ran out of policy.thinking, and aren't trained on.")
        return wellbeing

    def _analysed(self, weeks: Iterable[Week], iteration: int) -> Iterator[Week]:
        """Hands the weeks on, since to read a long rollout again would be slow."""
        settings = self._job.settings
        analysis = Analysis(settings.world.year, settings.reward)
        for week in weeks:
            analysis.add(week)
            yield week
        write_jsonl(self._job.folder.analysis(iteration), [analysis.result()])  # JSON, on one line

    async def _live(
        self, title: str, weeks: int, trees: Sequence[Tree], folder: Path, adapter: Path | None
    ) -> None:
        world = self._job.settings.world
        clock = await self._clock(await self._roles.policy(adapter))
        with progress(title, weeks * world.agents) as advance:

            def on_progress(agent_weeks: float) -> None:
                advance(agent_weeks)
                self._agent_weeks += agent_weeks
                self._job.tracker.live({"agent_weeks": self._agent_weeks})

            await Rollout(clock, folder, on_progress, self._on_week).grow(trees)

    def _on_week(self, week: Week) -> None:
        self._usage = sum((life.usage for life in week.lives.values()), self._usage)
        scores = score(week.residents, self._job.settings.reward).values()
        reward = fmean(scored.life_reward for scored in scores)
        self._job.tracker.live({"life_reward": reward, "tokens_computed": self._usage.computed})
