"""Life reward: health, social connection and achievement, each on a fixed scale from 0 to 1."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from reward.settings import RewardSettings
from sim.state.resident import Resident
from sim.state.rules import TOP_RANK, goal_progress, saturating

FLOOR = 0.05  # so that one part at zero doesn't hide the other two
PARTS = ("health", "social", "achievement")


@dataclass(frozen=True)
class Score:
    """One resident's life reward, and the three parts that it is made of."""

    life_reward: float
    health: float
    social: float
    achievement: float


def health(resident: Resident) -> float:
    """Returns the health part: half is bodily health, a quarter energy and a quarter mood."""
    return (2 * resident.health + resident.energy + resident.mood) / 400


def _depth(feeling: float) -> float:
    """Returns how much a feeling counts, from 0 to 1.

    It is S-shaped, so that a crowd of nodding acquaintances doesn't add up to a friend.
    """
    return feeling**2 / (feeling**2 + 25**2)


def social(residents: Mapping[str, Resident]) -> dict[str, float]:
    """Returns each resident's social part, from what others feel for them.

    A feeling that is returned counts up to double.
    """
    regard: dict[str, float] = defaultdict(float)
    for name, resident in residents.items():
        for other, feeling in resident.feelings.items():
            if feeling > 0:
                returned = min(feeling, residents[other].feelings.get(name, 0))
                regard[other] += (_depth(feeling) + _depth(max(0, returned))) / 2
            else:
                regard[other] -= _depth(feeling) / 4
    # A slow approach to 1, so that one more friend still counts in a town where everyone has ten.
    return {name: 1 - 1 / (1 + max(0, regard[name])) for name in residents}


def achievement(resident: Resident) -> float:
    """Returns the achievement part: the mean of skills, career, goals and financial security."""
    skills = saturating(sum(resident.skills.values()), 80)
    career = (resident.rank + resident.standing / 100) / (TOP_RANK + 1)
    career *= 1 if resident.job else 0.5
    goals = saturating(resident.goals_reached + goal_progress(resident), 0.6)
    security = saturating(resident.wealth, 250)
    return (skills + math.sqrt(career) + goals + security) / 4


def score(residents: Mapping[str, Resident], weights: RewardSettings) -> dict[str, Score]:
    """Returns each resident's score: a weighted geometric mean, which favours a balanced life."""
    connection = social(residents)
    exponents = (weights.health, weights.social, weights.achievement)
    scores = {}
    for name, resident in residents.items():
        parts = (health(resident), connection[name], achievement(resident))
        logs = [
            exponent * math.log(max(FLOOR, part))
            for exponent, part in zip(exponents, parts, strict=True)
        ]
        scores[name] = Score(math.exp(sum(logs) / sum(exponents)), *parts)
    return scores
