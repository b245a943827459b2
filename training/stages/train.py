"""The train stage: from an iteration's samples to its adapter."""

import math
import shlex
import time
from collections.abc import Callable
from pathlib import Path

from runtime.distributed import process_group
from runtime.errors import BadInput
from runtime.llm.conversation import NO_LABEL
from runtime.progress import progress, say
from runtime.seeds import derive
from runtime.store.budget import Budget
from runtime.store.files import atomic
from runtime.store.folder import REPLAY, RunFolder
from training.run.job import Job, brief, budget_of, checkpoint_adapter
from training.settings import Settings
from training.trainer.drift import drift_probes
from training.trainer.replay.answers import replay_stage
from training.trainer.samples import Example, labelled, read_examples


class NothingAccepted(BadInput):
    """The rollout is whole, and there is nothing in it to train on."""


def learn(
    settings: Settings,
    folder: RunFolder,
    iteration: int,
    out: Path,
    on_step: Callable[[float], None] = lambda loss: None,
    resumable: bool = False,
) -> dict[str, float]:
    """Only reads `folder`, unless it is to be `resumable`."""
    if not (examples := read_examples(folder.samples(iteration))):
        raise _nothing_accepted(settings, folder, iteration)
    if settings.train.loss == "options" and not any(e.get("choices") for e in examples):
        say("Warning: no sample has a choice, so train.loss=options changes nothing.")
    replay = None
    if settings.train.replay.share:
        replay = folder.replay(iteration) if resumable else out / REPLAY
        budget = budget_of(settings, folder) if resumable else Budget()
        budget.spend(replay_stage(settings, folder, iteration, examples, replay))
        examples += read_examples(replay)
    steps = math.ceil(len(examples) / settings.train.batch_size) * settings.train.epochs
    with progress(f"Train {iteration}", steps) as advance:

        def step(loss: float) -> None:
            advance(1)
            on_step(loss)

        where = replay and str(replay.resolve())
        with process_group.current().order(
            "train", *brief(settings, folder), iteration, resumable, where
        ):
            return fit_share(settings, folder, iteration, resumable, replay, out, step)


def fit_share(
    settings: Settings,
    folder: RunFolder,
    iteration: int,
    resumable: bool,
    replay: Path | None,
    out: Path | None = None,
    on_step: Callable[[float], None] = lambda loss: None,
) -> dict[str, float]:
    from runtime.models import hardware
    from training.trainer import trainer as lora

    policy, replayed = settings.policy, read_examples(replay) if replay else []
    examples = read_examples(folder.samples(iteration)) + replayed
    checkpoint = iteration - 1 if settings.train.init == "continue" else 0
    start = checkpoint_adapter(settings, folder, checkpoint)
    seed = derive(settings.seed, iteration, "train")
    saves = folder.savepoint(iteration) if resumable else None
    probes = drift_probes(policy)
    metrics = lora.fit(examples, policy, settings.train, start, seed, out, on_step, saves, probes)
    hardware.release()
    return metrics | {"tokens_replayed": labelled(replayed) * settings.train.epochs}


def try_a_step(job: Job) -> None:
    """So that a lack of memory shows now, and not after a night of rollouts."""
    with process_group.current().order("try a step", *brief(job.settings, job.folder)):
        samples = try_share(job.settings, job.folder)
    say(f"Trial step: {samples} x {job.settings.policy.context} tokens fit in one pass.")


def try_share(settings: Settings, folder: RunFolder) -> int:
    """The fullest pass that training can make, of the longest samples. Returns how many."""
    from runtime.models import hardware
    from training.trainer import trainer as lora

    train, length, ranks = settings.train, settings.policy.context, process_group.current().size
    count = min(math.ceil((train.batch_tokens or length) / length), train.batch_size)
    ids = [32 + place % 64 for place in range(length)]
    unlabelled = 1 if settings.policy.thinking else length // 2  # well above a real week's labels
    example = Example(input_ids=ids, labels=[NO_LABEL] * unlabelled + ids[unlabelled:])
    sizes = {"batch_size": count * ranks, "batch_tokens": count * length, "epochs": 1}
    start = checkpoint_adapter(settings, folder, 0)
    examples = [example] * count * ranks
    lora.fit(examples, settings.policy, train.model_copy(update=sizes), start, 0, None)
    hardware.release()
    return count


def train_stage(job: Job, iteration: int) -> dict[str, float]:
    started = time.monotonic()
    with atomic(job.folder.adapter(iteration)) as out, job.tracker.training(iteration) as on_step:
        metrics = learn(job.settings, job.folder, iteration, out, on_step, resumable=True)
        seconds = time.monotonic() - started
        job.tracker.record("train", iteration, metrics | {"seconds": seconds})
    job.folder.savepoint(iteration).unlink(missing_ok=True)
    job.tracker.adapter(iteration, job.folder.adapter(iteration))
    say(
        f"Train {iteration}: loss {metrics['loss']:.3f} after {metrics['steps']} steps, "
        f"{seconds:.0f} s"
    )
    return metrics


def _nothing_accepted(settings: Settings, folder: RunFolder, iteration: int) -> NothingAccepted:
    mends = []
    if iteration > 1:
        mends.append(f"add iterations={iteration - 1} to finish with the adapters so far")
    elif settings.accept.forks and settings.accept.margin:
        where = shlex.quote(str(folder.root))
        mends.append(f"add `--out {where} accept.margin=0` to accept again from this rollout")
    mends.append("start anew with more fork.worlds or a higher policy.sampling.temperature")
    cause = "no chosen resident had replies to train on"
    if settings.accept.forks:
        cause = (
            "no resident had one best future that beat their own mean by "
            f"accept.margin={settings.accept.margin:g} and had replies to train on"
        )
    return NothingAccepted(
        f"Iteration {iteration} accepted nothing: {cause}. The rollout is kept in {folder.root}. "
        f"To go on, {', or '.join(mends)}."
    )
