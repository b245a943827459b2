"""A reward of one's own: keep well, and be somebody that people are glad of.

lifereward iterate reward.name=examples/good_neighbour.py:reward
"""

from collections import defaultdict
from statistics import fmean
from typing import Any


def reward(rows: list[dict[str, Any]]) -> dict[str, float]:
    """`rows` has one row for each resident and week of the stretch, earliest week first."""
    health = defaultdict(list)
    for row in rows:
        health[row["resident"]].append(row["state"]["health"] / 100)

    at_the_end = {row["resident"]: row["state"] for row in rows}
    scores = {}
    for name in at_the_end:
        others = (state for other, state in at_the_end.items() if other != name)
        liked = fmean(state["feelings"].get(name, 0) / 100 for state in others)
        scores[name] = (min(health[name]) + liked) / 2
    return scores
