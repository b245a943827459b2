"""The reward of Agentopia (arXiv 2606.07513): standing among one's neighbours, as a z-score."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain
from statistics import fmean, pstdev
from typing import NamedTuple

import networkx as nx

from sim.record import Trajectory, Week

RATED = 20  # the most acquaintances that one resident rates
_DAMPING = 0.85
_RECIPROCITY = 2
_PENALTY = 5
_ROUNDING = 1e-12  # a smaller spread is rounding error, and mustn't become z-scores of 1

Ratings = Mapping[str, Mapping[str, float]]  # by who rates, then by who is rated


class Account(NamedTuple):
    """What the formula reads of one resident's window. Each series has a value for each week."""

    affection: Mapping[str, float]
    respect: Mapping[str, float]
    deposit_change: float
    vitality: Sequence[float]
    fulfilments: Sequence[Sequence[float]]  # mood, material, social, esteem


def _votes(ratings: Mapping[str, float]) -> dict[str, float]:
    """Turns one resident's ratings into shares of a vote, which add up to one.

    The shares fall evenly with rank, to nothing for the last of several.
    """
    ranked = sorted(ratings, key=lambda name: (-ratings[name], name))
    if len(ranked) == 1:
        return {ranked[0]: 1.0}
    points = {name: len(ranked) - place for place, name in enumerate(ranked, 1)}
    all_points = sum(points.values())
    return {name: point / all_points for name, point in points.items()}


def standing(ratings: Ratings) -> dict[str, float]:
    """Returns each resident's standing among the others.

    It is PageRank over the votes, and then one more pass in which a returned vote counts for more.
    """
    votes = {name: _votes(given) for name, given in ratings.items()}
    edges = []
    for voter, shares in votes.items():
        edges += [(voter, name, share) for name, share in shares.items()]
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_weighted_edges_from(edges)  # whoever neither rates nor is rated takes no share
    rank = nx.pagerank(graph, _DAMPING, tol=1e-6 / max(1, len(graph)))  # its tolerance is per node
    result = dict.fromkeys(votes, 0.0)
    for voter, name, share in edges:
        result[name] += rank[voter] * share * (1 + _RECIPROCITY * votes[name].get(voter, 0))
    return result


def social(accounts: Mapping[str, Account]) -> dict[str, float]:
    """Returns each resident's social score: the mean of their standing in affection and respect."""
    liked = standing({name: account.affection for name, account in accounts.items()})
    respected = standing({name: account.respect for name, account in accounts.items()})
    return {name: (liked[name] + respected[name]) / 2 for name in accounts}


def subjective(accounts: Mapping[str, Account]) -> dict[str, float]:
    """Returns each resident's mean fulfilment, less a penalty for each low level.

    A week's vitality or fulfilment is low if it is below the first quartile of everybody's weeks.
    """
    levels = {name: (account.vitality, *account.fulfilments) for name, account in accounts.items()}
    by_kind = zip(*levels.values(), strict=True)
    thresholds = [_first_quartile(chain.from_iterable(series)) for series in by_kind]
    scores = {}
    for name, account in accounts.items():
        penalties = 0
        for series, threshold in zip(levels[name], thresholds, strict=True):
            penalties += sum(value < threshold for value in series)
        values = list(chain.from_iterable(account.fulfilments))
        scores[name] = (sum(values) - _PENALTY * penalties) / len(values)
    return scores


def _first_quartile(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return ordered[max(0, len(ordered) // 4 - 1)]


def _z_scores(scores: Mapping[str, float]) -> dict[str, float]:
    mean, spread = fmean(scores.values()), pstdev(scores.values())
    scale = spread if spread > _ROUNDING else 1
    return {name: (score - mean) / scale for name, score in scores.items()}


def total(accounts: Mapping[str, Account]) -> dict[str, float]:
    """Returns each resident's weighted sum of their social, subjective and economic z-scores."""
    regard = _z_scores(social(accounts))
    feeling = _z_scores(subjective(accounts))
    economy = _z_scores({name: account.deposit_change for name, account in accounts.items()})
    return {
        name: 0.4 * regard[name] + 0.4 * feeling[name] + 0.2 * economy[name] for name in accounts
    }


def account_of(name: str, weeks: Sequence[Week]) -> Account:
    """Returns what the formula reads of one resident in these weeks."""
    trajectories = [week.lives[name] for week in weeks]
    states = [trajectory.state for trajectory in trajectories]
    rated = _rated(trajectories, present=weeks[-1].lives.keys())
    return Account(
        affection={other: states[-1].feelings.get(other, 0) for other in rated},
        respect={other: states[-1].respect.get(other, 0) for other in rated},
        deposit_change=sum(trajectory.money_change for trajectory in trajectories),
        vitality=[state.energy for state in states],
        fulfilments=[
            tuple(state.mood for state in states),
            tuple(state.comfort for state in states),
            tuple(state.belonging for state in states),
            tuple(state.esteem for state in states),
        ],
    )


def _rated(trajectories: Sequence[Trajectory], present: Set[str]) -> list[str]:
    """Returns whom a resident rates: those met most lately, then those felt most strongly about."""
    last_met = {}
    for week, trajectory in enumerate(trajectories, 1):
        for event in trajectory.events:
            for other in event.people:
                last_met[other] = (week, event.day)
    me = trajectories[-1].state

    def priority(other: str) -> tuple[tuple[int, int], float]:
        return last_met.get(other, (0, 0)), abs(me.feelings.get(other, 0))

    known = sorted((me.feelings.keys() | me.respect.keys()) & present)
    return sorted(known, key=priority, reverse=True)[:RATED]


def agentopia(weeks: Sequence[Week]) -> dict[str, float]:
    """Returns each resident's reward for these weeks."""
    return total({name: account_of(name, weeks) for name in weeks[-1].lives})
