"""What a run will use, stage by stage, found without weights, servers or writing."""

import asyncio
import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from eval.benchmarks import playing
from eval.benchmarks.catalogue import Entry
from eval.benchmarks.suite import Suite
from lifereward.commands.estimate.lives import live_part
from lifereward.commands.estimate.mock_models import Cost, MockModels
from runtime.store.folder import RunFolder
from sim.templates import Prompts
from sim.worlds import casts
from sim.worlds.casts import Pool, Split
from training.run.manifest import Kind, Manifest
from training.run.personas import fit
from training.run.plan import Plan, check_trainable
from training.settings import Settings
from training.stages.evaluate import suite_of

_CALLS = 500  # further cases of a benchmark are played until so many are made


def estimate(settings: Settings, kind: Kind, trains: bool) -> dict[str, Any]:
    """Of the whole run, however much of it is done."""
    if trains:
        check_trainable(settings)
    stages = asyncio.run(_stages(_plan(settings, kind, trains)))
    return {
        "settings": settings.model_dump(mode="json"),
        "stages": {stage: _rounded(cost) for stage, cost in stages.items()},
        "total": _rounded(sum(stages.values(), Cost())),
    }


def _rounded(cost: Cost) -> dict[str, int]:
    return {name: round(amount) for name, amount in asdict(cost).items()}


def _plan(settings: Settings, kind: Kind, trains: bool) -> Plan:
    """Unlike a run's, it asks nothing of this machine or of any server."""
    mind = settings.mind.model_copy(update={"relevance": "lexical"})
    settings = settings.model_copy(update={"mind": mind})
    world = settings.world
    pools: dict[Split, list[Pool]] = (
        casts.split_worlds(world) if kind == "training" else {"train": [casts.whole_world(world)]}
    )
    return Plan(
        manifest=Manifest(kind, settings, {}),
        folder=RunFolder(Path()),
        prompts=Prompts(world.prompts),
        pools=fit(pools, settings),
        lora_rank=None,
        suite=suite_of(settings) if trains and settings.bench.names else None,
        trains=trains,
    )


async def _stages(plan: Plan) -> dict[str, Cost]:
    settings = plan.manifest.settings
    texts = [persona.about for pool in plan.pools["train"] for persona in pool.personas]
    live = partial(
        live_part, settings=settings, prompts=plan.prompts, mocks_for=partial(MockModels, texts)
    )
    trees = plan.rollout(1)
    rollout = await live(trees)
    if not plan.trains:
        return {"rollout": rollout.cost(trees)}
    iterations, adapter = settings.iterations, Cost(disk=_adapter_bytes(settings))
    validation, test = plan.held_out("validation"), plan.held_out("test")
    checkpoints = 1 + len(settings.eval.checkpoints(iterations))
    stages = {
        "rollout": rollout.cost(trees) * iterations,
        "train": (rollout.training(trees, settings) + adapter) * iterations,
        "validation": (await live(validation)).cost(validation) * checkpoints,
        "floor": (await live(validation, by_chance=True)).cost(validation),
    }
    if test:
        stages["floor"] += (await live(test, by_chance=True)).cost(test)
        stages["test"] = (await live(test)).cost(test) * 2  # the base and the best
    if suite := plan.suite:
        for entry in suite.entries:
            cost = await _benchmark(suite, entry, texts)
            stages[f"bench/{entry.benchmark.name}"] = cost * checkpoints
    mode = settings.wandb.mode
    if (os.environ.get("WANDB_MODE") if mode == "auto" else mode) != "disabled":
        stages["wandb"] = adapter * iterations
    return stages


async def _benchmark(suite: Suite, entry: Entry, texts: Sequence[str]) -> Cost:
    """From its first cases, which are a fair sample."""
    mocks, benchmark = MockModels(texts), entry.benchmark
    roles = {seat: mocks.role(role) for seat, role in suite.roles.items()}
    roles["policy"] = roles["policy"].examined(suite.bench.constrained)
    total, played = Cost(), 0
    for case in entry.cases.values():
        if total.calls >= _CALLS:
            break
        with entry.blamed(f"in case {case.id}"):
            rows = [await playing.play(benchmark, case, roles)]
            if playing.seats_of(benchmark, judged=True):
                rows.append(await playing.judge(benchmark, case, rows[0], roles))
        files = (json.dumps(row, indent=2, ensure_ascii=False).encode() for row in rows)
        total += mocks.spent() + Cost(disk=sum(map(len, files)))
        played += 1
    return total * (len(entry.cases) / played)


def _adapter_bytes(settings: Settings) -> int:
    """peft keeps an adapter in float32, whatever the model is in."""
    import torch
    from peft import get_peft_model
    from transformers import AutoModelForCausalLM

    from runtime.models import loading
    from training.trainer.adapters import adapter_config

    if start := settings.policy.adapter:
        loading.adapter_rank(start)
        return (start / loading.ADAPTER_WEIGHTS).stat().st_size
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(
            loading.load_config(settings.policy.model), trust_remote_code=False
        )
        lora = adapter_config(model.config, settings.train)
        return 4 * int(get_peft_model(model, lora).get_nb_trainable_parameters()[0])
