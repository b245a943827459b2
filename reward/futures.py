"""A resident's alternative futures at one fork, scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from reward.life import score
from reward.settings import RewardSettings
from sim.record import Node, Week


@dataclass(frozen=True)
class Future:
    """One resident's stretch of life in one branch."""

    resident: str
    nodes: tuple[Node, ...]  # the weeks that can be trained on
    score: float
    advantage: float  # over the mean of the resident's own futures at this fork

    @property
    def key(self) -> tuple[str, int, int, str]:
        return self.nodes[0].world, self.nodes[0].fork, self.nodes[0].branch, self.resident


def futures(
    branches: Sequence[Sequence[Week]], weights: RewardSettings, others: float
) -> list[list[Future]]:
    """For each focal resident, their future in each branch, scored at the branch's end.

    The share `others` of a score is that of the people the resident dealt with in any branch.
    They are the same in every branch, so that seeking out the fortunate earns nothing.
    """
    ends = [score(branch[-1].residents, weights) for branch in branches]
    trained = [tuple(w.node for w in branch if not w.node.lookahead) for branch in branches]
    groups = []
    for name in branches[0][0].node.focal:
        events = (e for branch in branches for week in branch for e in week.lives[name].events)
        dealt_with = {who for e in events for who in (e.actor, e.other)} - {name, ""} or {name}
        scores = [
            (1 - others) * end[name].life_reward
            + others * fmean(end[other].life_reward for other in dealt_with)
            for end in ends
        ]
        mean = fmean(scores)
        groups.append([Future(name, n, s, s - mean) for n, s in zip(trained, scores, strict=True)])
    return groups
