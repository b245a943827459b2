"""Scoring a rollout: each resident's trajectories over a window become one scored candidate."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from reward.advantage import advantages
from reward.rewards import Reward
from sim.record import Node, Trajectory, Week


@dataclass(frozen=True)
class Candidate:
    """One resident's consecutive weeks in one branch, with their score."""

    resident: str
    nodes: tuple[Node, ...]  # the weeks that can be trained on
    score: float
    advantage: float  # over their own mean at this fork or, unforked, over their year before

    @property
    def key(self) -> tuple[str, int, int, str]:
        """Its world, first week, branch and resident."""
        return self.nodes[0].world, self.nodes[0].week, self.nodes[0].branch, self.resident


def score_fork(
    branches: Sequence[Sequence[Week]], reward: Reward, others: float
) -> list[list[Candidate]]:
    """Returns a group for each focal resident, with their candidate in each branch."""
    trainable = [
        tuple(week.node for week in branch if not week.node.lookahead) for branch in branches
    ]
    scores = _scores(branches, reward, others)
    groups = []
    for name in branches[0][0].node.focal:
        mean = fmean(scores[name])
        by_branch = zip(trainable, scores[name], strict=True)
        groups.append([Candidate(name, nodes, score, score - mean) for nodes, score in by_branch])
    return groups


def score_years(
    years: Iterable[Sequence[Week]], reward: Reward, others: float
) -> list[list[Candidate]]:
    """Returns a group for each year of an unforked world, with every resident's candidate.

    It holds one year's weeks at a time.
    """
    nodes, scores = [], defaultdict(list)
    for year in years:
        nodes.append(tuple(week.node for week in year))
        for name, (score,) in _scores([year], reward, others).items():
            scores[name].append(score)
    gains = {name: advantages(values) for name, values in scores.items()}
    return [
        [Candidate(name, weeks, scores[name][year], gains[name][year]) for name in scores]
        for year, weeks in enumerate(nodes)
    ]


def score_weeks(window: Sequence[Week], reward: Reward, others: float) -> list[Candidate]:
    """Returns every resident's candidate for the window's last week. None has an advantage yet."""
    scores = _scores([window], reward, others)
    return [Candidate(name, (window[-1].node,), score, 0.0) for name, (score,) in scores.items()]


def _scores(
    branches: Sequence[Sequence[Week]], reward: Reward, others: float
) -> dict[str, list[float]]:
    """Returns each resident's score in each branch."""
    rewards = [reward(branch) for branch in branches]
    return {name: score_of(name, branches, rewards, others) for name in rewards[0]}


def score_of(
    name: str,
    branches: Sequence[Sequence[Week]],
    rewards: Sequence[Mapping[str, float]],
    others: float,
) -> list[float]:
    """Returns a resident's score in each branch, given everybody's reward there.

    The share `others` of a score is that of the people the resident dealt with in any branch.
    They are the same in every branch, so that seeking out the fortunate earns nothing.
    """
    company = (_people_met(name, branches) & rewards[0].keys()) - {name}
    company = company or {name}
    return [
        (1 - others) * by_name[name] + others * fmean(by_name[other] for other in company)
        for by_name in rewards
    ]


def _people_met(name: str, branches: Sequence[Sequence[Week]]) -> set[str]:
    people: set[str] = set()
    for branch in branches:
        for week in branch:
            for event in week.lives[name].events:
                people.update(event.people)
    return people


def lives_of(
    wanted: Iterable[Candidate], read_week: Callable[[Node], Week]
) -> Iterator[tuple[Node, Trajectory]]:
    """Yields the candidates' trajectories. Each week is read once, and only one is held."""
    residents = defaultdict(list)
    for candidate in wanted:
        for node in candidate.nodes:
            residents[node].append(candidate.resident)
    for node, names in residents.items():
        lives = read_week(node).lives
        for name in names:
            yield node, lives[name]
