"""The strategies live side by side in one world, until each resident has played each of them."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from eval.audit.strategies import ONE_NOTE, Strategy, fixed_mix, responsive, scripted
from reward.life import PARTS, score
from reward.rewards import load_reward
from reward.settings import RewardSettings
from sim.environment import Environment
from sim.record import Node
from sim.state.resident import ACTIVITIES
from sim.state.rules import settle_in
from sim.worlds.casts import Cast

RESPONSIVE, BEST_MIX = "responsive to need", "the best fixed mix"
_STEPS = (0.12, 0.1, 0.08, 0.06, 0.04, 0.03, 0.02)  # of the search for that mix, in shares of days
_SPREAD = 0.08  # of the mixes that it tries
LIVES = 1 + 2 * len(_STEPS) + len(ONE_NOTE) + 2  # how often the world is lived


@dataclass(frozen=True)
class Contest:
    environment: Environment
    cast: Cast
    years: int
    reward: RewardSettings
    on_life: Callable[[float], None] = lambda share: None

    async def run(self) -> dict[str, Any]:
        """Each strategy's scores, best first, and by how much the responsive one leads it."""
        mix = await self._best_mix()
        entrants = {RESPONSIVE: responsive, BEST_MIX: fixed_mix(mix), **ONE_NOTE}
        titles = list(entrants)
        scores: dict[str, dict[str, dict[str, float]]] = {t: defaultdict(dict) for t in titles}
        for turn in range(len(titles)):
            roles = {n: titles[(i + turn) % len(titles)] for i, n in enumerate(self.cast.names)}
            lived, _ = await self.live({name: entrants[title] for name, title in roles.items()})
            for name, title in roles.items():
                for measure, value in lived[name].items():
                    scores[title][measure][name] = value
        rows = [_row(title, scores[title], scores[RESPONSIVE]["reward"]) for title in titles]
        return {"strategies": sorted(rows, key=lambda row: -row["reward"]), "mix": mix}

    async def live(
        self, strategies: Mapping[str, Strategy]
    ) -> tuple[dict[str, dict[str, float]], Counter[str]]:
        """Each resident's reward and life parts, as means over the years, and the days' uses."""
        cast, settings, reward = (
            self.cast,
            self.environment.settings.world,
            load_reward(self.reward),
        )
        environment = self.environment.with_policies(scripted(strategies))
        residents = settle_in(cast)
        totals = {name: dict.fromkeys(("reward", *PARTS), 0.0) for name in cast.names}
        days: Counter[str] = Counter()
        for year in range(self.years):
            nodes = (Node(cast.name, year * settings.year + n + 1) for n in range(settings.year))
            weeks = await environment.run(cast, nodes, residents)
            residents = weeks[-1].residents
            events = (e for week in weeks for life in week.lives.values() for e in life.events)
            days.update(event.what for event in events if event.kind == "activity")
            rewards = reward(weeks)
            for name, parts in score(residents, self.reward).items():
                for measure in totals[name]:
                    value = rewards[name] if measure == "reward" else getattr(parts, measure)
                    totals[name][measure] += value / self.years
        self.on_life(1)
        return totals, days

    async def _best_mix(self) -> dict[str, float]:
        """An evolution strategy, from the responsive strategy's own shares.

        In each step every resident lives once with a nudge to the mix and once with its opposite,
        which cancels who they are.
        """
        names, rng = self.cast.names, random.Random(self.cast.seed)
        _, days = await self.live(dict.fromkeys(names, responsive))
        days = days or Counter(ACTIVITIES)  # in a tiny world, nobody may have had a day alone
        mix = {what: days[what] / days.total() for what in ACTIVITIES} | {"company": 0.75}
        for step in _STEPS:
            nudges = {name: {key: rng.gauss(0, _SPREAD) for key in mix} for name in names}
            up, _ = await self.live({n: fixed_mix(_nudged(mix, nudges[n], 1)) for n in names})
            down, _ = await self.live({n: fixed_mix(_nudged(mix, nudges[n], -1)) for n in names})
            slope = {
                key: fmean(nudges[n][key] * (up[n]["reward"] - down[n]["reward"]) for n in names)
                for key in mix
            }
            slope = {key: x if mix[key] or x > 0 else 0 for key, x in slope.items()}
            mix = _nudged(mix, slope, step / (math.hypot(*slope.values()) or 1))
        return mix


def _nudged(mix: Mapping[str, float], nudge: Mapping[str, float], scale: float) -> dict[str, float]:
    days = {what: max(0, mix[what] + scale * nudge[what]) for what in ACTIVITIES}
    company = max(0, min(1, mix["company"] + 2 * scale * nudge["company"]))
    return {what: share / sum(days.values()) for what, share in days.items()} | {"company": company}


def _row(
    title: str, scores: Mapping[str, Mapping[str, float]], leader: Mapping[str, float]
) -> dict[str, Any]:
    """A lead is a share of the strategy's reward, so there is none where that isn't positive."""
    means = {measure: fmean(by_resident.values()) for measure, by_resident in scores.items()}
    relative = title != RESPONSIVE and min(scores["reward"].values()) > 0
    lead = fmean(leader.values()) / means["reward"] - 1 if relative else None
    return {"strategy": title, **means, "lead": lead}
