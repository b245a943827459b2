"""Paired comparisons with 95% t-intervals. The unit is the world, never the resident."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev


@dataclass(frozen=True)
class Gain:
    """A mean paired difference and its interval. `compare` gives shares of the baseline's mean."""

    gain: float
    interval: tuple[float, float]

    @property
    def verdict(self) -> str:
        low, high = self.interval
        return "better" if low > 0 else "worse" if high < 0 else "within noise"


def compare(baseline: Mapping[str, float], candidate: Mapping[str, float]) -> Gain:
    """Both map the same units to their scores."""
    if baseline.keys() != candidate.keys() or len(baseline) < 2:
        raise ValueError("a paired comparison needs the same two or more units on both sides")
    scale = abs(fmean(baseline.values()))
    return mean_gain([(candidate[unit] - baseline[unit]) / scale for unit in baseline])


def mean_gain(differences: Sequence[float]) -> Gain:
    from scipy.stats import t  # a second of start-up that most commands don't need

    mean, count = fmean(differences), len(differences)
    half = float(t.ppf(0.975, count - 1)) * stdev(differences) / math.sqrt(count)
    return Gain(mean, (mean - half, mean + half))
