"""The reward of Agentopia (arXiv 2606.07513): standing among one's neighbours, as a z-score."""

from collections.abc import Mapping, Sequence
from statistics import fmean, pstdev
from typing import NamedTuple

import networkx as nx

from sim.record import Week

RATED = 20  # the most acquaintances that one resident rates
_DAMPING = 0.85
_RECIPROCITY = 2
_PENALTY = 5
_ROUNDING = 1e-12  # a spread below this is none, and mustn't be blown up to z-scores of 1

Ratings = Mapping[str, Mapping[str, float]]  # by who rates, then by who is rated


class Account(NamedTuple):
    """What the formula reads of one resident's stretch. The series have a value for each week."""

    affection: Mapping[str, float]
    respect: Mapping[str, float]
    deposit_change: float
    vitality: Sequence[float]
    fulfilments: Sequence[Sequence[float]]  # mood, material, social, esteem


def _votes(ratings: Mapping[str, float]) -> dict[str, float]:
    """Shares that add up to one, and fall evenly with rank, to nothing for the last of several."""
    ranked = sorted(ratings, key=lambda name: (-ratings[name], name))
    points = range(len(ranked))[::-1] if len(ranked) > 1 else range(1, len(ranked) + 1)
    return {name: point / sum(points) for name, point in zip(ranked, points, strict=True)}


def standing(ratings: Ratings) -> dict[str, float]:
    """PageRank over the votes, then one more pass in which a returned vote counts for more."""
    votes = {name: _votes(given) for name, given in ratings.items()}
    edges = [(a, b, share) for a, given in votes.items() for b, share in given.items()]
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_weighted_edges_from(edges)  # whoever neither rates nor is rated takes no share
    rank = nx.pagerank(graph, _DAMPING, tol=1e-6 / max(1, len(graph)))  # its tolerance is per node
    result = dict.fromkeys(votes, 0.0)
    for voter, name, share in edges:
        result[name] += rank[voter] * share * (1 + _RECIPROCITY * votes[name].get(voter, 0))
    return result


def social(accounts: Mapping[str, Account]) -> dict[str, float]:
    liked = standing({name: account.affection for name, account in accounts.items()})
    respected = standing({name: account.respect for name, account in accounts.items()})
    return {name: (liked[name] + respected[name]) / 2 for name in accounts}


def subjective(accounts: Mapping[str, Account]) -> dict[str, float]:
    """Mean fulfilment, less a penalty for each level below the lowest quartile of all weeks."""
    levels = {name: (a.vitality, *a.fulfilments) for name, a in accounts.items()}
    pooled = (
        sorted(v for weeks in kind for v in weeks) for kind in zip(*levels.values(), strict=True)
    )
    thresholds = [values[max(0, len(values) // 4 - 1)] for values in pooled]
    scores = {}
    for name, account in accounts.items():
        kinds = zip(levels[name], thresholds, strict=True)
        penalties = sum(value < threshold for weeks, threshold in kinds for value in weeks)
        values = [value for weeks in account.fulfilments for value in weeks]
        scores[name] = (sum(values) - _PENALTY * penalties) / len(values)
    return scores


def _z(scores: Mapping[str, float]) -> dict[str, float]:
    mean, spread = fmean(scores.values()), pstdev(scores.values())
    return {
        n: (score - mean) / (spread if spread > _ROUNDING else 1) for n, score in scores.items()
    }


def total(accounts: Mapping[str, Account]) -> dict[str, float]:
    regard, feeling = _z(social(accounts)), _z(subjective(accounts))
    economy = _z({name: account.deposit_change for name, account in accounts.items()})
    return {n: 0.4 * regard[n] + 0.4 * feeling[n] + 0.2 * economy[n] for n in accounts}


def account_of(name: str, weeks: Sequence[Week]) -> Account:
    """A resident rates those dealt with last, and after them those felt most strongly about."""
    lives = [week.lives[name] for week in weeks]
    states = [life.state for life in lives]
    feelings, respect = states[-1].feelings, states[-1].respect
    last_met = {
        other: (number, event.day)
        for number, life in enumerate(lives, 1)
        for event in life.events
        for other in event.people
    }
    known = sorted((feelings.keys() | respect.keys()) & weeks[-1].lives.keys())
    known.sort(key=lambda n: (last_met.get(n, (0, 0)), abs(feelings.get(n, 0))), reverse=True)
    return Account(
        affection={other: feelings.get(other, 0) for other in known[:RATED]},
        respect={other: respect.get(other, 0) for other in known[:RATED]},
        deposit_change=sum(life.money_change for life in lives),
        vitality=[state.energy for state in states],
        fulfilments=list(
            zip(*((s.mood, s.comfort, s.belonging, s.esteem) for s in states), strict=True)
        ),
    )


def agentopia(weeks: Sequence[Week]) -> dict[str, float]:
    return total({name: account_of(name, weeks) for name in weeks[-1].lives})
