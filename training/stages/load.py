"""Logs how busy the servers were, and where an iteration's time went, so an idle card shows."""

from collections.abc import Iterator
from contextlib import contextmanager

from runtime.engines.checks import engine_kind
from runtime.engines.traffic import LoadMeter
from runtime.progress import say
from training.run.job import Job

_TIMED = ("rollout", "accept", "train", "overlap", "validation", "bench")


@contextmanager
def logging_load(job: Job, stage: str, number: int) -> Iterator[None]:
    """Logs the requests that all ranks make of vLLM within the block, if there are any."""
    meter = LoadMeter()
    yield
    if load := meter.read():
        job.tracker.record(f"load/{stage}", number, load)
        say(
            f"vLLM in {stage} {number}: {load['in_flight']:.1f} requests in flight on average, "
            f"{load['cache_hit_rate']:.0%} of prompt tokens cached"
        )


def log_time_shares(job: Job, iteration: int) -> None:
    if engine_kind(job.settings.policy) != "vllm":
        return
    metrics = {stage: job.tracker.metrics(stage, iteration) or {} for stage in _TIMED}
    seconds = {stage: found["seconds"] for stage, found in metrics.items() if found.get("seconds")}
    shares = {stage: spent / sum(seconds.values()) for stage, spent in seconds.items()}
    if shares:
        job.tracker.record("load/time", iteration, shares)
