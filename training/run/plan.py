"""Everything that can be known, and refused, before any long work and before any write."""

import math
import os
import re
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from eval.benchmarks.suite import Suite
from reward.rewards import plugin_digest
from runtime.engines.checks import describe
from runtime.engines.pool import check_roles
from runtime.errors import BadInput
from runtime.store.folder import RunFolder
from sim.templates import Prompts
from sim.tree import Tree
from sim.worlds import casts
from sim.worlds.casts import Pool, Split
from training.run.manifest import Kind, Manifest, model_digests, role_digests
from training.run.origin import Origin
from training.run.personas import fit
from training.run.preflight import preflight
from training.settings import Settings
from training.stages.evaluate import suite_of
from training.stages.forks import forked
from training.trainer.replay.prompts import replay_digests


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    folder: RunFolder
    prompts: Prompts
    pools: dict[Split, list[Pool]]  # a simulation has one, the whole world, as `train`
    lora_rank: int | None  # that the engine has to serve
    suite: Suite | None  # the benchmarks that each checkpoint sits
    trains: bool
    origin: Origin | None = None

    def rollout(self, iteration: int) -> list[Tree]:
        """Each iteration has new casts and new luck."""
        settings = self.manifest.settings
        world, keys = settings.world, ("train", settings.seed, iteration)
        if self.manifest.kind == "simulation":
            (cast,) = casts.draw(self.pools["train"], 1, world.agents, *keys)
            return [Tree.unforked(cast, world.weeks)]
        count = settings.fork.worlds
        pools = self.pools["train"]
        turn = count * (iteration - 1) % len(pools)  # so that every listed world has its turn
        drawn = casts.draw(pools[turn:] + pools[:turn], count, world.agents, *keys)
        if not settings.accept.forks:
            return [Tree.unforked(cast, world.weeks) for cast in drawn]
        return [forked(cast, world.weeks, settings.fork) for cast in drawn]

    def held_out(self, split: Split) -> list[Tree]:
        """The same for every checkpoint, and for runs that differ in `seed`."""
        world, evaluation = self.manifest.settings.world, self.manifest.settings.eval
        count = evaluation.test_worlds if split == "test" else evaluation.validation_worlds
        drawn = casts.draw(self.pools[split], count, world.agents, split, world.split_seed)
        return [Tree.unforked(cast, evaluation.weeks) for cast in drawn]


def make_plan(
    settings: Settings,
    kind: Kind,
    out: Path | None,
    config: str,
    trains: bool,
    origin: Origin | None = None,
) -> Plan:
    """With no `out`, the folder is named after `config` and the settings, so a command resumes."""
    policy = settings.policy
    if trains:
        check_trainable(settings)
    plugin = reward_digests(settings)
    prompts = Prompts(settings.world.prompts)
    pools: dict[Split, list[Pool]]
    if kind == "training":
        pools = casts.split_worlds(settings.world)
    else:
        pools = {"train": [casts.whole_world(settings.world)]}
    referee = settings.referee.role(policy)
    lora_rank = check_roles(policy, referee, settings.train.rank if trains else None)
    digests = {
        "the worlds": casts.digest([pool for split in pools.values() for pool in split]),
        "the prompts": prompts.digest,
        **plugin,
        **(replay_digests(settings.train.replay) if kind == "training" else {}),
    }
    for role in filter(None, (policy, referee)):
        digests |= role_digests(role) | model_digests(role)
    digests |= origin.digests if origin else {}
    manifest = Manifest(kind, settings, digests, describe(policy))
    name = re.sub(r"[^\w.-]+", "-", Path(config).stem)
    folder = RunFolder(out.expanduser() if out else Path("runs", f"{name}-{manifest.fingerprint}"))
    if origin:
        origin.check(manifest, folder)
        manifest = replace(manifest, first_contexts=manifest.contexts_since(origin.manifest))
    manifest = manifest.resuming(folder)
    check_rule_fits(manifest, folder)
    pools = fit(pools, settings, manifest.first_contexts)
    preflight(settings, prompts, [pool for split in pools.values() for pool in split])
    suite = suite_of(settings) if trains and settings.bench.names else None
    if suite:
        suite.check(suite.roles)
    return Plan(manifest, folder, prompts, pools, lora_rank, suite, trains, origin)


def reward_digests(settings: Settings) -> dict[str, str]:
    """Under the setting's own key, a plug-in's content takes the place of its path in a run."""
    digest = plugin_digest(settings.reward)
    return {"reward.name": digest} if digest else {}


def check_rule_fits(manifest: Manifest, folder: RunFolder) -> None:
    """A rollout that has begun keeps its shape, so its rule can't change to one of the other."""
    if manifest.kind == "simulation" or not folder.rollout(1).exists():
        return
    was, now = Manifest.read(folder).settings.accept, manifest.settings.accept
    if was.forks != now.forks:
        shape, fitting = ("forked", "fork or random") if was.forks else ("unforked", "advantage")
        raise BadInput(
            f"accept.rule: {now.rule} doesn't fit the {shape} rollouts of {folder.root}. Use "
            f"{fitting} here, or start a new run with accept.rule={now.rule}."
        )


def check_trainable(settings: Settings) -> None:
    if settings.policy.engine == "random":
        raise BadInput(
            "policy.engine: the random engine has no model to train. Use transformers or vllm, "
            "or `lifereward simulate` for a run without a model."
        )
    if settings.policy.engine == "openai":
        raise BadInput(
            "policy.engine: the openai engine gives no token ids to train on. Use transformers or "
            "vllm, or `lifereward simulate`."
        )
    if settings.train.qlora and not find_spec("bitsandbytes"):
        raise BadInput("train.qlora: needs bitsandbytes. Install it with `scripts/setup gpu`.")
    if settings.train.qlora and os.environ.get("ACCELERATE_USE_FSDP") == "true":
        raise BadInput("train.qlora: FSDP can't shard a 4-bit base. Use one or the other.")
    sampling = settings.policy.sampling
    if settings.accept.forks and (sampling.temperature == 0 or sampling.top_k == 1):
        raise BadInput(
            "policy.sampling: with temperature=0 or top_k=1 all branches are alike, and nothing "
            "can be accepted. Raise it."
        )
    if (settings.train.batch_tokens or math.inf) < settings.policy.context:
        raise BadInput(
            f"train.batch_tokens: must be at least policy.context ({settings.policy.context}), "
            "so that every sample fits a batch uncut. If memory is short, also set "
            "train.gradient_checkpointing=true."
        )
