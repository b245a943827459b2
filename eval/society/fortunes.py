"""How well-being and wealth are spread over the residents, and how their ranks change."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from statistics import correlation, fmean, pstdev, quantiles
from typing import Any

_PERCENTILES = (10, 25, 50, 75, 90)
_FIFTHS = 5


def spread(values: Mapping[str, float]) -> dict[str, Any]:
    """Returns the mean, standard deviation and quantiles of the residents' values.

    The residents are treated as the whole population, and not as a sample of one.
    """
    cuts = quantiles(values.values(), n=100, method="inclusive")
    return {
        "mean": fmean(values.values()),
        "sd": pstdev(values.values()),
        "quantiles": {f"p{percent}": cuts[percent - 1] for percent in _PERCENTILES},
        "residents": dict(values),
    }


def inequality(wealth: Sequence[int]) -> dict[str, Any]:
    """Returns the Gini coefficient, the richest tenth's share, and the share who are in debt."""
    return {
        "gini": _gini(wealth),
        "top_tenth": _top_tenth(wealth),
        "in_debt": fmean(amount < 0 for amount in wealth),
    }


def _gini(wealth: Sequence[int]) -> float | None:
    """Returns the Gini coefficient, normalised by the mean absolute wealth.

    Normalised by the mean, as is usual, it would grow without bound as debts do.
    """
    count = len(wealth)
    scale = sum(abs(amount) for amount in wealth)
    gaps = sum((2 * rank - count + 1) * amount for rank, amount in enumerate(sorted(wealth)))
    return gaps / (count * scale) if scale else None


def _top_tenth(wealth: Sequence[int]) -> float | None:
    """Returns the richest tenth's share of the wealth, with debts counted as zero.

    It is None for fewer than ten residents, and if nobody has anything.
    """
    held = sorted((max(0, amount) for amount in wealth), reverse=True)
    whole, tenths = divmod(len(held), 10)
    if not whole or not held[0]:
        return None
    return (sum(held[:whole]) + held[whole] * tenths / 10) / sum(held)


def mobility(before: Mapping[str, int], after: Mapping[str, int]) -> dict[str, Any]:
    """Returns the rank correlation of wealth at two times, and the moves between its quintiles."""
    then = _ranks([before[name] for name in after])
    now = _ranks(list(after.values()))
    ranked = len(set(then)) > 1 and len(set(now)) > 1
    return {
        # Two residents would always give 1 or -1.
        "rank_correlation": correlation(then, now) if ranked and len(now) > 2 else None,
        "quintiles": _transitions(then, now) if ranked and len(now) >= _FIFTHS else None,
    }


def _ranks(wealth: Sequence[int]) -> list[int]:
    """Returns ranks from the poorest, as 1, 3, 5 and so on, so that a tie's mean rank is whole."""
    ordered = sorted(wealth)
    return [bisect_left(ordered, amount) + bisect_right(ordered, amount) for amount in wealth]


def _transitions(then: Sequence[int], now: Sequence[int]) -> list[list[int]]:
    """Counts the residents who went from each quintile (the row) to each other (the column)."""

    def quintile(rank: int) -> int:
        return rank * _FIFTHS // (2 * len(now))

    matrix = [[0] * _FIFTHS for _ in range(_FIFTHS)]
    for old_rank, new_rank in zip(then, now, strict=True):
        matrix[quintile(old_rank)][quintile(new_rank)] += 1
    return matrix
