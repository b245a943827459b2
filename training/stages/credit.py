"""The credit stage: from a recorded rollout to the samples that are trained on.

Its settings and metrics go by the name `accept`. The rules themselves are in `reward/accept.py`.
"""

import asyncio
import time
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from reward.accept import assign_credit
from reward.candidates import Candidate, score_fork, score_years
from reward.credit import DROP_REASONS
from reward.rewards import load_reward
from reward.wordiness import Wordiness
from runtime.errors import BadInput
from runtime.progress import say
from runtime.seeds import derive
from runtime.store.files import write_jsonl
from runtime.store.folder import DECISIONS, SAMPLES
from sim.environment import Environment, WorldState
from sim.policies import Changes
from sim.record import Node, Week, read_week, read_weeks
from sim.rollout import state_before
from sim.tree import is_complete, read_forks
from sim.worlds.cast_file import read_cast
from sim.worlds.casts import Cast
from training.publishing import publish_examples
from training.run import stage_results
from training.run.examples import DECISIONS_VERSION
from training.run.inputs import CODE, CREDIT_PLUGIN_KEYS
from training.run.job import Job
from training.run.manifest import Manifest
from training.settings import Settings
from training.trainer.samples import write_samples

if TYPE_CHECKING:
    from runtime.llm.chat import ChatFormat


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


class RecordedRollout:
    """A rollout folder, scored. It is the `ScoredRollout` that a credit rule is given."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder, self._manifest, self._settings = folder, manifest, manifest.settings
        self._last_replayed: tuple[Week, Cast, WorldState] | None = None
        self.reward = load_reward(manifest.settings.reward)
        self.wordiness = Wordiness()
        self.groups = self._score()

    def week(self, node: Node) -> Week:
        return read_week(node.path(self._folder))

    def replay(self, node: Node, changes: Changes) -> Week:
        if self._last_replayed is None or self._last_replayed[0].node != node:
            cast = read_cast(self._folder, node.world)
            self._last_replayed = self.week(node), cast, state_before(self._folder, cast, node)
        recorded, cast, before = self._last_replayed
        replaying = self._environment.replaying(recorded, changes)
        week, _ = asyncio.run(replaying.step(cast, node, before))
        return week

    @cached_property
    def _environment(self) -> Environment:
        environment, kind = Environment.of(self._settings.environment), self._settings.referee.kind
        if environment.referee_digest != self._manifest.digests.get("referee.kind" + CODE, kind):
            raise BadInput(
                f"referee.kind: {kind} has been edited since it judged this rollout, so a week "
                "can't be replayed. Undo the edit."
            )
        return environment

    def _score(self) -> list[list[Candidate]]:
        """Scores a fork by its branches, and an unforked world by its years."""
        others, year = self._settings.accept.others, self._settings.world.year
        groups = []
        for fork in read_forks(self._folder):
            if len(fork) > 1:
                groups += score_fork([self._read(branch) for branch in fork], self.reward, others)
            else:
                (nodes,) = fork
                years = (self._read(nodes[n : n + year]) for n in range(0, len(nodes), year))
                groups += score_years(years, self.reward, others)
        return groups

    def _read(self, nodes: Iterable[Node]) -> list[Week]:
        weeks = []
        for week in read_weeks(self._folder, nodes):
            self.wordiness.add(week)
            weeks.append(week.without_conversations())
        return weeks


class AssignedCredit:
    """What `accept.rule` made of a rollout, as files and metrics."""

    def __init__(self, rollout: RecordedRollout, settings: Settings, iteration: int) -> None:
        self._rollout, self._policy = rollout, settings.policy
        seed = derive(settings.seed, iteration, "accept")
        self.selection = assign_credit(rollout, settings.accept, seed)
        self._candidates = [candidate for group in rollout.groups for candidate in group]
        self._accepted = {c.candidate.key: c.candidate for c in self.selection.accepted}

    def metrics(self) -> dict[str, float]:
        weeks = sum(len(candidate.nodes) for candidate in self._candidates)
        accepted = len(self.selection.accepted)
        advantages = [candidate.advantage for candidate in self._accepted.values()]
        return {
            "score": fmean(candidate.score for candidate in self._candidates),
            "candidates": weeks,
            "accepted": accepted,
            "rejected": len(self.selection.rejected),
            "acceptance_rate": accepted / weeks,
            "advantage": fmean(advantages) if advantages else 0.0,
            **{f"dropped_{reason}": self.selection.dropped[reason] for reason in DROP_REASONS},
            **self._rollout.wordiness.metrics(self._rollout.groups),
        }

    def write(self, folder: Path) -> None:
        decisions = ({"version": DECISIONS_VERSION} | self._decision(c) for c in self._candidates)
        write_jsonl(folder / DECISIONS, decisions)
        write_samples(folder / SAMPLES, self.selection.credits, self._tokenize)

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

    def _tokenize(self, reply: str) -> list[int]:
        return self._chat.dictated(reply)

    @cached_property
    def _chat(self) -> "ChatFormat":
        """Loaded only for a rule that gives alternatives, so that scoring needs no model."""
        from runtime.llm.chat import ChatFormat
        from runtime.models.loading import load_tokenizer

        return ChatFormat(load_tokenizer(self._policy.model), self._policy)
