"""Situations from the record of a run."""

import itertools
from collections import defaultdict
from pathlib import Path

from eval.benchmarks.foresight.situations import Situation, situations
from runtime.errors import BadInput
from runtime.store.folder import RunFolder
from sim.record import read_weeks
from sim.tree import is_complete, nodes_of, read_forks


def recorded(run: Path) -> dict[str, list[Situation]]:
    """Returns the situations in a run's rollouts, by world.

    Only the trunk is read, since other branches repeat its situations. The first week gives none:
    the record has no state from before it.
    """
    found: dict[str, list[Situation]] = defaultdict(list)
    for prefix, rollout in _rollouts(run).items():
        trunk = (node for node in nodes_of(read_forks(rollout)) if node.on_trunk)
        in_order = sorted(trunk, key=lambda node: (node.world, node.week))
        for previous, week in itertools.pairwise(read_weeks(rollout, in_order)):
            if previous.node.world == week.node.world:
                found[prefix + week.node.world] += situations(previous.residents, week)
    return found


def _rollouts(run: Path) -> dict[str, Path]:
    """Returns the complete rollouts in `run`, by a prefix that keeps their worlds' names apart."""
    if is_complete(run):
        return {"": run}
    folder = RunFolder(run)
    rollouts = {}
    for rollout in filter(is_complete, map(folder.rollout, range(1, folder.trained + 2))):
        rollouts[f"{rollout.parent.name}-"] = rollout
    if not rollouts:
        raise BadInput(
            f"bench.foresight.run: {run} holds no complete rollout. Name the folder of a run of "
            "`lifereward simulate` or `iterate`, or one rollout in it."
        )
    return rollouts
