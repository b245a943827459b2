"""Stretches of life, scored: a resident's alternative futures at a fork, or their years."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from reward.advantage import advantages
from reward.rewards import Reward
from sim.record import Node, Trajectory, Week

WeekOf = Callable[[Node], Week]


@dataclass(frozen=True)
class Candidate:
    """One resident's stretch of life in one branch."""

    resident: str
    nodes: tuple[Node, ...]  # the weeks that can be trained on
    score: float
    advantage: float  # over their own mean at this fork or, unforked, over their year before

    @property
    def key(self) -> tuple[str, int, int, str]:
        return self.nodes[0].world, self.nodes[0].week, self.nodes[0].branch, self.resident


def candidates(
    branches: Sequence[Sequence[Week]], reward: Reward, others: float
) -> list[list[Candidate]]:
    """For each focal resident, their future in each branch."""
    trained = [tuple(w.node for w in branch if not w.node.lookahead) for branch in branches]
    scored = _scores(branches, reward, others)
    groups = []
    for name in branches[0][0].node.focal:
        scores, mean = scored[name], fmean(scored[name])
        groups.append(
            [Candidate(name, n, s, s - mean) for n, s in zip(trained, scores, strict=True)]
        )
    return groups


def years(lived: Iterable[Sequence[Week]], reward: Reward, others: float) -> list[list[Candidate]]:
    """For each year of one unforked world, every resident's. It keeps no year's weeks."""
    nodes, scores = [], defaultdict(list)
    for year in lived:
        nodes.append(tuple(week.node for week in year))
        for name, (score,) in _scores([year], reward, others).items():
            scores[name].append(score)
    gains = {name: advantages(values) for name, values in scores.items()}
    return [
        [Candidate(name, weeks, scores[name][year], gains[name][year]) for name in scores]
        for year, weeks in enumerate(nodes)
    ]


def _scores(
    branches: Sequence[Sequence[Week]], reward: Reward, others: float
) -> dict[str, list[float]]:
    """Each resident's, in each branch.

    The share `others` of a score is that of the people the resident dealt with in any branch.
    They are the same in every branch, so that seeking out the fortunate earns nothing.
    """
    ends = [reward(branch) for branch in branches]
    scores = {}
    for name in ends[0]:
        events = (e for branch in branches for week in branch for e in week.lives[name].events)
        named = {who for e in events for who in e.people}
        dealt_with = (named & ends[0].keys()) - {name} or {name}
        scores[name] = [
            (1 - others) * end[name] + others * fmean(end[other] for other in dealt_with)
            for end in ends
        ]
    return scores


def lives_of(wanted: Iterable[Candidate], week_of: WeekOf) -> Iterator[tuple[Node, Trajectory]]:
    """Week by week, so that each is read once and only one is held."""
    residents = defaultdict(list)
    for candidate in wanted:
        for node in candidate.nodes:
            residents[node].append(candidate.resident)
    for node, names in residents.items():
        lives = week_of(node).lives
        yield from ((node, lives[name]) for name in names)
