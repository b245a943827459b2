"""Estimates what each stage of a run will use, with no weights or server. It writes nothing."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from eval.audit.contrasts import rank_contrasts
from eval.benchmarks import playing
from eval.benchmarks.catalogue import Entry
from eval.benchmarks.suite import Suite
from lifereward.commands.estimate.lives import roll_out_part
from lifereward.commands.estimate.mock_models import Cost, MockModels
from lifereward.commands.estimate.warm_start import warm_start_cost
from lifereward.commands.process import command
from lifereward.terminal.tables import print_estimate, show
from sim.environment import Environment
from sim.tree import Tree
from training.run.first_defaults import settings_for_run
from training.run.manifest import Kind
from training.run.plan import check_trainable
from training.run.worlds import Worlds
from training.settings import Settings
from training.stages.referee_audit import referee_to_audit

_ENOUGH_CALLS = 500  # no further case of a benchmark is played once this many calls have been made


def print_dry_run(
    config: str, overrides: Sequence[str], kind: Kind, trains: bool, as_json: bool
) -> None:
    """Prints the settings and their estimated cost. Unless `trains`, that is of one rollout."""
    with command():
        estimated = estimate(settings_for_run(config, overrides, kind, out=None), kind, trains)
    show(estimated, as_json, print_estimate)


def estimate(settings: Settings, kind: Kind, trains: bool) -> dict[str, Any]:
    """Returns the cost of the whole run, however much of it is done.

    Unlike a run's plan, it asks nothing of this machine or of any server.
    """
    if trains:
        check_trainable(settings)
    without_encoder = settings.mind.model_copy(update={"relevance": "lexical"})
    worlds = Worlds.load(settings.model_copy(update={"mind": without_encoder}), kind).fitted()
    stages = asyncio.run(_stages(worlds, trains))
    return {
        "settings": settings.model_dump(mode="json"),
        "stages": {stage: _rounded(cost) for stage, cost in stages.items()},
        "total": _rounded(sum(stages.values(), Cost())),
        "gpu": _gpu(settings, stages, trains),
    }


def _gpu(settings: Settings, stages: dict[str, Cost], trains: bool) -> dict[str, Any] | None:
    if not settings.policy.has_tokenizer:
        return None
    from lifereward.commands.estimate.gpu import gpu_estimate  # these import torch
    from runtime.models.architecture import is_known
    from runtime.models.loading import load_config

    is_sized = is_known(load_config(settings.policy.model))
    return gpu_estimate(settings, stages, trains) if is_sized else None


def _rounded(cost: Cost) -> dict[str, int]:
    return {name: round(amount) for name, amount in asdict(cost).items()}


async def _stages(worlds: Worlds, trains: bool) -> dict[str, Cost]:
    """Returns each stage's cost, summed over all the times that it runs."""
    settings = worlds.settings
    texts = []
    for pool in worlds.pools["train"]:
        texts += [persona.about for persona in pool.personas]

    async def held_out_cost(trees: Sequence[Tree], random_baseline: bool = False) -> Cost:
        part = await roll_out_part(trees, settings, texts, random_baseline)
        return part.cost(trees)

    trees = worlds.for_iteration(1)
    rollout = await roll_out_part(trees, settings, texts, for_training=worlds.kind == "training")
    casts = [tree.cast.world.model_dump_json(exclude_defaults=True).encode() for tree in trees]
    one_rollout = rollout.cost(trees) + Cost(disk=sum(map(len, casts)))
    if not trains:
        return {"rollout": one_rollout}

    adapter_bytes, optimizer_bytes = _checkpoint_bytes(settings)
    checkpoint = Cost(disk=adapter_bytes + optimizer_bytes)
    iterations = settings.iterations
    evaluations = 1 + len(settings.eval.checkpoints(iterations))  # the base's is the first
    validation, test = worlds.held_out("validation"), worlds.held_out("test")
    stages = {}
    if settings.warm.source:
        stages["warm start"] = await warm_start_cost(worlds, texts) + Cost(disk=adapter_bytes)
        iterations -= 1
    stages |= {
        "rollout": one_rollout * iterations,
        "train": (rollout.training(trees, settings) + checkpoint) * iterations,
        "validation": await held_out_cost(validation) * evaluations,
        "floor": await held_out_cost(validation, random_baseline=True),
    }
    if test:
        stages["floor"] += await held_out_cost(test, random_baseline=True)
        stages["test"] = await held_out_cost(test) * 2  # the base and the best
    if referee := referee_to_audit(settings):
        mocks = MockModels(texts)
        seated = mocks.role(settings.policy), mocks.role(referee)
        await rank_contrasts(
            Environment.of(settings.environment).with_models(*seated), lambda _: None
        )
        stages["audit"] = mocks.spent()
    if settings.bench.names:
        suite = settings.suite()
        for entry in suite.entries:
            cost = await _benchmark(suite, entry, texts)
            stages[f"bench/{entry.benchmark.name}"] = cost * evaluations
    return stages


async def _benchmark(suite: Suite, entry: Entry, texts: Sequence[str]) -> Cost:
    """Returns a benchmark's cost, scaled up from its first cases, which are a fair sample."""
    mocks, benchmark = MockModels(texts), entry.benchmark
    roles = {seat: mocks.role(role) for seat, role in suite.roles.items()}
    roles["policy"] = roles["policy"].under_test(suite.bench.constrained)
    total, played = Cost(), 0
    for case in entry.cases.values():
        if total.calls >= _ENOUGH_CALLS:
            break
        with entry.blamed(f"in case {case.id}"):
            rows = [await playing.play(benchmark, case, roles)]
            if playing.seats_of(benchmark, judged=True):
                rows.append(await playing.judge(benchmark, case, rows[0], roles))
        files = (json.dumps(row, indent=2, ensure_ascii=False).encode() for row in rows)
        total += mocks.spent() + Cost(disk=sum(map(len, files)))
        played += 1
    return total * (len(entry.cases) / played)


def _checkpoint_bytes(settings: Settings) -> tuple[int, int]:
    """Returns the size of an adapter, and of the optimiser's state. Both are in float32."""
    from training.trainer.memory import adapter_bytes, trained_bytes  # imports torch

    adapter = adapter_bytes(settings.policy, settings.train)
    moments = 2 * trained_bytes(adapter, settings.train)  # Adam keeps two
    return adapter, moments if settings.train.init == "continue" else 0
