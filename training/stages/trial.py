"""The trial: before any rollout, one step is trained, and its adapter is served and compared."""

import math
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from runtime.distributed import process_group
from runtime.distributed.process_group import until
from runtime.engines.checks import engine_kind, needs_accelerator
from runtime.errors import BadInput, Stop
from runtime.progress import say
from runtime.seeds import derive
from runtime.store.files import atomic, visible
from training.run.job import Job, on_every_rank
from training.settings import Settings

if TYPE_CHECKING:  # these bring torch and peft
    from training.trainer.trainer import Trainer

# All in nats a token.
_CLEAR_EFFECT = (0.5, 1.5)  # of the trial's adapter: far above bfloat16's rounding, and no chaos
_SAME_BASE = 0.3
_SAME_EFFECT = 0.3  # as a share of the effect
_RESCALINGS = 12


@dataclass(frozen=True)
class Scores:
    """The log-probabilities of some text, without the adapter and with it."""

    base: list[float]
    adapted: list[float]

    @property
    def effects(self) -> list[float]:
        return [adapted - base for base, adapted in zip(self.base, self.adapted, strict=True)]

    @property
    def effect(self) -> float:
        return fmean(map(abs, self.effects))


def wants_trial(settings: Settings) -> bool:
    if settings.train.trial is not None:
        return settings.train.trial
    return engine_kind(settings.policy) == "vllm" or needs_accelerator(settings.policy)


def trial_stage(job: Job) -> None:
    """Takes the loop's whole round trip, so that what would fail in it does so at once."""
    policy = job.settings.policy
    shutil.rmtree(job.folder.trial_adapter, ignore_errors=True)
    try:
        samples, trained = _train(job)
        say(f"Trial step: {samples} x {policy.context} tokens fit in one micro-batch.")
        served = _serve(job)
    finally:
        shutil.rmtree(job.folder.trial_adapter, ignore_errors=True)
    gap = check_agreement(job.settings, trained, served)
    say(
        f"Trial adapter: it moves log-probabilities by {trained.effect:.2f} nats, and "
        f"{engine_kind(policy)} agrees with the trainer within {gap:.2g}."
    )


def check_agreement(settings: Settings, trained: Scores, served: Scores) -> float:
    """Refuses an engine that computes otherwise than the trainer. Returns their mean gap."""
    policy, gap = settings.policy, _mean_gap(trained.effects, served.effects)
    if settings.train.qlora:  # on the engine's whole base, the same adapter acts otherwise
        return gap
    engine, to_go_on = engine_kind(policy), "To go on all the same, set train.trial=false."
    base_gap = _mean_gap(trained.base, served.base)
    if not base_gap <= _SAME_BASE:
        raise BadInput(
            f"policy.model: {engine} and the trainer differ on {policy.model} itself, by "
            f"{base_gap:.2f} nats a token. Check that they load the same weights, and that "
            f"policy.vllm.args don't quantise them. {to_go_on}"
        )
    if not gap <= _SAME_EFFECT * trained.effect:
        raise BadInput(
            f"policy.model: {engine} doesn't serve an adapter of {policy.model} as it was trained. "
            f"Its effect of {trained.effect:.2f} nats a token is off by {gap:.2f}. Try "
            f"train.modules=attention, or policy.engine=transformers. {to_go_on}"
        )
    return gap


def _mean_gap(ours: Sequence[float], theirs: Sequence[float]) -> float:
    return fmean(abs(a - b) for a, b in zip(ours, theirs, strict=True))


def _texts(job: Job) -> list[list[int]]:
    from training.trainer.drift import probes

    return [prompt + reply for prompt, reply in probes(job.settings.policy)]


@on_every_rank
def _train(job: Job) -> tuple[int, Scores]:
    """Takes the largest step there can be. Returns the samples in its micro-batch, and scores."""
    from training.trainer.trainer import Trainer, largest_example

    policy, train, group = job.policy(0), job.settings.train, process_group.current()
    if engine_kind(policy) == "vllm":  # servers come first, since even asleep they take memory
        job.engines.run(job.environment(0))
    job.engines.run(job.engines.make_room_for_training())
    # A user's objective may need credit that made-up samples lack.
    one_step = {"epochs": 1, "objective": "sft", "batch_size": train.batch_size * group.size}
    seed = derive(job.manifest.wandb_id)  # runs that share a server mustn't share this adapter
    trainer = Trainer(policy, train.model_copy(update=one_step), seed, states=job.frozen_states)
    samples = min(math.ceil(trainer.batch_tokens / policy.context), train.batch_size)
    trainer.batch_tokens = samples * policy.context  # rounded up, since shorter ones pack closer
    trainer.fit([largest_example(policy)] * samples * group.size, seed=0)
    scores = _with_a_clear_effect(trainer, _texts(job))
    if group.is_leader:
        with atomic(job.folder.trial_adapter) as scratch:
            trainer.save(scratch)
    else:
        trainer.save(None)
    trainer.close()
    return samples, scores


def _with_a_clear_effect(trainer: "Trainer", texts: Sequence[list[int]]) -> Scores:
    """Scales the adapter, since the effect of one step may be lost in rounding."""

    def logprobs(adapted: bool) -> list[float]:
        return [logprob for ids in texts for logprob in trainer.logprobs(ids, adapted)]

    least, most = _CLEAR_EFFECT
    scores = Scores(logprobs(False), logprobs(True))
    for _ in range(_RESCALINGS):
        if least <= scores.effect <= most:
            break
        trainer.scale_adapter(3 if scores.effect < least else 0.5)
        scores = Scores(scores.base, logprobs(True))
    return scores


@on_every_rank
def _serve(job: Job) -> Scores:
    from runtime.engines.tokens import TokenClient

    async def scores() -> Scores:
        folder = job.folder.trial_adapter
        await until(lambda: visible(folder))
        (role,) = await job.engines.serve([job.settings.policy.with_adapter(folder)])
        assert isinstance(role.client, TokenClient), "no other engine can be trained"
        served = Scores([], [])
        for ids in _texts(job):
            served.base.extend(await role.client.engine.logprobs(ids, None))
            served.adapted.extend(await role.client.engine.logprobs(ids, role.client.adapter))
        await process_group.current().barrier()
        await job.engines.unload_adapters()
        return served

    job.engines.run(
        job.engines.serve([job.policy(0)])
    )  # a failure to wake is none of the adapter's
    try:
        return job.engines.run(scores())
    except Stop as error:
        raise BadInput(
            f"An adapter of {job.settings.policy.model} can be trained, but not served. {error} "
            "Try train.modules=attention, or policy.engine=transformers."
        ) from error
