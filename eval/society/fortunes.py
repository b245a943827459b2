"""How well-being and wealth are spread over the residents, and how their places change."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from statistics import correlation, fmean, pstdev, quantiles
from typing import Any

_PERCENTILES = (10, 25, 50, 75, 90)
_FIFTHS = 5


def spread(values: Mapping[str, float]) -> dict[str, Any]:
    """The residents are the whole population, and no sample of one."""
    cuts = quantiles(values.values(), n=100, method="inclusive")
    return {
        "mean": fmean(values.values()),
        "sd": pstdev(values.values()),
        "quantiles": {f"p{percent}": cuts[percent - 1] for percent in _PERCENTILES},
        "residents": dict(values),
    }


def inequality(wealth: Sequence[int]) -> dict[str, Any]:
    return {
        "gini": _gini(wealth),
        "top_tenth": _top_tenth(wealth),
        "in_debt": fmean(amount < 0 for amount in wealth),
    }


def _gini(wealth: Sequence[int]) -> float | None:
    """Over the mean absolute wealth. Over the mean, it would grow without bound as debts do."""
    count, scale = len(wealth), sum(map(abs, wealth))
    gaps = sum((2 * rank - count + 1) * amount for rank, amount in enumerate(sorted(wealth)))
    return gaps / (count * scale) if scale else None


def _top_tenth(wealth: Sequence[int]) -> float | None:
    held = sorted((max(0, amount) for amount in wealth), reverse=True)
    whole, tenths = divmod(len(held), 10)
    if not whole or not held[0]:
        return None
    return (sum(held[:whole]) + held[whole] * tenths / 10) / sum(held)


def mobility(before: Mapping[str, int], after: Mapping[str, int]) -> dict[str, Any]:
    then, now = (_places([wealth[name] for name in after]) for wealth in (before, after))
    ranked = len(set(then)) > 1 and len(set(now)) > 1
    return {
        # Two residents would always give 1 or -1.
        "rank_correlation": correlation(then, now) if ranked and len(now) > 2 else None,
        "quintiles": _transitions(then, now) if ranked and len(now) >= _FIFTHS else None,
    }


def _places(wealth: Sequence[int]) -> list[int]:
    """Ranks from the poorest, as 1, 3, 5 and so on, so that the mean rank of equals is whole."""
    ordered = sorted(wealth)
    return [bisect_left(ordered, amount) + bisect_right(ordered, amount) for amount in wealth]


def _transitions(then: Sequence[int], now: Sequence[int]) -> list[list[int]]:
    matrix = [[0] * _FIFTHS for _ in range(_FIFTHS)]
    for places in zip(then, now, strict=True):
        row, column = (place * _FIFTHS // (2 * len(now)) for place in places)
        matrix[row][column] += 1
    return matrix
