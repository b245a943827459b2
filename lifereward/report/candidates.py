"""Accepted futures beside those that they were preferred to."""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any

from lifereward.report.packs import Packs, packed
from lifereward.report.weeks import Lived
from reward.settings import RewardSettings
from runtime.store.files import read_jsonl
from runtime.store.folder import DECISIONS, RunFolder
from sim.record import Node
from sim.tree import read_forks
from training.stages.credit import DECISIONS_VERSION

_RESIDENTS, _RIVALS = 8, 3
_FORK, _WHOSE = itemgetter("world", "week"), itemgetter("world", "resident")

_Decision = dict[str, Any]  # a line of decisions.jsonl


def pack_futures(folder: RunFolder, weights: RewardSettings, packs: Packs) -> list[dict[str, Any]]:
    """The latest iteration first, until they have taken a tenth of the room."""
    found, least = [], packs.room * 0.9
    for iteration in range(folder.trained + 1, 0, -1):
        path = folder.iteration(iteration) / DECISIONS
        if not path.exists() or packs.room < least:
            continue
        with packs.if_readable(path):
            decisions = read_jsonl(path, DECISIONS_VERSION)
            contrasts = _contrasts(folder.rollout(iteration), decisions, weights)
            if contrasts and (number := packs.add(packed(contrasts))) is not None:
                found.append({"iteration": iteration, "pack": number})
    return found


def _contrasts(
    rollout: Path, decisions: Sequence[_Decision], weights: RewardSettings
) -> list[list[dict[str, Any]]]:
    """All from the fork with the largest advantage, so that few weeks have to be read."""
    if not decisions:
        return []
    forks = read_forks(rollout)
    forked = len(forks[0]) > 1
    ranked = sorted(decisions, key=lambda d: (not d["accepted"], -d["advantage"]))
    if forked:
        there = [d for d in ranked if _FORK(d) == _FORK(ranked[0])]
        residents = list(dict.fromkeys(d["resident"] for d in there))[:_RESIDENTS]
        groups = [[d for d in there if d["resident"] == name] for name in residents]
        groups = [[best, *rest[-_RIVALS:]] for best, *rest in groups]
    else:
        groups = [_two_years(ranked)]

    @cache
    def lived(node: Node) -> Lived:
        return Lived(node.path(rollout), weights)

    def candidate(decision: _Decision) -> dict[str, Any]:
        name, first = decision["resident"], decision["week"]
        weeks = [
            lived(Node(decision["world"], week, first if forked else 1, decision["branch"]))
            for week in range(first, first + decision["weeks"])
        ]
        return decision | {"end": weeks[-1].scores[name], "told": [w.told([name]) for w in weeks]}

    return [list(map(candidate, group)) for group in groups]


def _two_years(ranked: Sequence[_Decision]) -> list[_Decision]:
    """An accepted year and that resident's worst or, if nobody has both, a neighbour's."""
    # A first year is compared with nothing, which gives it the largest advantage.
    later = [d for d in ranked if d["week"] > 1]
    ranked = later if any(d["accepted"] for d in later) else ranked
    rejected = [d for d in ranked[1:] if not d["accepted"]]
    worst = {_WHOSE(d): d for d in rejected}
    pairs = ([d, worst[_WHOSE(d)]] for d in ranked if d["accepted"] and _WHOSE(d) in worst)
    return next(pairs, [ranked[0], *rejected[-1:]])
