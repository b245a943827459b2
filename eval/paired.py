"""Means and paired differences, with 95% t-intervals over independent units such as worlds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

Interval = tuple[float, float]
# One checkpoint's scores by unit. A unit may have several cases, or none that could be scored.
Sample = Mapping[str, Sequence[float]]
# One checkpoint, or those of runs that differ in their seed, all on the same units.
Group = Sequence[Sample]


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    interval: Interval | None  # None with one unit, or where nothing varies

    def verdict(self, better: Literal["higher", "lower", "neither"] = "higher") -> str:
        """Says on which side of zero a difference lies. It is empty without an interval."""
        if not self.interval:
            return ""
        low, high = self.interval
        if low <= 0 <= high:
            return "within noise"
        direction = "higher" if low > 0 else "lower"
        if better == "neither":
            return direction
        return "better" if direction == better else "worse"


def paired_gain(baseline: Mapping[str, float], candidate: Mapping[str, float]) -> Estimate:
    """Returns the candidate's gain as a share of the baseline, always with an interval.

    Both map the same units to their scores.
    """
    if baseline.keys() != candidate.keys() or len(baseline) < 2:
        raise ValueError("a paired comparison needs the same two or more units on both sides")
    gain = relative_gain(_as_group(baseline), _as_group(candidate))
    if gain and gain.interval:
        return gain
    scale = abs(fmean(baseline.values()))  # too uncertain to divide by, so taken as it was seen
    return mean_difference([(candidate[unit] - baseline[unit]) / scale for unit in baseline])


def _as_group(scores: Mapping[str, float]) -> Group:
    return [{unit: [score] for unit, score in scores.items()}]


def mean_difference(differences: Sequence[float]) -> Estimate:
    """Returns the mean of independent differences, with its t-interval."""
    centre, count = fmean(differences), len(differences)
    half = _t(count - 1) * math.sqrt(_variance(differences) / count)
    return Estimate(centre, (centre - half, centre + half))


def mean(group: Group) -> Estimate:
    """Every sample needs at least one score, here and below."""
    paired = _Paired(group)
    estimate = paired.combined(1)
    if not (estimate.interval and paired.yes_or_no):
        return estimate
    # Wilson's interval, for as many independent cases as would give this spread.
    share, cases = estimate.value, paired.cases * len(group)
    spread = max(paired.half_width(1) ** 2, _t(math.inf) ** 2 * share * (1 - share) / cases)
    pull = spread / (share * (1 - share))
    half = math.sqrt(spread + pull**2 / 4)
    low, high = ((share + pull / 2 + side * half) / (1 + pull) for side in (-1, 1))
    return Estimate(share, (low, high))


def difference(baseline: Group, candidate: Group) -> Estimate:
    return _Paired(baseline, candidate).combined(-1, 1)


def relative_gain(baseline: Group, candidate: Group) -> Estimate | None:
    """By Fieller's method, which counts the baseline's own uncertainty.

    None unless the baseline is surely above zero, since a share of it would then mean nothing.
    """
    from scipy.optimize import brentq

    paired = _Paired(baseline, candidate)
    base = paired.combined(1, 0)
    if not base.interval or base.interval[0] <= 0:
        return None
    ratio = paired.means[1] / base.value
    if not paired.combined(-ratio, 1).interval:
        return Estimate(ratio - 1, None)

    def excess(trial: float) -> float:
        """Above zero where the data rule this ratio out."""
        return abs(paired.means[1] - trial * base.value) - paired.margin(-trial, 1)

    ends = []
    for step in (-1.0, 1.0):
        while excess(ratio + step) < 0:
            step *= 2
        ends.append(brentq(excess, ratio, ratio + step) - 1)
    return Estimate(ratio - 1, (ends[0], ends[1]))


class _Paired:
    """Groups on the same units, each as a table with a row for a seed and a column for a unit."""

    def __init__(self, *groups: Group) -> None:
        samples = [sample for group in groups for sample in group]
        units = sorted({unit for sample in samples for unit in sample if sample[unit]})
        self._units = min(sum(map(bool, sample.values())) for sample in samples)
        # Cases that always agree within their unit are no more than copies.
        copies = all(len(set(scores)) < 2 for sample in samples for scores in sample.values())
        self.cases = self._units if copies else min(sum(map(len, s.values())) for s in samples)
        self.yes_or_no = {x for s in samples for scores in s.values() for x in scores} == {0, 1}
        self._tables = [[_influences(sample, units) for sample in group] for group in groups]
        self.means = [fmean(map(fmean, table)) for table in self._tables]

    def combined(self, *weights: float) -> Estimate:
        """The weighted sum of the groups' means."""
        value = sum(weight * mean for weight, mean in zip(weights, self.means, strict=True))
        half = self.margin(*weights) if self._units > 1 else 0
        return Estimate(value, (value - half, value + half) if half > 1e-12 else None)

    def margin(self, *weights: float) -> float:
        """A few yes-or-no cases that agree don't show that none would differ.

        So half a case is added that goes each way, as Agresti and Min do.
        """
        unseen = self.yes_or_no * max(map(abs, weights)) / self.cases
        return math.hypot(self.half_width(*weights), _t(self._units - 1) * unseen)

    def half_width(self, *weights: float) -> float:
        """The units' part and each group's seeds' part, each with its own t, added in squares.

        One pooled t would be too narrow whenever three seeds happen to agree.
        """
        weighted = [
            [weight * fmean(column) for column in zip(*table, strict=True)]
            for weight, table in zip(weights, self._tables, strict=True)
        ]
        by_unit = list(map(sum, zip(*weighted, strict=True)))
        square = _t(self._units - 1) ** 2 * _variance(by_unit) / len(by_unit)
        for weight, table in zip(weights, self._tables, strict=True):
            if (seeds := len(table)) > 1:
                between = _t(seeds - 1) ** 2 * _variance(list(map(fmean, table)))
                counted = _t(self._units - 1) ** 2 * _residual(table) / len(by_unit)
                square += weight**2 * max(0, between - counted) / seeds
        return math.sqrt(square)


def _influences(sample: Sample, units: Sequence[str]) -> list[float]:
    """Jackknife pseudo-values of the mean over cases. With one case a unit they are the scores."""
    totals = [(math.fsum(scores), len(scores)) for scores in (sample.get(u, ()) for u in units)]
    total, count = map(sum, zip(*totals, strict=True))
    without = [(total - own) / (count - n) if n < count else total / count for own, n in totals]
    centre = fmean(without)
    return [total / count + (len(units) - 1) * (centre - other) for other in without]


def _residual(table: Sequence[Sequence[float]]) -> float:
    """The variance that neither the seed nor the unit explains."""
    centred = [[x - centre for x in row] for row, centre in ((row, fmean(row)) for row in table)]
    return sum(map(_variance, zip(*centred, strict=True))) / (len(table[0]) - 1)


def _variance(values: Sequence[float]) -> float:
    centre = fmean(values)
    return math.fsum((value - centre) ** 2 for value in values) / (len(values) - 1)


def _t(freedom: float) -> float:
    from scipy.special import stdtrit  # start-up that most commands don't need

    return float(stdtrit(freedom, 0.975))
