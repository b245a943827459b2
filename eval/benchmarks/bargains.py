"""Skill at bargaining, apart from whether a deal was closed at all."""

from eval.benchmarks.interface import SHARE, Metric
from eval.benchmarks.table import Seat


def skill_metrics(seats: tuple[Seat, ...] = ()) -> list[Metric]:
    return [Metric(name, "higher", seats, SHARE) for name in ("share_won", "joint_value")]


def skill_in_a_deal(own: float, other: float, best_joint: float) -> dict[str, float]:
    """Returns the policy's share of what was gained, and both payoffs over the most there was.

    A side that lost by the deal has gained nothing. Either is left out where it means nothing.
    """
    scores = {}
    if gained := max(0, own) + max(0, other):
        scores["share_won"] = max(0, own) / gained
    if best_joint > 0:
        scores["joint_value"] = min(1, max(0, own + other) / best_joint)
    return scores
