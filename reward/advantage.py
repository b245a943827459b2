"""Agentopia's advantage: how much better the years from this one on are than the year before."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

_DISCOUNT = 0.9


def advantages(rewards: Sequence[float]) -> list[float]:
    """For each of one resident's years, the rise in the discounted mean of the years to come.

    The year before the first has a reward of zero.
    """
    means = []
    future = horizon = 0.0
    for reward in reversed([0.0, *rewards]):
        future, horizon = reward + _DISCOUNT * future, 1 + _DISCOUNT * horizon
        means.append(future / horizon)
    return [now - before for before, now in pairwise(reversed(means))]


def top_quarter(advantage: Mapping[str, float]) -> list[str]:
    """At least one resident, however badly all have done. Ties go by name."""
    ranked = sorted(advantage, key=lambda name: (-advantage[name], name))
    return ranked[: max(1, len(ranked) // 4)]
