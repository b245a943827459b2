"""The credit stage: from a recorded rollout to the samples that are trained on.

Its settings and metrics go by the name `accept`. The rules themselves are in `reward/`.
"""

import time
from pathlib import Path
from statistics import fmean
from typing import Any

from reward.accept import assign_credit
from reward.candidates import Candidate
from reward.credit import DROP_REASONS
from reward.wordiness import sibling_wordiness
from runtime.progress import say
from runtime.seeds import derive
from runtime.store.files import write_jsonl
from runtime.store.folder import DECISIONS, SAMPLES
from sim.tree import is_complete
from training.publishing import publish_examples
from training.run import stage_results
from training.run.examples import DECISIONS_VERSION
from training.run.inputs import CREDIT_PLUGIN_KEYS
from training.run.job import Job
from training.run.recorded import RecordedRollout
from training.settings import Settings
from training.trainer.samples import write_samples


def credit_stage(job: Job, iteration: int) -> dict[str, float]:
    """Scores the iteration's rollout, assigns credit, and writes the samples."""
    started = time.monotonic()
    for key in CREDIT_PLUGIN_KEYS:
        job.check_plugin_is_unchanged(key)
    rollout = RecordedRollout(job.folder.rollout(iteration), job.manifest)
    assigned = AssignedCredit(rollout, job.settings, iteration)
    assigned.write(job.folder.iteration(iteration))
    metrics = assigned.metrics()
    is_new = job.store_result("accept", iteration, metrics, time.monotonic() - started)
    publish_examples(job, iteration)
    if is_new:
        say(f"Accept {iteration}: {metrics['accepted']} of {metrics['candidates']} agent-weeks")
    return metrics


def restore_credit_result(job: Job, iteration: int) -> None:
    """Scores a trained iteration again if its result has been lost, since guards read that."""
    folder = job.folder.rollout(iteration)
    if not stage_results.read(job.folder, "accept", iteration) and is_complete(folder):
        assigned = AssignedCredit(RecordedRollout(folder, job.manifest), job.settings, iteration)
        job.store_result("accept", iteration, assigned.metrics(), seconds=0)


class AssignedCredit:
    """What `accept.rule` made of a rollout, as files and metrics."""

    def __init__(self, rollout: RecordedRollout, settings: Settings, iteration: int) -> None:
        self._rollout = rollout
        seed = derive(settings.seed, iteration, "accept")
        self.selection = assign_credit(rollout, settings.accept, seed)
        self._accepted = {c.candidate.key: c.candidate for c in self.selection.accepted}
        # A rule may have given a candidate its advantage.
        self._candidates = [
            self._accepted.get(candidate.key, candidate)
            for group in rollout.groups
            for candidate in group
        ]
        self._values_turns = settings.accept.method == "counterfactual"

    def metrics(self) -> dict[str, float]:
        weeks = sum(len(candidate.nodes) for candidate in self._candidates)
        accepted = len(self.selection.accepted)
        advantages = [candidate.advantage for candidate in self._accepted.values()]
        metrics = {
            "score": fmean(candidate.score for candidate in self._candidates),
            "candidates": weeks,
            "accepted": accepted,
            "rejected": len(self.selection.rejected),
            "acceptance_rate": accepted / weeks,
            "advantage": fmean(advantages) if advantages else 0.0,
            **{f"dropped_{reason}": self.selection.dropped[reason] for reason in DROP_REASONS},
        }
        if not self._values_turns:
            return metrics | self._rollout.wordiness.metrics(self._rollout.groups)
        turns = [turn for credit in self.selection.credits for turn in credit.turns.values()]
        metrics |= {"turns": len(turns), "replays": self._rollout.replays}
        return metrics | sibling_wordiness(self.selection.credits)

    def write(self, folder: Path) -> None:
        decisions = ({"version": DECISIONS_VERSION} | self._decision(c) for c in self._candidates)
        write_jsonl(folder / DECISIONS, decisions)
        write_samples(folder / SAMPLES, self.selection.credits)

    def _is_accepted(self, candidate: Candidate) -> bool:
        return candidate.key in self._accepted

    def _decision(self, candidate: Candidate) -> dict[str, Any]:
        world, week, branch, resident = candidate.key
        return {
            "world": world,
            "week": week,
            "branch": branch,
            "resident": resident,
            "weeks": len(candidate.nodes),
            "score": candidate.score,
            "advantage": candidate.advantage,
            "accepted": self._is_accepted(candidate),
        }
