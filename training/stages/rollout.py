"""The rollout stage: the model lives the training worlds, or the held-out ones."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from eval.society.analysis import Analysis
from eval.wellbeing import Wellbeing, measure
from reward.life import score
from runtime.distributed import process_group
from runtime.progress import progress, say
from runtime.store.files import write_jsonl
from runtime.store.stamps import read_stamp, write_stamp
from sim.record import Week
from sim.rollout import Rollout, delete_unsound_weeks
from sim.tree import Tree, mark_complete, read_rollout
from sim.worlds.cast_file import write_cast
from training.run.identity import held_out_inputs, rollout_inputs
from training.run.job import Job, on_every_rank
from training.run.worlds import HeldOut
from training.stages.load import logging_load
from training.stages.siblings import has_siblings, sample_siblings

_Stage = Literal["rollout"] | HeldOut
_PARTS = 1000  # of an agent-week, since the ranks' shared counter takes whole numbers


def rollout_stage(job: Job, iteration: int) -> Wellbeing:
    """Rolls out the iteration's training worlds, with the checkpoint before it."""
    started = time.monotonic()
    open_rollout(job, iteration)
    with logging_load(job, "rollout", iteration):
        weeks = _roll_out(job, "rollout", iteration)
    lives = measure(_analysing(job, iteration, weeks), job.settings.reward)
    if has_siblings(job):
        with logging_load(job, "siblings", iteration):
            lives = replace(lives, usage=lives.usage + sample_siblings(job, iteration))
    return _logged(job, "rollout", iteration, lives, started)


def open_rollout(job: Job, iteration: int) -> None:
    """Writes what the iteration's rollout rests on into its folder."""
    work = _Work.of(job, "rollout", iteration)
    for tree in work.trees:
        write_cast(work.folder, tree.cast)
    work.stamp(job)


def roll_out_held_out(job: Job, split: HeldOut, checkpoint: int) -> Wellbeing:
    """Has a checkpoint live the validation or the test worlds."""
    started = time.monotonic()
    with logging_load(job, split, checkpoint):
        lives = _held_out(job, split, checkpoint)
    return _logged(job, split, checkpoint, lives, started)


def roll_out_random_baseline(job: Job, split: HeldOut) -> Wellbeing:
    """Has chance live the validation or the test worlds, before the checkpoints' referee."""
    return _held_out(job, split, None)


def _held_out(job: Job, split: HeldOut, checkpoint: int | None) -> Wellbeing:
    lives = measure(_roll_out(job, split, checkpoint), job.settings.reward, job.plan.yardsticks)
    return replace(lives, units=job.plan.worlds.units(split))


@dataclass(frozen=True)
class _Work:
    """One rollout: its worlds, its folder, and who plays."""

    title: str
    trees: list[Tree]
    folder: Path
    checkpoint: int | None  # None for the random baseline
    inputs: dict[str, Any]  # all that its weeks rest on

    @classmethod
    def of(cls, job: Job, stage: _Stage, number: int | None) -> "_Work":
        """`number` is a rollout's iteration, a held-out world's checkpoint, or None for chance."""
        worlds, folder, title = job.plan.worlds, job.folder, f"{stage.capitalize()} {number}"
        if stage == "rollout":
            assert number, "iterations count from 1"
            sampler = job.settings.sampler_of(number)
            inputs = rollout_inputs(job.manifest, folder, number)
            return cls(title, worlds.for_iteration(number), folder.rollout(number), sampler, inputs)
        trees = worlds.held_out(stage)
        if number is None:
            chance = job.manifest.lives_conditions
            return cls("Random baseline", trees, folder.random_baseline(stage), None, chance)
        inputs = held_out_inputs(job.manifest, folder, number)
        return cls(title, trees, folder.held_out(stage, number), number, inputs)

    def stamp(self, job: Job) -> None:
        if not read_stamp(self.folder):  # the first release lived what it holds, and didn't check
            delete_unsound_weeks(self.folder, self.trees, job.settings.environment)
        write_stamp(self.folder, self.inputs)

    def missing_weeks(self) -> int:
        return sum(len(list(tree.missing(self.folder))) for tree in self.trees)


def _roll_out(job: Job, stage: _Stage, number: int | None) -> Iterator[Week]:
    """Rolls out what the folder lacks, and returns all of its weeks."""
    work, budget = _Work.of(job, stage, number), job.budget
    work.stamp(job)
    missing = work.missing_weeks()
    if not missing:
        mark_complete(work.folder, work.trees)
    elif not budget.is_spent():
        _roll_out_share(job, stage, number, missing * job.settings.world.agents)
        budget.spend()
    if budget.is_spent() and work.missing_weeks():
        raise budget.stop()
    return read_rollout(work.folder)


@on_every_rank
def _roll_out_share(job: Job, stage: _Stage, number: int | None, agent_weeks: int) -> None:
    work, group = _Work.of(job, stage, number), process_group.current()
    shown = group.counter("agent-weeks") / _PARTS
    live = partial(job.tracker.mirror.live, stage)

    def on_week(week: Week) -> None:
        if work.checkpoint is not None:
            scores = score(week.residents, job.settings.reward).values()
            reward = fmean(scored.life_reward for scored in scores)
            live({"life_reward": reward, "tokens_computed": job.budget.computed})

    with progress(work.title, agent_weeks) as advance:

        def on_progress(more: float) -> None:
            nonlocal shown
            by_all_ranks = group.counter("agent-weeks", round(more * _PARTS)) / _PARTS
            advance(by_all_ranks - shown)
            shown = by_all_ranks
            live({"agent_weeks": shown})

        environment = job.engines.run(job.environment(work.checkpoint, stage != "rollout"))
        rollout = Rollout(environment, work.folder, on_progress, on_week, group, job.budget)
        with _keeping_states(job) if stage == "rollout" and job.plan.trains else nullcontext():
            job.engines.run(rollout.run(work.trees))


@contextmanager
def _keeping_states(job: Job) -> Iterator[None]:
    """Has the engine hand the trainer what it computes in the layers that the two have alike."""
    policy, train, states = job.settings.policy, job.settings.train, job.frozen_states
    if states and (states.is_full or not train.history):
        states.clear()
    alike = not (train.qlora or policy.adapter)
    job.engines.run(job.engines.keep_states(policy, states if alike else None))
    yield
    job.engines.run(job.engines.keep_states(policy, None))


def _analysing(job: Job, iteration: int, weeks: Iterable[Week]) -> Iterator[Week]:
    """Writes the weeks' analysis while it hands them on."""
    analysis = Analysis(job.settings.world.year, job.settings.reward)
    yield from analysis.adding(weeks)
    write_jsonl(job.folder.analysis(iteration), [analysis.result()])  # JSON, on one line


def _logged(
    job: Job, stage: _Stage, number: int, wellbeing: Wellbeing, started: float
) -> Wellbeing:
    seconds = time.monotonic() - started
    is_new = job.tracker.record(stage, number, wellbeing.metrics | {"seconds": seconds})
    if is_new:
        unit = "days" if job.settings.world.clock == "town" else "weeks"
        say(
            f"{stage.capitalize()} {number}: life reward {wellbeing.means['life_reward']:.3f} over "
            f"{wellbeing.agent_weeks} agent-{unit}, {seconds:.0f} s"
        )
        cut_off = wellbeing.behaviour["thought_cut_off_rate"]
        if cut_off > 0.5:
            say(f"{cut_off:.0%} of thoughts ran out of policy.thinking, and aren't trained on.")
    return wellbeing
