"""The train stage: from an iteration's samples to its adapter."""

import itertools
import shlex
import time
from collections.abc import Callable
from pathlib import Path

from runtime.errors import BadInput
from runtime.files import atomic
from runtime.folder import RunFolder
from runtime.progress import progress, say
from runtime.seeds import derive
from training.job import Job, checkpoint_adapter
from training.samples import read_examples
from training.settings import Settings


def learn(
    settings: Settings,
    folder: RunFolder,
    iteration: int,
    out: Path,
    on_step: Callable[[float], None] = lambda loss: None,
) -> dict[str, float]:
    """Only reads `folder`."""
    examples = read_examples(folder.samples(iteration))
    if not examples:
        raise _nothing_accepted(settings, folder, iteration)
    from runtime import hardware
    from training import lora

    checkpoint = iteration - 1 if settings.train.init == "continue" else 0
    start = checkpoint_adapter(settings, folder, checkpoint)
    seed = derive(settings.seed, iteration, "train")
    with progress(f"Train {iteration}", lora.steps(len(examples), settings.train)) as advance:

        def step(loss: float) -> None:
            advance(1)
            on_step(loss)

        metrics = lora.fit(examples, settings.policy, settings.train, start, seed, out, step)
    hardware.release()
    return metrics


def train_stage(job: Job, iteration: int) -> dict[str, float]:
    started = time.monotonic()
    earlier = (job.tracker.metrics("train", before) or {} for before in range(1, iteration))
    numbers = itertools.count(sum(metrics.get("steps", 0) for metrics in earlier) + 1)

    def on_step(loss: float) -> None:
        job.tracker.stream({"step/number": next(numbers), "step/loss": loss})

    with atomic(job.folder.adapter(iteration)) as out:
        metrics = learn(job.settings, job.folder, iteration, out, on_step)
        seconds = time.monotonic() - started
        job.tracker.record("train", iteration, metrics | {"seconds": seconds})
    job.tracker.adapter(iteration, job.folder.adapter(iteration))
    say(
        f"Train {iteration}: loss {metrics['loss']:.3f} after {metrics['steps']} steps, "
        f"{seconds:.0f} s"
    )
    return metrics


def _nothing_accepted(settings: Settings, folder: RunFolder, iteration: int) -> BadInput:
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
    return BadInput(
        f"Iteration {iteration} accepted nothing: {cause}. The rollout is kept in {folder.root}. "
        f"To go on, {', or '.join(mends)}."
    )
