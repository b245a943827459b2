"""What every reward is, and the one that the settings name."""

from collections.abc import Callable, Mapping, Sequence

from reward.life import score
from reward.plugin import Plugin
from reward.settings import RewardSettings
from sim.record import Week

# From consecutive weeks of one world to a score for each resident. It reads no conversations.
Reward = Callable[[Sequence[Week]], Mapping[str, float]]


def load_reward(settings: RewardSettings) -> Reward:
    def life(weeks: Sequence[Week]) -> dict[str, float]:
        scores = score(weeks[-1].residents, settings)
        return {name: scored.life_reward for name, scored in scores.items()}

    if settings.name == "life":
        return life
    if settings.name == "agentopia":
        from reward.agentopia import agentopia  # networkx is slow to import

        return agentopia
    return Plugin(settings.name)
