"""The train stage: from an iteration's samples to its adapter."""

import math
import shlex
import time
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from runtime.config.plugins import is_plugin
from runtime.distributed import process_group
from runtime.errors import BadInput
from runtime.llm.chat import ChatFormat
from runtime.models.adapters import adapter_name
from runtime.models.cards import GIB
from runtime.progress import progress, say
from runtime.seeds import derive
from runtime.store.files import atomic, text_digest
from runtime.store.folder import REPLAY
from runtime.store.stamps import write_stamp
from training.card import CARD_FILE, adapter_card
from training.run import stage_results
from training.run.identity import adapter_inputs
from training.run.inputs import CODE
from training.run.job import Job, on_every_rank
from training.run.options import write_options
from training.settings import TrainSettings, decisive_train_settings
from training.stages.referee_audit import require_a_sound_referee
from training.stages.replay import write_replay
from training.trainer.demonstrations import read_demonstrations, tokenized
from training.trainer.samples import Example, add_alternatives_ids, count_labels, read_examples

if TYPE_CHECKING:  # imported when it is needed, since it brings torch and peft
    from training.trainer.trainer import Trainer


class NothingAccepted(BadInput):
    """The rollout is whole, and there is nothing in it to train on."""


def train_stage(job: Job, iteration: int) -> dict[str, float]:
    """Trains the iteration's adapter into the run folder, and returns the stage's metrics."""
    started = time.monotonic()
    with atomic(job.folder.adapter(iteration)) as scratch:
        metrics = train_adapter(job, iteration, scratch)
        seconds = time.monotonic() - started
        job.store_result("train", iteration, metrics, seconds)
    job.folder.trainer_state(iteration).unlink(missing_ok=True)
    job.tracker.mirror.adapter(iteration)
    say(
        f"Train {iteration}: loss {metrics['loss']:.3f} after {metrics['steps']} steps, "
        f"{seconds:.0f} s"
    )
    return metrics


def train_adapter(job: Job, iteration: int, out: Path) -> dict[str, float]:
    """Trains on the iteration's samples and on replay, and writes the adapter to `out`."""
    require_a_sound_referee(job)
    settings = job.settings.train
    by_iteration = _samples(job, iteration)
    if not by_iteration[iteration]:
        raise _nothing_accepted(job, iteration)
    samples = [*chain(*by_iteration.values())]
    if settings.loss == "options" and not any(sample.get("choices") for sample in samples):
        say("Warning: no sample has a choice, so train.loss=options changes nothing.")
    job.check_plugin_is_unchanged("train.objective")
    replay = None
    if settings.replay.share:
        replay = out / REPLAY if job.read_only else job.folder.replay(iteration)
        write_replay(job, iteration, samples, replay)
    metrics = _fit(job, iteration, replay and replay.resolve(), out.resolve())
    (out / CARD_FILE).write_text(adapter_card(job.manifest, iteration), "utf-8")
    write_stamp(out, adapter_inputs(job.manifest, job.folder, iteration, out))
    return metrics


def _samples(job: Job, iteration: int) -> dict[int, list[Example]]:
    """Returns the samples of this iteration, and of the `train.history` before it.

    Those that came `--from` another run are left out, since they have its reward and its rule.
    """
    settings = job.settings
    if settings.is_warm_start(iteration):
        shown = read_demonstrations(job.folder.demonstrations(iteration))
        return {iteration: tokenized(shown, settings.policy)}
    first = max(job.manifest.first_own_iteration, iteration - settings.train.history)
    numbers = range(min(first, iteration), iteration + 1)
    rolled_out = (number for number in numbers if not settings.is_warm_start(number))
    return {number: read_examples(job.folder.samples(number)) for number in rolled_out}


@on_every_rank
def _fit(job: Job, iteration: int, replay: Path | None, out: Path) -> dict[str, float]:
    from runtime.models import hardware
    from runtime.models.loading import load_tokenizer

    settings = job.settings.train_in(iteration)
    seed = derive(job.settings.seed, iteration, "train") % 2**32
    checkpoint = iteration - 1 if settings.init == "continue" else 0
    job.engines.run(job.engines.make_room_for_training())
    if job.trainer is None:
        job.trainer = _load_trainer(job, settings, checkpoint, seed)

    samples = _samples(job, iteration)
    chat = ChatFormat(load_tokenizer(job.settings.policy.model), job.settings.policy)
    add_alternatives_ids(chain(*samples.values()), chat.dictated)
    replayed = read_examples(replay) if replay else []
    examples = list(job.trainer.objective.select([*chain(*samples.values(), replayed)]))
    purpose = _digest_of_training(job, examples, checkpoint, seed)
    is_the_sampler = checkpoint == job.settings.sampler_of(iteration)
    before = job.trainer.distances(samples[iteration]) if is_the_sampler else {}
    losses = _take_steps(job, job.trainer, iteration, examples, seed, purpose)
    _save(job, job.trainer, iteration, out, losses)
    distances = job.trainer.distances(samples[iteration])
    distances.pop("sampler_gap", None)  # it is of use only while both have the same weights
    if "sampler_gap" in before:
        distances["sampler_gap"] = before["sampler_gap"]
    _store_options(job, job.trainer, iteration, samples)
    drift = job.trainer.kl_to_base()
    peak = hardware.peak_memory()

    if _can_keep_trainer(job, iteration):
        hardware.release()
    else:
        job.close_trainer()
    steps_per_epoch = len(losses) // settings.epochs
    return {
        "loss": fmean(losses[-steps_per_epoch:]),
        "steps": len(losses),
        "samples": len(examples),
        "tokens": sum(len(example["input_ids"]) for example in examples) * settings.epochs,
        "tokens_labelled": count_labels(examples) * settings.epochs,
        "drift": drift,
        "tokens_replayed": count_labels(replayed) * settings.epochs,
        **distances,
        **({"peak_memory_gib": peak / GIB} if peak else {}),
    }


def _store_options(
    job: Job, trainer: "Trainer", iteration: int, samples: dict[int, list[Example]]
) -> None:
    """Stores what the new checkpoint would choose. The last one goes through its history too."""
    turns = (turn for sample in samples[iteration] for turn in sample.get("turns", ()))
    if job.read_only or not any(turn["alternatives"] for turn in turns):
        return
    shown = samples if iteration == job.settings.iterations else [iteration]
    found = {n: [trainer.option_probabilities(sample) for sample in samples[n]] for n in shown}
    if process_group.current().is_leader:
        write_options(job.folder, iteration, found)


def _take_steps(
    job: Job, trainer: "Trainer", iteration: int, examples: list[Example], seed: int, purpose: str
) -> list[float]:
    """Trains with a progress bar and a loss curve, from the iteration's last save if it has one."""
    from training.trainer.state import TrainerState

    settings = job.settings.train_in(iteration)
    saved = None if job.read_only else TrainerState(job.folder.trainer_state(iteration), purpose)
    steps = math.ceil(len(examples) / settings.batch_size) * settings.epochs
    log_loss = job.tracker.loss_logger(iteration)
    with progress(f"Train {iteration}", steps) as advance:

        def on_step(loss: float) -> None:
            advance(1)
            log_loss(loss)

        return trainer.fit(examples, seed, on_step, saved)


def _save(job: Job, trainer: "Trainer", iteration: int, out: Path, losses: list[float]) -> None:
    is_leader = process_group.current().is_leader
    optimizer_state = None
    if _optimizer_goes_on(job, iteration) and not job.read_only:
        optimizer_state = job.folder.optimizer_state(iteration)
    trainer.save(out if is_leader else None, optimizer_state)
    if is_leader and not job.read_only:
        job.tracker.save_losses(iteration, losses)


def _optimizer_goes_on(job: Job, iteration: int) -> bool:
    """The moments of a warm start are those of another objective."""
    continues = job.settings.train.init == "continue" and not job.settings.is_warm_start(iteration)
    return continues and job.manifest.keeps_optimizer


def _can_keep_trainer(job: Job, iteration: int) -> bool:
    """Whether the trainer stays loaded for the next iteration. If not, it is made from its files.

    On an accelerator, the engines need its memory. On a CPU, bitsandbytes repacks a 4-bit base
    for inference when the KL is measured, after which its gradients are wrong.
    """
    from runtime.models import hardware

    on_cpu = hardware.device().type == "cpu"
    return _optimizer_goes_on(job, iteration) and on_cpu and not job.settings.train.qlora


def _load_trainer(job: Job, settings: TrainSettings, checkpoint: int, seed: int) -> "Trainer":
    from training.trainer.trainer import Trainer

    optimizer_state = job.folder.optimizer_state(checkpoint) if checkpoint else None
    return Trainer(job.policy(checkpoint), settings, seed, optimizer_state, job.frozen_states)


def _digest_of_training(job: Job, examples: list[Example], checkpoint: int, seed: int) -> str:
    """Returns a digest of all that the steps depend on, so that a stale save isn't resumed."""
    settings = decisive_train_settings(job.settings.train)
    if is_plugin(job.settings.train.objective):
        settings["objective"] = job.manifest.digests["train.objective" + CODE]
    start = job.policy(checkpoint).adapter
    return text_digest(repr((examples, (settings, start and adapter_name(start), seed))))


def restore_drift(job: Job, iteration: int) -> None:
    """Measures a trained adapter's drift again if that has been lost, since guards read it."""
    if "drift" not in stage_results.read(job.folder, "train", iteration):
        job.store_result("train", iteration, {"drift": _drift(job, iteration)}, seconds=0)


@on_every_rank
def _drift(job: Job, iteration: int) -> float:
    job.engines.run(job.engines.make_room_for_training())
    trainer = _load_trainer(job, job.settings.train, iteration, seed=0)
    drift = trainer.kl_to_base()
    trainer.close()
    return drift


def _nothing_accepted(job: Job, iteration: int) -> NothingAccepted:
    accept, root = job.settings.accept, job.folder.root
    uses_margin = accept.method == "fork"
    if accept.method == "counterfactual":
        cause = f"no reply that was tried within accept.replays={accept.replays} changed a score"
    elif uses_margin:
        cause = (
            "no resident had one best future that beat their own mean by "
            f"accept.margin={accept.margin:g} and had replies to train on"
        )
    else:
        cause = "no chosen resident had replies to train on"
    fixes = []
    if iteration > 1:
        fixes.append(f"add iterations={iteration - 1} to finish with the adapters so far")
    elif uses_margin and accept.margin:
        where = shlex.quote(str(root))
        fixes.append(f"add `--out {where} accept.margin=0` to accept again from this rollout")
    fixes.append("start anew with more fork.worlds or a higher policy.sampling.temperature")
    return NothingAccepted(
        f"Iteration {iteration} accepted nothing: {cause}. The rollout is kept in {root}. "
        f"To go on, {', or '.join(fixes)}."
    )
