"""With `overlap`, the servers live the next iteration's rollout while the ranks train."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from runtime.distributed import process_group
from runtime.distributed.process_group import until
from sim.rollout import Rollout
from sim.tree import is_complete
from training.run.job import Job, on_every_rank
from training.stages.load import logging_load
from training.stages.rollout import open_rollout
from training.stages.siblings import has_siblings, sample_own_siblings


@contextmanager
def rolling_out_ahead(job: Job, iteration: int) -> Iterator[None]:
    """Rolls the iteration out during the block, if that needs no adapter which the block trains.

    Its own stage then finds the weeks in the folder. If the block fails, the job's end cancels it.
    """
    settings = job.settings
    if iteration > settings.iterations or settings.sampler_of(iteration) == iteration - 1:
        yield
        return
    open_rollout(job, iteration)
    with logging_load(job, "rollout", iteration):
        _start(job, iteration)
        yield
        trained = time.monotonic()
        _finish(job)
    job.tracker.record("overlap", iteration - 1, {"seconds": time.monotonic() - trained})


@on_every_rank
def _start(job: Job, iteration: int) -> None:
    environment = job.engines.run(job.environment(job.settings.sampler_of(iteration)))
    folder, trees = job.folder.rollout(iteration), job.plan.worlds.for_iteration(iteration)
    group = process_group.current().beside("overlap")

    async def roll_out() -> None:
        await Rollout(environment, folder, group=group, budget=job.budget).run(trees)
        if has_siblings(job):
            await until(lambda: is_complete(folder) or job.budget.is_spent())
            if is_complete(folder):
                await sample_own_siblings(job, environment, folder)

    job.engines.start_in_background(roll_out())


@on_every_rank
def _finish(job: Job) -> None:
    job.engines.finish_background()
