"""Everything that can be known, and refused, before any long work and before any write."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from runtime.engines.host import check_role, describe
from runtime.errors import BadInput
from runtime.files import read_text, text_digest
from runtime.folder import RunFolder
from sim import casts
from sim.casts import Pool, Split
from sim.tree import Tree
from sim.wording import Prompts
from training.forks import forked
from training.manifest import Kind, Manifest
from training.rehearsal import rehearse
from training.settings import Settings


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    folder: RunFolder
    prompts: Prompts
    pools: dict[Split, list[Pool]]  # a simulation has one, the whole world, as `train`
    lora_rank: int | None  # that the engine has to serve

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
        return [forked(cast, world.weeks, settings.fork) for cast in drawn]

    def held_out(self, split: Split) -> list[Tree]:
        """The same for every checkpoint, and for runs that differ in `seed`."""
        world, evaluation = self.manifest.settings.world, self.manifest.settings.eval
        count = evaluation.test_worlds if split == "test" else evaluation.validation_worlds
        drawn = casts.draw(self.pools[split], count, world.agents, split, world.split_seed)
        return [Tree.unforked(cast, evaluation.weeks) for cast in drawn]


def make_plan(settings: Settings, kind: Kind, out: Path | None, config: str, trains: bool) -> Plan:
    """With no `out`, the folder is named after `config` and the settings, so a command resumes."""
    policy = settings.policy
    if trains:
        check_trainable(settings)
    prompts = Prompts(settings.world.prompts)
    pools: dict[Split, list[Pool]]
    if kind == "training":
        pools = casts.split_worlds(settings.world)
    else:
        pools = {"train": [casts.whole_world(settings.world)]}
    lora_rank = check_role(policy, settings.train.rank if trains else None)
    every_pool = [pool for split in pools.values() for pool in split]
    rehearse(settings, prompts, every_pool)

    digests = {
        "the worlds": casts.digest(every_pool),
        "the prompts": prompts.digest,
    }
    if policy.chat_template:
        digests["policy.chat_template"] = text_digest(read_text(policy.chat_template))
    if policy.adapter:
        from runtime.models import adapter_name

        digests["policy.adapter"] = adapter_name(policy.adapter)
    manifest = Manifest(kind, settings, digests, describe(policy))
    name = re.sub(r"[^\w.-]+", "-", Path(config).stem)
    folder = RunFolder(out.expanduser() if out else Path("runs", f"{name}-{manifest.fingerprint}"))
    return Plan(manifest.resuming(folder), folder, prompts, pools, lora_rank)


def check_trainable(settings: Settings) -> None:
    if settings.policy.engine == "random":
        raise BadInput(
            "policy.engine: the random engine has no model to train. Use transformers or vllm, "
            "or `lifereward simulate` for a run without a model."
        )
    if settings.policy.sampling.temperature == 0 or settings.policy.sampling.top_k == 1:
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
