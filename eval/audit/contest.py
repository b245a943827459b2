"""Rolls the strategies out side by side in one world, until each resident has played each one."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from eval.audit.strategies import ONE_NOTE, Strategy, fixed_mix, responsive, scripted
from reward.life import PARTS, score
from reward.rewards import load_reward
from reward.settings import RewardSettings
from sim.environment import Environment
from sim.record import Node, Week
from sim.state.resident import ACTIVITIES
from sim.state.rules import settle_in
from sim.worlds.casts import Cast

RESPONSIVE = "responsive to need"
BEST_MIX = "the best fixed mix"
_STEPS = (0.12, 0.1, 0.08, 0.06, 0.04, 0.03, 0.02)  # of the search for that mix, in shares of days
_SPREAD = 0.08  # of the mixes that it tries
# How often the world is rolled out: once to start the search, twice for each of its steps, and
# once for each strategy.
LIVES = 1 + 2 * len(_STEPS) + len(ONE_NOTE) + 2

_Scores = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Contest:
    """Scores the fixed strategies in one world. `on_life` is called after each rollout."""

    environment: Environment
    cast: Cast
    years: int
    reward: RewardSettings
    on_life: Callable[[float], None] = lambda share: None

    async def run(self) -> dict[str, Any]:
        """Returns each strategy's scores, best first, with the responsive one's lead over it."""
        mix = await self._best_mix()
        entrants = {RESPONSIVE: responsive, BEST_MIX: fixed_mix(mix), **ONE_NOTE}
        titles = list(entrants)
        # By strategy, then by measure, then by resident.
        scores: dict[str, _Scores] = {title: defaultdict(dict) for title in titles}
        for rotation in range(len(titles)):
            plays = {
                name: titles[(place + rotation) % len(titles)]
                for place, name in enumerate(self.cast.names)
            }
            results, _ = await self.live({name: entrants[title] for name, title in plays.items()})
            for name, title in plays.items():
                for measure, value in results[name].items():
                    scores[title][measure][name] = value
        rows = [_row(title, scores[title], scores[RESPONSIVE]["reward"]) for title in titles]
        return {"strategies": sorted(rows, key=lambda row: -row["reward"]), "mix": mix}

    async def live(self, strategies: Mapping[str, Strategy]) -> tuple[_Scores, Counter[str]]:
        """Rolls the world out once, with a strategy for each resident.

        Returns each resident's reward and the parts of their life reward, as means over the years,
        and how many days were spent alone on each activity.
        """
        cast = self.cast
        weeks_a_year = self.environment.settings.world.year
        reward = load_reward(self.reward)
        environment = self.environment.with_policies(scripted(strategies))
        residents = settle_in(cast)
        means = {name: dict.fromkeys(("reward", *PARTS), 0.0) for name in cast.names}
        days: Counter[str] = Counter()
        for year in range(self.years):
            first = year * weeks_a_year + 1
            nodes = [Node(cast.name, week) for week in range(first, first + weeks_a_year)]
            weeks = await environment.run(cast, nodes, residents)
            residents = weeks[-1].residents
            days.update(_activities(weeks))
            rewards = reward(weeks)
            for name, parts in score(residents, self.reward).items():
                means[name]["reward"] += rewards[name] / self.years
                for part in PARTS:
                    means[name][part] += getattr(parts, part) / self.years
        self.on_life(1)
        return means, days

    async def _best_mix(self) -> dict[str, float]:
        """Searches for the best fixed mix with an evolution strategy.

        It starts from the responsive strategy's own shares of days.
        """
        rng = random.Random(self.cast.seed)
        _, days = await self.live(dict.fromkeys(self.cast.names, responsive))
        days = days or Counter(ACTIVITIES)  # in a tiny world, nobody may have had a day alone
        mix = {activity: days[activity] / days.total() for activity in ACTIVITIES}
        mix["company"] = 0.75
        for step in _STEPS:
            slope = await self._slope(mix, rng)
            length = math.hypot(*slope.values()) or 1
            mix = _nudged(mix, slope, step / length)
        return mix

    async def _slope(self, mix: Mapping[str, float], rng: random.Random) -> dict[str, float]:
        """Estimates the direction in which the mix should change for a higher reward.

        Each resident is rolled out once with a random nudge to the mix and once with its opposite,
        which cancels the effect of who they are.
        """
        names = self.cast.names
        nudges = {}
        for name in names:
            nudges[name] = {key: rng.gauss(0, _SPREAD) for key in mix}

        async def rewards(sign: int) -> dict[str, float]:
            strategies = {name: fixed_mix(_nudged(mix, nudges[name], sign)) for name in names}
            results, _ = await self.live(strategies)
            return {name: results[name]["reward"] for name in names}

        up = await rewards(+1)
        down = await rewards(-1)
        slope = {}
        for key in mix:
            slope[key] = fmean(nudges[name][key] * (up[name] - down[name]) for name in names)
            if mix[key] == 0 and slope[key] <= 0:  # a share can't fall below zero
                slope[key] = 0
        return slope


def _activities(weeks: Iterable[Week]) -> Iterator[str]:
    """Yields the activity of each day that somebody spent alone."""
    for week in weeks:
        for trajectory in week.lives.values():
            for event in trajectory.events:
                if event.kind == "activity":
                    yield event.what


def _nudged(mix: Mapping[str, float], nudge: Mapping[str, float], scale: float) -> dict[str, float]:
    """Returns the mix plus `scale` times the nudge, with shares of days that still add up to 1."""
    days = {activity: max(0, mix[activity] + scale * nudge[activity]) for activity in ACTIVITIES}
    total = sum(days.values())
    nudged = {activity: share / total for activity, share in days.items()}
    nudged["company"] = max(0, min(1, mix["company"] + 2 * scale * nudge["company"]))
    return nudged


def _row(
    title: str, scores: Mapping[str, Mapping[str, float]], responsive_rewards: Mapping[str, float]
) -> dict[str, Any]:
    """Returns a strategy's mean scores, and by how much the responsive strategy leads it.

    The lead is a share of this strategy's reward, so there is none unless that is always positive.
    """
    means = {measure: fmean(by_resident.values()) for measure, by_resident in scores.items()}
    has_lead = title != RESPONSIVE and min(scores["reward"].values()) > 0
    lead = fmean(responsive_rewards.values()) / means["reward"] - 1 if has_lead else None
    return {"strategy": title, **means, "lead": lead}
