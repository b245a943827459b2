"""The accept stage: from a recorded rollout to the samples that are trained on."""

import functools
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from reward.accept import DROP_REASONS, Selection, accept
from reward.futures import Future, futures
from runtime.files import write_jsonl
from runtime.folder import DECISIONS, SAMPLES
from runtime.progress import say
from runtime.seeds import derive
from sim.record import Life, Node, read_week, read_weeks
from sim.tree import read_forks
from training.job import Job
from training.samples import write_samples
from training.settings import Settings

DECISIONS_VERSION = 1
_EXAMPLES = 16  # pairs of an accepted and a rejected future


class Scored:
    """A forked rollout's futures, and those of them that the rule accepts."""

    def __init__(self, rollout: Path, settings: Settings, iteration: int) -> None:
        self._week = functools.lru_cache(256)(lambda node: read_week(node.path(rollout)))
        self.groups: list[list[Future]] = []
        for fork in read_forks(rollout):
            branches = [list(read_weeks(rollout, branch)) for branch in fork]
            self.groups += futures(branches, settings.reward, settings.accept.others)
        seed = derive(settings.seed, iteration, "accept")
        self.selection: Selection = accept(self.groups, self._life, settings.accept, seed)
        self._accepted = {sample.future.key: sample.future for sample in self.selection.samples}

    @property
    def metrics(self) -> dict[str, float]:
        candidates = sum(len(future.nodes) for group in self.groups for future in group)
        accepted = len(self.selection.samples)
        return {
            "candidates": candidates,
            "accepted": accepted,
            "acceptance_rate": accepted / candidates,
            "advantage": fmean([future.advantage for future in self._accepted.values()] or [0]),
            **{f"dropped_{reason}": self.selection.dropped[reason] for reason in DROP_REASONS},
        }

    def write(self, folder: Path) -> None:
        rows = (self._decision(future) for group in self.groups for future in group)
        write_jsonl(folder / DECISIONS, ({"version": DECISIONS_VERSION} | row for row in rows))
        write_samples(folder / SAMPLES, self.selection.samples)

    def examples(self) -> Iterator[dict[str, Any]]:
        """Accepted futures, each followed by the same resident's worst rejected one."""
        groups = [g for g in self.groups if any(future.key in self._accepted for future in g)]
        for group in (groups or self.groups)[:_EXAMPLES]:
            rejected = [future for future in group if future.key not in self._accepted]
            accepted = [future for future in group if future.key in self._accepted]
            for future in [*accepted, min(rejected, key=lambda future: future.score)]:
                threads = (self._life(node, future.resident).thread for node in future.nodes)
                transcript = "\n\n".join(thread.transcript for thread in threads)
                yield self._decision(future) | {"transcript": transcript}

    def _life(self, node: Node, resident: str) -> Life:
        return self._week(node).lives[resident]

    def _decision(self, future: Future) -> dict[str, Any]:
        return dict(zip(("world", "fork", "branch", "resident"), future.key, strict=True)) | {
            "score": future.score,
            "advantage": future.advantage,
            "accepted": future.key in self._accepted,
        }


def accept_stage(job: Job, iteration: int) -> dict[str, float]:
    started = time.monotonic()
    scored = Scored(job.folder.rollout(iteration), job.settings, iteration)
    scored.write(job.folder.iteration(iteration))
    metrics = scored.metrics
    if job.tracker.record("accept", iteration, metrics | {"seconds": time.monotonic() - started}):
        job.tracker.table("accept/examples", iteration, list(scored.examples()))
        say(f"Accept {iteration}: {metrics['accepted']} of {metrics['candidates']} agent-weeks")
    return metrics
