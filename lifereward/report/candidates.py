"""Packs accepted candidates beside those that they were preferred to, with what was trained on."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from lifereward.report.packs import Packs, packed
from lifereward.report.weeks import RecordedWeek
from reward.settings import RewardSettings
from runtime.llm.conversation import NO_LABEL, Conversation
from runtime.store.files import read_jsonl
from runtime.store.folder import RunFolder
from sim.record import Node, read_week
from sim.tree import nodes_of, read_forks
from training.run.examples import DECISIONS_VERSION
from training.run.manifest import Manifest
from training.trainer.samples import SAMPLES_VERSION

_MAX_RESIDENTS = 8
_MAX_RIVALS = 3  # candidates beside each resident's best

_Decision = dict[str, Any]  # a line of decisions.jsonl
_Sample = dict[str, Any]  # a line of samples.jsonl


def pack_candidates(folder: RunFolder, manifest: Manifest, packs: Packs) -> list[dict[str, Any]]:
    """Packs some of each iteration's candidates, and returns the number of each one's pack.

    The latest iteration comes first. It stops once they have taken a tenth of the room.
    """
    found = []
    settings, reserved = manifest.settings, packs.room * 0.9
    for iteration in range(folder.trained + 1, 0, -1):
        path = folder.decisions(iteration)
        if not path.exists() or packs.room < reserved:
            continue
        with packs.if_readable(path):
            scored = _ScoredIteration(folder, iteration, settings.reward)
            contrasts = scored.contrasts()
            number = packs.add(packed(contrasts)) if contrasts else None
            if number is None:
                continue
            is_own = iteration >= manifest.first_own_iteration
            found.append(
                {
                    "iteration": iteration,
                    "pack": number,
                    "forked": scored.forked,
                    "blind": is_own and settings.accept.rule == "random",
                    "trained": iteration <= folder.trained,
                }
            )
    return found


class _ScoredIteration:
    """One iteration's decisions, with the weeks and the samples behind them."""

    def __init__(self, folder: RunFolder, iteration: int, weights: RewardSettings) -> None:
        self._decisions = read_jsonl(folder.decisions(iteration), DECISIONS_VERSION)
        rollout = folder.rollout(iteration)
        forks = read_forks(rollout)
        self.forked = len(forks[0]) > 1
        self._branches: dict[tuple[str, int, int], list[Node]] = defaultdict(list)
        for node in nodes_of(forks):
            self._branches[node.world, node.fork, node.branch].append(node)
        self._samples: dict[tuple[str, int, int, str], list[_Sample]] = defaultdict(list)
        for row in read_jsonl(folder.samples(iteration), SAMPLES_VERSION):
            self._samples[row["world"], row["branch"], row["week"], row["resident"]].append(row)
        self._story = cache(lambda node: RecordedWeek(node.path(rollout), weights))
        self._rollout = rollout
        self._replies = cache(self._read_replies)

    def contrasts(self) -> list[list[dict[str, Any]]]:
        """Returns groups of candidates to show side by side, each with the story of its weeks."""
        if not self._decisions:
            return []
        weighed = [decision | {"weight": self._weight(decision)} for decision in self._decisions]
        # The accepted come first, and those trained against last. The rest go by advantage.
        ranked = sorted(
            weighed, key=lambda each: (not each["accepted"], each["weight"] < 0, -each["advantage"])
        )
        groups = _best_fork(ranked) if self.forked else [_two_years(ranked)]
        return [[self._with_story(decision) for decision in group] for group in groups]

    def _nodes(self, decision: _Decision) -> list[Node]:
        """Returns the weeks that a candidate's score rests on, with any look ahead."""
        world, first, branch = decision["world"], decision["week"], decision["branch"]
        if self.forked:
            return self._branches[world, first, branch]
        return self._branches[world, 1, branch][first - 1 : first - 1 + decision["weeks"]]

    def _samples_at(self, node: Node, name: str) -> list[_Sample]:
        if node.lookahead:
            return []
        return self._samples.get((node.world, node.branch, node.week, name), [])

    def _weight(self, decision: _Decision) -> float:
        """Returns a candidate's weight in the loss, which is 0 if it gave no sample."""
        for node in self._nodes(decision):
            for sample in self._samples_at(node, decision["resident"]):
                return float(sample.get("weight", 1))
        return 0

    def _read_replies(self, node: Node) -> dict[str, list[dict[str, Any]]]:
        """Returns the marked replies of every resident whose week at this node gave samples."""
        return {
            name: _marked(life.thread, samples)
            for name, life in read_week(node.path(self._rollout)).lives.items()
            if (samples := self._samples_at(node, name))
        }

    def _with_story(self, decision: _Decision) -> dict[str, Any]:
        name, nodes = decision["resident"], self._nodes(decision)
        weeks = []
        for node in nodes:
            deeds, words = self._story(node).story([name])
            replies = self._replies(node)[name] if self._samples_at(node, name) else []
            weeks.append(
                {"deeds": deeds, "words": words, "lookahead": node.lookahead, "replies": replies}
            )
        return decision | {"end": self._story(nodes[-1]).scores[name], "told": weeks}


def _marked(conversation: Conversation, samples: Sequence[_Sample]) -> list[dict[str, Any]]:
    """Returns each reply, and whether any of its tokens has a label in these samples."""
    replies = []
    for segment in range(conversation.segment + 1):
        turns = [turn for turn in conversation.turns if turn.segment == segment]
        ids = [token for turn in turns for span in turn.spans for token in span.ids]
        own = (each for each in samples if each["input_ids"] == ids[: len(each["input_ids"])])
        labels: list[int] = next((sample["labels"] for sample in own), [])
        start = 0
        for turn in turns:
            stop = start + sum(len(span.ids) for span in turn.spans)
            trained = any(label != NO_LABEL for label in labels[start:stop])
            replies.append({"kind": turn.kind, "reply": turn.reply, "trained": trained})
            start = stop
    return replies


def _best_fork(ranked: Sequence[_Decision]) -> list[list[_Decision]]:
    """Returns a few residents' first candidates, each with that resident's last few.

    All come from the fork with the largest advantage, so that few weeks have to be read.
    """
    top = ranked[0]
    by_resident: dict[str, list[_Decision]] = {}
    for decision in ranked:
        if decision["world"] == top["world"] and decision["week"] == top["week"]:
            by_resident.setdefault(decision["resident"], []).append(decision)
    groups = []
    for best, *rest in list(by_resident.values())[:_MAX_RESIDENTS]:
        groups.append([best, *rest[-_MAX_RIVALS:]])
    return groups


def _two_years(ranked: Sequence[_Decision]) -> list[_Decision]:
    """Returns an accepted year and that resident's worst or, if nobody has both, a neighbour's."""
    # A first year is compared with nothing, which gives it the largest advantage.
    later = [decision for decision in ranked if decision["week"] > 1]
    if any(decision["accepted"] for decision in later):
        ranked = later
    rejected = [decision for decision in ranked[1:] if not decision["accepted"]]
    worst = {_whose(decision): decision for decision in rejected}  # each resident's last stays
    for decision in ranked:
        if decision["accepted"] and _whose(decision) in worst:
            return [decision, worst[_whose(decision)]]
    return [ranked[0], *rejected[-1:]]


def _whose(decision: _Decision) -> tuple[str, str]:
    return decision["world"], decision["resident"]
