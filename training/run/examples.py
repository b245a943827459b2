"""Examples of what an iteration accepted and rejected, from its `decisions.jsonl`."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from reward.candidates import Candidate, lives_of
from runtime.store.files import read_jsonl
from runtime.store.folder import RunFolder
from sim.record import read_week
from sim.tree import nodes_of, read_forks

DECISIONS_VERSION = 1
_PAIRS = 16

Decision = dict[str, Any]


def example_decisions(folder: RunFolder, iteration: int) -> list[Decision]:
    """Returns accepted candidates, each followed by a rejected one that it was compared with."""
    groups = _groups(read_jsonl(folder.decisions(iteration), DECISIONS_VERSION))
    with_accepted = [group for group in groups if any(row["accepted"] for row in group)]
    pairs = (pair for group in with_accepted or groups for pair in _pairs(group))
    return [decision for pair in itertools.islice(pairs, _PAIRS) for decision in pair]


def transcripts(folder: RunFolder, iteration: int, decisions: Sequence[Decision]) -> list[str]:
    """Returns the conversations of each decision's candidate."""
    rollout = folder.rollout(iteration)
    trainable = (node for node in nodes_of(read_forks(rollout)) if not node.lookahead)
    nodes = {(node.world, node.branch, node.week): node for node in trainable}
    candidates = []
    for row in decisions:
        weeks = (nodes[row["world"], row["branch"], row["week"] + n] for n in range(row["weeks"]))
        candidates.append(Candidate(row["resident"], tuple(weeks), row["score"], row["advantage"]))
    texts = {
        (node, life.resident): life.thread.transcript
        for node, life in lives_of(candidates, lambda node: read_week(node.path(rollout)))
    }
    return ["\n\n".join(texts[node, c.resident] for node in c.nodes) for c in candidates]


def _groups(decisions: Sequence[Decision]) -> list[list[Decision]]:
    """Groups a resident's branches at a fork, or all residents in a year without forks."""
    is_forked = any(row["branch"] for row in decisions)
    groups = defaultdict(list)
    for row in decisions:
        groups[row["world"], row["week"], row["resident"] if is_forked else ""].append(row)
    return list(groups.values())


def _pairs(group: Sequence[Decision]) -> list[tuple[Decision, ...]]:
    """Pairs the best accepted candidate with the worst rejected one, and so on inwards."""
    worst_first = sorted(group, key=itemgetter("advantage"))
    accepted = [row for row in reversed(worst_first) if row["accepted"]]
    rejected = [row for row in worst_first if not row["accepted"]]
    if not rejected and len(accepted) > 1:  # as when every week has credit for its turns
        return [(accepted[0], accepted[-1])]
    return list(zip(accepted, rejected, strict=False)) or [(worst_first[0],)]
