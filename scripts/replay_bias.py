"""Measures replay's bias: what its best option of a turn gains over its worst, in real forks.

    python -m scripts.replay_bias RUN [--iteration N] [--turns 100]

In a real fork, the model answers everything that follows from the change, for every resident.
"""

import asyncio
from collections import defaultdict
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import typer

from eval.paired import mean_difference
from reward.rewards import load_reward
from runtime.engines.admission import Admission
from runtime.engines.pool import running
from runtime.llm.conversation import TurnKey
from runtime.seeds import derive, shuffled
from runtime.store.files import read_jsonl
from runtime.store.folder import RunFolder
from runtime.tasks import together
from sim.environment import Environment
from sim.rollout import weeks_with_starts
from sim.siblings import Change
from training.run.checkpoints import checkpoint_adapter
from training.run.manifest import Manifest
from training.trainer.samples import SAMPLES_VERSION

_Row = dict[str, Any]


class Lead(NamedTuple):
    """What a turn's best option is worth over its worst."""

    kind: str
    replayed: float
    forked: float


async def measure(folder: RunFolder, iteration: int, turns: int) -> list[Lead]:
    settings = Manifest.read(folder).settings
    reward, admission = load_reward(settings.reward), Admission()
    samples = read_jsonl(folder.samples(iteration), SAMPLES_VERSION)
    valued = [(sample, turn) for sample in samples for turn in sample["turns"]]
    drawn = [valued[number] for number in shuffled(range(len(valued)), "bias")[:turns]]
    weeks = {
        (cast.name, week.node.week): (cast, before, week)
        for cast, of_the_world in weeks_with_starts(folder.rollout(iteration))
        for before, week in of_the_world
    }

    async def in_a_fork(sample: _Row, key: TurnKey, reply: str) -> float:
        name, (cast, before, week) = sample["resident"], weeks[sample["world"], sample["week"]]
        change = Change(name, key, reply, seed=derive(cast.seed, sample["week"], name, str(key)))
        async with admission.admit(environment.engine_share):
            fork = await environment.sibling(cast, week, before, change, reacts=True)
        lived, _ = await environment.replaying(fork.laid_over(week)).step(cast, week.node, before)
        earlier = range(max(1, sample["week"] - settings.fork.window + 1), sample["week"])
        return reward([*(weeks[cast.name, number][2] for number in earlier), lived])[name]

    async def lead(sample: _Row, turn: _Row) -> Lead:
        key = TurnKey(*turn["key"])
        worst, *_, best = sorted(turn["alternatives"], key=itemgetter("value"))
        high, low = await together(in_a_fork(sample, key, each["reply"]) for each in (best, worst))
        return Lead(key.kind, best["value"] - worst["value"], high - low)

    policy = settings.policy.with_adapter(checkpoint_adapter(settings, folder, iteration - 1))
    if settings.world.scenes:
        raise SystemExit("This run has scenes, whose turns are valued with the models already.")
    async with running(policy, settings.referee.role(settings.policy)) as roles:
        environment = Environment.of(settings.environment).with_models(*roles)
        return await together(lead(sample, turn) for sample, turn in drawn)


def table(leads: list[Lead]) -> str:
    by_kind = defaultdict(list)
    for lead in leads:
        by_kind[f"`{lead.kind}`"].append(lead)
    lines = [
        "| Turn | Count | Lead in replay | In real forks | Bias, with 95% interval | Same sign |",
        "|---|--:|--:|--:|---|--:|",
    ]
    for kind, own in [*sorted(by_kind.items()), ("All", leads)]:
        if len(own) > 1:
            bias = mean_difference([lead.replayed - lead.forked for lead in own])
            low, high = bias.interval or (bias.value, bias.value)
            lines.append(
                f"| {kind} | {len(own)} | {fmean(lead.replayed for lead in own):.4f} "
                f"| {fmean(lead.forked for lead in own):.4f} "
                f"| {bias.value:+.4f} ({low:+.4f} to {high:+.4f}) "
                f"| {fmean(lead.forked > 0 for lead in own):.0%} |"
            )
    return "\n".join(lines)


def main(run: Path, iteration: int = 1, turns: int = 100) -> None:
    print(table(asyncio.run(measure(RunFolder(run), iteration, turns))))


if __name__ == "__main__":
    typer.run(main)
