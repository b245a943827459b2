"""The stages in which lives are lived, as the leader runs and records them."""

import time
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Literal, Self

from eval.society.analysis import Analysis
from eval.wellbeing import Wellbeing, measure
from reward.life import score
from runtime.distributed import process_group
from runtime.progress import progress, say
from runtime.store.budget import Budget
from runtime.store.files import write_jsonl
from sim.record import Week
from sim.tree import mark_complete, read_rollout
from sim.worlds.cast_file import write_cast
from training.run.job import Job, brief, budget_of
from training.run.plan import Plan
from training.stages.rollout_worker import FLOOR, RolloutWorker, Stage, Work

HeldOut = Literal["validation", "test"]


class Simulator:
    def __init__(self, plan: Plan, job: Job) -> None:
        self._plan, self._job, self._group = plan, job, process_group.current()
        run = brief(job.settings, job.folder)
        with self._group.order("plan", *run, plan.manifest.kind, plan.trains):
            self._shift = RolloutWorker(plan)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._shift:
            if not any(error):  # while all ranks still watch each other
                self.stop_engine()

    def stop_engine(self) -> None:
        with self._group.order("stop engines"):
            self._shift.stop_engines()

    def roll_out(self, iteration: int) -> Wellbeing:
        """With the adapter of the iteration before."""
        if self._job.settings.world.clock == "town":
            for tree in self._plan.rollout(iteration):
                write_cast(self._job.folder.rollout(iteration), tree.cast)
        return self._stage("rollout", iteration)

    def evaluate(self, split: HeldOut, checkpoint: int) -> Wellbeing:
        return self._stage(split, checkpoint)

    def floor(self, split: HeldOut = "validation") -> Wellbeing:
        """Those worlds, lived by chance alone, before the checkpoints' referee."""
        return measure(self._lived(split, FLOOR, "Random floor"), self._job.settings.reward)

    def _stage(self, stage: Stage, number: int) -> Wellbeing:
        started, title = time.monotonic(), f"{stage.capitalize()} {number}"
        recorded = self._lived(stage, number, title)
        if stage == "rollout":
            recorded = self._analysed(recorded, number)
        wellbeing = measure(recorded, self._job.settings.reward)
        seconds = time.monotonic() - started
        if self._job.tracker.record(stage, number, wellbeing.metrics | {"seconds": seconds}):
            unit = "days" if self._job.settings.world.clock == "town" else "weeks"
            say(
                f"{title}: life reward {wellbeing.means['life_reward']:.3f} over "
                f"{wellbeing.agent_weeks} agent-{unit}, {seconds:.0f} s"
            )
            if (rate := wellbeing.behaviour["thought_cut_off_rate"]) > 0.5:
                say(f"{rate:.0%} of thoughts ran out of policy.thinking, and aren't trained on.")
        return wellbeing

    def _lived(self, stage: Stage, number: int, title: str) -> Iterator[Week]:
        work = Work.of(self._plan, stage, number)
        budget = budget_of(self._job.settings, self._job.folder)
        if not (weeks := work.unlived):
            mark_complete(work.folder, work.trees)
        elif not budget.is_spent():
            self._live(stage, number, title, weeks, budget)
            budget.spend()
        if budget.is_spent() and work.unlived:
            raise budget.stop()
        return read_rollout(work.folder)

    def _live(self, stage: Stage, number: int, title: str, weeks: int, budget: Budget) -> None:
        shown = self._shift.agent_weeks()
        with progress(title, weeks * self._job.settings.world.agents) as advance:

            def on_progress() -> None:
                nonlocal shown
                before, shown = shown, self._shift.agent_weeks()
                advance(shown - before)
                self._job.tracker.live({"agent_weeks": shown})

            def on_week(week: Week) -> None:
                if number != FLOOR:
                    scores = score(week.residents, self._job.settings.reward).values()
                    reward = fmean(scored.life_reward for scored in scores)
                    live = {"life_reward": reward, "tokens_computed": budget.computed}
                    self._job.tracker.live(live)

            with self._group.order("live", stage, number):
                self._shift.live(stage, number, budget, on_progress, on_week)

    def _analysed(self, weeks: Iterable[Week], iteration: int) -> Iterator[Week]:
        """Hands the weeks on, since to read a long rollout again would be slow."""
        settings = self._job.settings
        analysis = Analysis(settings.world.year, settings.reward)
        for week in weeks:
            analysis.add(week)
            yield week
        write_jsonl(self._job.folder.analysis(iteration), [analysis.result()])  # JSON, on one line
