"""The plan: all that can be known, and refused, before any long work and before any write."""

import math
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from eval.benchmarks.suite import Suite
from eval.rules.version import rules_version
from eval.yardsticks import Yardstick, load_yardsticks
from runtime.config.settings import RoleSettings
from runtime.engines.checks import check_roles, describe, engine_kind, needs_accelerator
from runtime.errors import BadInput
from runtime.store.folder import RunFolder
from sim.environment import Environment
from training.run.identity import check_run
from training.run.inputs import encoder_digests, plugin_digests, role_digests
from training.run.manifest import RULES, Kind, Manifest
from training.run.origin import Origin
from training.run.preflight import preflight
from training.run.worlds import Worlds
from training.settings import Settings
from training.trainer.demonstrations import warm_start_digests
from training.trainer.replay.prompts import replay_digests


@dataclass(frozen=True)
class Plan:
    """A run that has passed every check, with all that it will read."""

    manifest: Manifest
    folder: RunFolder
    worlds: Worlds
    environment: Environment  # with no models yet
    lora_rank: int | None  # that the engine has to serve
    suite: Suite | None  # the benchmarks that each checkpoint takes
    yardsticks: list[Yardstick]  # of held-out lives; the first picks the best checkpoint
    trains: bool
    origin: Origin | None = None


def make_plan(
    settings: Settings,
    kind: Kind,
    out: Path | None,
    config: str,
    trains: bool,
    origin: Origin | None = None,
) -> Plan:
    """Checks the settings, files and models, and the folder if the run is being resumed.

    With no `out`, the folder is named after `config` and the settings, so a command resumes.
    """
    if trains:
        check_trainable(settings)
    elif kind == "training" and settings.warm.source:
        raise BadInput("warm.source: only `iterate` has a warm start. Add warm.source=null.")
    digests = plugin_digests(settings)
    environment = Environment.of(settings.environment)
    worlds = Worlds.load(settings, kind)
    referee = settings.referee.role(settings.policy)
    lora_rank = _check_models(settings, trains)

    digests["the worlds"] = worlds.digest
    digests["the prompts"] = environment.prompts_digest
    digests[RULES] = rules_version(settings.environment)
    digests |= encoder_digests(settings)
    if kind == "training":
        digests |= replay_digests(settings.train.replay) | warm_start_digests(settings.warm)
    for role in filter(
        None, (settings.policy, referee, settings.partner_role, settings.teacher_role)
    ):
        digests |= role_digests(role)
    if origin:
        digests |= origin.digests
    manifest = Manifest(kind, settings, digests, describe(settings.policy))

    folder = RunFolder(out.expanduser()) if out else _default_folder(manifest, config)
    if origin:
        origin.check(manifest, folder)
        manifest = manifest.continuing(origin.manifest)
    manifest = manifest.resuming(folder)
    check_run(folder)
    check_rule_fits(manifest, folder)

    worlds = replace(worlds, remixed=manifest.remixed_worlds).fitted(manifest.first_contexts)
    yardsticks = load_yardsticks(settings.reward, settings.eval) if trains else []
    preflight(settings, worlds.all_pools, yardsticks)
    if trains:
        worlds.warn_of_single_casts()
    suite = settings.suite() if trains and settings.bench.names else None
    if suite:
        suite.check(suite.roles)
    return Plan(manifest, folder, worlds, environment, lora_rank, suite, yardsticks, trains, origin)


def _check_models(settings: Settings, trains: bool) -> int | None:
    """Checks every role, and the machine. Returns the LoRA rank that has to be served, if any."""
    policy, overlap = settings.policy, settings.overlap and trains
    seated = [
        role for role in (policy, settings.referee.role(policy), settings.partner_role) if role
    ]
    if overlap:
        _check_overlap(seated)
    lora_rank = check_roles(seated, settings.train.rank if trains else None, overlap)
    if settings.teacher_role:
        check_roles([settings.teacher_role], overlap=overlap)
    if trains:
        from training.run.machine import check_training_machine  # imports torch

        check_training_machine(settings)
    return lora_rank


def _check_overlap(roles: Sequence[RoleSettings]) -> None:
    for role in roles:
        is_local = engine_kind(role) == "transformers"
        if is_local and (role.section == "policy" or needs_accelerator(role)):
            raise BadInput(
                f"overlap: the {role.section} has to answer while the ranks train, so it can't "
                f"run in them. Set {role.section}.engine=vllm."
            )


def _default_folder(manifest: Manifest, config: str) -> RunFolder:
    """Returns the folder that is named after these settings, or that of a run which they extend."""
    own = RunFolder(Path("runs", f"{_name_of(config)}-{manifest.fingerprint}"))
    if own.manifest.exists():
        return own
    for folder in default_folders(config):
        with suppress(BadInput):  # it is no run that can be read
            if manifest.extends(Manifest.read(folder)):
                return folder
    return own


def default_folders(config: str) -> list[RunFolder]:
    """Returns the folders that were named after this config."""
    paths = Path("runs").glob(f"{_name_of(config)}-{'[0-9a-f]' * 8}")
    return [RunFolder(path) for path in sorted(paths)]


def _name_of(config: str) -> str:
    return re.sub(r"[^\w.-]+", "-", Path(config).stem)


def check_rule_fits(manifest: Manifest, folder: RunFolder) -> None:
    """Refuses a rule for forked rollouts where the run's are unforked, and the other way round."""
    first = 2 if manifest.settings.warm.source else 1
    if manifest.kind == "simulation" or not folder.rollout(first).exists():
        return
    was, now = Manifest.read(folder).settings.accept, manifest.settings.accept
    if was.forks != now.forks:
        shape = "forked" if was.forks else "unforked"
        fitting = "fork or random" if was.forks else "counterfactual or advantage"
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
    for backend in ("DeepSpeed", "Megatron_LM"):
        if os.environ.get(f"ACCELERATE_USE_{backend.upper()}", "").lower() == "true":
            raise BadInput(
                f"The accelerate config turns on {backend}, which can't be trained with here. "
                "Launch with --config_file, and one of those in configs/accelerate/."
            )
    objective, method = settings.train.objective, settings.accept.method
    if objective in ("regression", "expected", "dpo") and method in ("fork", "advantage"):
        raise BadInput(
            f"train.objective: {objective} needs the values of each turn's alternatives, which the "
            f"rule {method} doesn't give. Use accept.rule=counterfactual, or sft or grpo."
        )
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
