"""The accept stage: from a recorded rollout to the samples that are trained on."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from reward.accept import DROP_REASONS, Selection, accept
from reward.candidates import Candidate, candidates, lives_of, years
from reward.rewards import load_reward, plugin_digest
from reward.wordiness import Wordiness
from runtime.errors import BadInput
from runtime.llm.conversation import Conversation
from runtime.progress import say
from runtime.seeds import derive
from runtime.store.files import write_jsonl
from runtime.store.folder import DECISIONS, SAMPLES
from sim.record import Node, Week, read_week, read_weeks
from sim.tree import read_forks
from training.run.job import Job
from training.run.manifest import Manifest
from training.settings import Settings
from training.trainer.samples import write_samples

DECISIONS_VERSION = 1
_EXAMPLES = 16  # pairs of an accepted and a rejected future


def score_rollout(
    rollout: Path, settings: Settings, on_week: Callable[[Week], None] = lambda week: None
) -> list[list[Candidate]]:
    """A fork by its branches, and an unforked world by its years. The last year can be short."""
    reward, others, year = load_reward(settings.reward), settings.accept.others, settings.world.year

    def stretch(nodes: Iterable[Node]) -> list[Week]:
        """Without the threads, which no reward reads and which are most of a record."""
        weeks = []
        for week in read_weeks(rollout, nodes):
            on_week(week)
            bare = {
                n: replace(v, thread=Conversation(""), rulings=()) for n, v in week.lives.items()
            }
            weeks.append(Week(week.node, bare))
        return weeks

    groups = []
    for fork in read_forks(rollout):
        if len(fork) > 1:
            groups += candidates([stretch(branch) for branch in fork], reward, others)
        else:
            (weeks,) = fork
            lived = (stretch(weeks[n : n + year]) for n in range(0, len(weeks), year))
            groups += years(lived, reward, others)
    return groups


class Scored:
    """A rollout's futures, and those of them that the rule accepts."""

    def __init__(self, rollout: Path, settings: Settings, iteration: int) -> None:
        self._rollout, self._contrast = rollout, settings.accept.contrast
        self._wordiness = Wordiness()
        self.groups = score_rollout(rollout, settings, self._wordiness.add)
        seed = derive(settings.seed, iteration, "accept")
        self.selection: Selection = accept(self.groups, self._week, settings.accept, seed)
        self._accepted = {
            sample.candidate.key: sample.candidate for sample in self.selection.samples
        }

    @property
    def metrics(self) -> dict[str, float]:
        weeks = sum(len(candidate.nodes) for group in self.groups for candidate in group)
        accepted = len(self.selection.samples)
        return {
            "score": fmean(candidate.score for group in self.groups for candidate in group),
            "candidates": weeks,
            "accepted": accepted,
            "rejected": len(self.selection.rejected),
            "acceptance_rate": accepted / weeks,
            "advantage": fmean(
                [candidate.advantage for candidate in self._accepted.values()] or [0]
            ),
            **{f"dropped_{reason}": self.selection.dropped[reason] for reason in DROP_REASONS},
            **self._wordiness.metrics(self.groups),
        }

    def write(self, folder: Path) -> None:
        rows = (self._decision(candidate) for group in self.groups for candidate in group)
        write_jsonl(folder / DECISIONS, ({"version": DECISIONS_VERSION} | row for row in rows))
        write_samples(folder / SAMPLES, self.selection, self._contrast)

    def examples(self) -> Iterator[dict[str, Any]]:
        """Accepted futures, each followed by a rejected one that it was compared with."""
        groups = [g for g in self.groups if any(candidate.key in self._accepted for candidate in g)]
        pairs = (pair for group in groups or self.groups for pair in self._contrasts(group))
        shown = [candidate for pair in itertools.islice(pairs, _EXAMPLES) for candidate in pair]
        lives = lives_of(shown, self._week)
        transcripts = {(node, life.resident): life.thread.transcript for node, life in lives}
        for candidate in shown:
            transcript = "\n\n".join(
                transcripts[node, candidate.resident] for node in candidate.nodes
            )
            yield self._decision(candidate) | {"transcript": transcript}

    def _contrasts(self, group: Iterable[Candidate]) -> list[tuple[Candidate, ...]]:
        """The best accepted beside the worst rejected, and so on inwards."""
        ranked = sorted(group, key=lambda candidate: candidate.advantage)
        accepted = [candidate for candidate in reversed(ranked) if candidate.key in self._accepted]
        rejected = [candidate for candidate in ranked if candidate.key not in self._accepted]
        return list(zip(accepted, rejected, strict=False)) or [(rejected[0],)]

    def _week(self, node: Node) -> Week:
        return read_week(node.path(self._rollout))

    def _decision(self, candidate: Candidate) -> dict[str, Any]:
        return dict(zip(("world", "week", "branch", "resident"), candidate.key, strict=True)) | {
            "weeks": len(candidate.nodes),
            "score": candidate.score,
            "advantage": candidate.advantage,
            "accepted": candidate.key in self._accepted,
        }


def accept_stage(job: Job, iteration: int) -> dict[str, float]:
    started = time.monotonic()
    if plugin_digest(job.settings.reward) != Manifest.read(job.folder).digests.get("reward.name"):
        raise BadInput(
            f"reward.name: {job.settings.reward.name} was edited during the run. The rollout is "
            "kept. Undo the edit, and repeat the command."
        )
    scored = Scored(job.folder.rollout(iteration), job.settings, iteration)
    scored.write(job.folder.iteration(iteration))
    metrics = scored.metrics
    if job.tracker.record("accept", iteration, metrics | {"seconds": time.monotonic() - started}):
        job.tracker.table("accept/examples", iteration, list(scored.examples()))
        say(f"Accept {iteration}: {metrics['accepted']} of {metrics['candidates']} agent-weeks")
    return metrics
