"""The rewards by which held-out lives are scored, and the best checkpoint is picked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from eval.settings import EvalSettings
from reward.life import PARTS
from reward.plugin import Plugin
from reward.rewards import Reward, load_reward
from reward.settings import RewardSettings
from runtime.config.plugins import is_plugin
from sim.record import Week

LIFE = "life_reward"  # with the run's own weights
_TRAINED = "reward"  # a user's own, if the run trains on one


@dataclass(frozen=True)
class Yardstick:
    name: str  # of its metric
    identity: str  # the same for the same reward, in any run and under any name
    reward: Reward
    # Life reward is taken at each week's end. A user's reward gets all of a world's weeks at once.
    weekly: bool

    def score(self, weeks: Sequence[Week]) -> float:
        """Returns one world's score, which is a mean over its residents."""
        stretches = [[week] for week in weeks] if self.weekly else [weeks]
        return fmean(value for stretch in stretches for value in self.reward(stretch).values())


def load_yardsticks(trained: RewardSettings, settings: EvalSettings) -> list[Yardstick]:
    """Returns the yardsticks of a run. The first is the one that picks its best checkpoint.

    Life reward with equal weights is always among them, so that any two runs can be paired.
    """
    life = _load(trained.model_copy(update={"name": "life"}), "reward")
    own = [replace(life, name=LIFE)]
    if is_plugin(trained.name):  # Agentopia's reward is zero in every world, so it is left out
        own.insert(0, replace(_load(trained, "reward.name"), name=_TRAINED))
    selecting = _load(settings.select_by, "eval.select_by") if settings.select_by else own[0]
    others = [_load(reward, "eval.rewards") for reward in (*settings.rewards, RewardSettings())]

    found: dict[str, Yardstick] = {}
    for yardstick in (*own, selecting, *others):
        if any(yardstick.name == other.name for other in found.values()):
            yardstick = replace(yardstick, name=f"{yardstick.name}_{len(found)}")
        found.setdefault(yardstick.identity, yardstick)
    return [found.pop(selecting.identity), *found.values()]


def _load(settings: RewardSettings, key: str) -> Yardstick:
    if not is_plugin(settings.name):
        name = "life_" + "_".join(f"{getattr(settings, part):g}" for part in PARTS)
        return Yardstick(name, life_identity(settings), load_reward(settings), weekly=True)
    plugin = Plugin(settings.name, key)
    source, _, function = settings.name.rpartition(":")
    module = Path(source).stem if source.endswith(".py") else source.rpartition(".")[2]
    name = re.sub(r"\W+", "_", f"{module}_{function}")
    return Yardstick(name, plugin.identity, plugin, weekly=False)


def life_identity(weights: RewardSettings) -> str:
    """Names life reward by its weights' shares, since only those count."""
    values = [getattr(weights, part) for part in PARTS]
    return "life " + ":".join(f"{value / max(values):.9g}" for value in values)


class Scorer:
    """Scores worlds whose weeks come one world after another. It holds only the latest world."""

    def __init__(self, yardsticks: Sequence[Yardstick]) -> None:
        self._yardsticks = yardsticks
        self._weeks: list[Week] = []
        self._scores: dict[str, dict[str, float]] = {}

    def add(self, week: Week) -> None:
        if not self._yardsticks:
            return
        if self._weeks and self._weeks[0].node.world != week.node.world:
            self._end_world()
        self._weeks.append(week.without_conversations())

    def by_world(self) -> dict[str, dict[str, float]]:
        """Returns each world's scores, by the yardstick's name."""
        if self._weeks:
            self._end_world()
        return self._scores

    def _end_world(self) -> None:
        weeks, self._weeks = self._weeks, []
        scores = {yardstick.name: yardstick.score(weeks) for yardstick in self._yardsticks}
        self._scores[weeks[0].node.world] = scores
