"""Agentopia's advantage: how much better the years from this one on are than the year before."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

_DISCOUNT = 0.9


def advantages(rewards: Sequence[float]) -> list[float]:
    """Returns, for each of a resident's years, the rise in the discounted mean of those to come.

    The year before the first has a reward of zero.
    """
    means = []
    discounted_sum = total_weight = 0.0
    for reward in reversed([0.0, *rewards]):
        discounted_sum = reward + _DISCOUNT * discounted_sum
        total_weight = 1 + _DISCOUNT * total_weight
        means.append(discounted_sum / total_weight)
    means.reverse()
    return [now - before for before, now in pairwise(means)]


def top_quarter(advantage: Mapping[str, float]) -> list[str]:
    """Returns the best quarter of the residents, and always at least one. Ties go by name."""
    ranked = sorted(advantage, key=lambda name: (-advantage[name], name))
    return ranked[: max(1, len(ranked) // 4)]
