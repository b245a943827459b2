"""The strategies live side by side in one world, until each resident has played each of them."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from eval.audit.strategies import ONE_NOTE, Player, Strategy, fixed_mix, responsive
from reward.life import PARTS, score
from reward.rewards import load_reward
from reward.settings import RewardSettings
from runtime.threads import Thread
from sim.casts import Cast
from sim.mind import Mind
from sim.record import Node
from sim.rules import settle_in
from sim.state import ACTIVITIES, Resident
from sim.week import Society

RESPONSIVE, BEST_MIX = "responsive to need", "the best fixed mix"
_STEPS = (0.8, 0.6, 0.45, 0.3, 0.2)  # of the search for that mix, in logits
_SPREAD = 0.5  # of the mixes that it tries
LIVES = 1 + 2 * len(_STEPS) + len(ONE_NOTE) + 2  # how often the world is lived


@dataclass(frozen=True)
class _Played(Society):
    strategies: Mapping[str, Strategy] = field(kw_only=True)

    def mind(
        self, cast: Cast, week: int, name: str, me: Resident, circle: list[str], seed: int
    ) -> Mind:
        strategy = self.strategies[name]
        return Player(
            name, Thread(""), self.policy, self.prompts, seed, 0, strategy=strategy, me=me
        )


@dataclass(frozen=True)
class Contest:
    society: Society  # its roles aren't used: the rules judge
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
        cast, settings, reward = self.cast, self.society.settings, load_reward(self.reward)
        society = _Played(
            settings, self.society.prompts, self.society.policy, strategies=strategies
        )
        residents = settle_in(cast)
        totals = {name: dict.fromkeys(("reward", *PARTS), 0.0) for name in cast.names}
        days: Counter[str] = Counter()
        for year in range(self.years):
            nodes = (Node(cast.name, year * settings.year + n + 1) for n in range(settings.year))
            weeks = await society.live_weeks(cast, nodes, residents)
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
        logits = {what: math.log(days[what] / days.total() + 0.02) for what in ACTIVITIES}
        logits["company"] = 1.0
        for step in _STEPS:
            nudges = {name: {key: rng.gauss(0, _SPREAD) for key in logits} for name in names}
            up, down = [
                (await self.live({n: fixed_mix(_shares(logits, nudges[n], sign)) for n in names}))[
                    0
                ]
                for sign in (1, -1)
            ]
            slope = {
                key: fmean(nudges[n][key] * (up[n]["reward"] - down[n]["reward"]) for n in names)
                for key in logits
            }
            length = math.hypot(*slope.values()) or 1
            logits = {key: logits[key] + step * slope[key] / length for key in logits}
        return _shares(logits, logits, 0)


def _shares(logits: Mapping[str, float], nudge: Mapping[str, float], sign: int) -> dict[str, float]:
    odds = {key: math.exp(logit + sign * nudge[key]) for key, logit in logits.items()}
    total = sum(odds[activity] for activity in ACTIVITIES)
    return {key: x / (1 + x if key == "company" else total) for key, x in odds.items()}


def _row(
    title: str, scores: Mapping[str, Mapping[str, float]], leader: Mapping[str, float]
) -> dict[str, Any]:
    """A lead is a share of the strategy's reward, so there is none where that isn't positive."""
    means = {measure: fmean(by_resident.values()) for measure, by_resident in scores.items()}
    relative = title != RESPONSIVE and min(scores["reward"].values()) > 0
    lead = fmean(leader.values()) / means["reward"] - 1 if relative else None
    return {"strategy": title, **means, "lead": lead}
