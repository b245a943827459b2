"""Packs accepted candidates beside those that they were preferred to."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from lifereward.report.packs import Packs, packed
from lifereward.report.weeks import RecordedWeek
from reward.settings import RewardSettings
from runtime.store.files import read_jsonl
from runtime.store.folder import RunFolder
from sim.record import Node
from sim.tree import read_forks
from training.run.examples import DECISIONS_VERSION

_MAX_RESIDENTS = 8
_MAX_RIVALS = 3  # candidates beside each resident's best

_Decision = dict[str, Any]  # a line of decisions.jsonl


def pack_candidates(
    folder: RunFolder, weights: RewardSettings, packs: Packs
) -> list[dict[str, Any]]:
    """Packs some of each iteration's candidates, and returns the number of each one's pack.

    The latest iteration comes first. It stops once they have taken a tenth of the room.
    """
    found = []
    reserved = packs.room * 0.9
    for iteration in range(folder.trained + 1, 0, -1):
        path = folder.decisions(iteration)
        if not path.exists() or packs.room < reserved:
            continue
        with packs.if_readable(path):
            decisions = read_jsonl(path, DECISIONS_VERSION)
            contrasts = _contrasts(folder.rollout(iteration), decisions, weights)
            if not contrasts:
                continue
            number = packs.add(packed(contrasts))
            if number is not None:
                found.append({"iteration": iteration, "pack": number})
    return found


def _contrasts(
    rollout: Path, decisions: Sequence[_Decision], weights: RewardSettings
) -> list[list[dict[str, Any]]]:
    """Returns groups of candidates to show side by side, each with the story of its weeks."""
    if not decisions:
        return []
    forks = read_forks(rollout)
    forked = len(forks[0]) > 1
    # The accepted first, and then by advantage.
    ranked = sorted(
        decisions, key=lambda decision: (not decision["accepted"], -decision["advantage"])
    )
    groups = _best_fork(ranked) if forked else [_two_years(ranked)]

    @cache
    def read_week(node: Node) -> RecordedWeek:
        return RecordedWeek(node.path(rollout), weights)

    def with_story(decision: _Decision) -> dict[str, Any]:
        name, first = decision["resident"], decision["week"]
        fork = first if forked else 1
        weeks = [
            read_week(Node(decision["world"], number, fork, decision["branch"]))
            for number in range(first, first + decision["weeks"])
        ]
        return {
            **decision,
            "end": weeks[-1].scores[name],
            "told": [week.story([name]) for week in weeks],
        }

    contrasts = []
    for group in groups:
        contrasts.append([with_story(decision) for decision in group])
    return contrasts


def _best_fork(ranked: Sequence[_Decision]) -> list[list[_Decision]]:
    """Returns a few residents' best candidates, each with that resident's worst few.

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
