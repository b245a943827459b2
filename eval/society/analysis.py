"""One pass over the trunk of a rollout, which keeps the findings and never the weeks."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from eval.society import fortunes
from eval.society.alliances import STRONG, Alliances
from eval.society.disputes import Disputes
from eval.society.episodes import happenings
from eval.society.network import network
from eval.society.sharing import Sharing
from reward.life import PARTS, Score, score
from reward.settings import RewardSettings
from sim.record import Week
from sim.referees.rules import CLOSE, COLD
from sim.state.resident import Resident

ANALYSIS_VERSION = 1
_CAREER = ("hiring", "promotion", "dismissal")
_DIGITS = 4


class Analysis:
    """Worlds may interleave, but each one's trunk has to come in order, from its first week."""

    def __init__(self, year: int, weights: RewardSettings) -> None:
        self._year = year
        self._weights = weights
        self._worlds: dict[str, _World] = defaultdict(lambda: _World(year, weights))

    def add(self, week: Week) -> None:
        """Weeks off the trunk are ignored."""
        if week.node.on_trunk:
            self._worlds[week.node.world].add(week)

    def result(self) -> dict[str, Any]:
        """Plain JSON data, of the weeks so far."""
        return {
            "version": ANALYSIS_VERSION,
            "year": self._year,
            "weights": {part: getattr(self._weights, part) for part in PARTS},
            "thresholds": {"tie": CLOSE, "strong": STRONG, "cold": COLD},
            "worlds": {name: _plain(world.result()) for name, world in self._worlds.items()},
        }


@dataclass
class _Year:
    weeks: range
    scores: dict[str, list[Score]] = field(default_factory=lambda: defaultdict(list))
    events: Counter[str] = field(default_factory=Counter)


class _World:
    def __init__(self, year: int, weights: RewardSettings) -> None:
        self._length = year
        self._weights = weights
        self._files: list[str] = []
        self._residents: Mapping[str, Resident] = {}
        self._year = _Year(range(1, year + 1))
        self._years: list[dict[str, Any]] = []
        self._chronicles = {
            "alliances": Alliances(),
            "disputes": Disputes(),
            "sharing": Sharing(),
        }

    def add(self, week: Week) -> None:
        node, due = week.node, len(self._files) + 1
        if node.week != due:
            raise ValueError(f"{node.world}: week {node.week} came where week {due} was due")
        self._files.append(node.path(Path()).as_posix())
        self._residents = week.residents
        for name, scored in score(self._residents, self._weights).items():
            self._year.scores[name].append(scored)
            self._year.events.update(e.kind for e in week.lives[name].events if e.actor == name)
        happened = happenings(week)
        for chronicle in self._chronicles.values():
            chronicle.add(week, happened)
        if due == self._year.weeks[-1]:
            self._years.append(self._review())
            self._year = _Year(range(due + 1, due + 1 + self._length))

    def result(self) -> dict[str, Any]:
        years = [*self._years, self._review()] if self._year.scores else self._years
        return {
            "residents": list(self._residents),
            "weeks": len(self._files),
            "files": self._files,
            "years": [year | self._tally(*year["weeks"]) for year in years],
            "totals": self._tally(1, len(self._files)),
            **{name: chronicle.result() for name, chronicle in self._chronicles.items()},
        }

    def _tally(self, first: int, last: int) -> dict[str, Any]:
        weeks = range(first, last + 1)
        agent_weeks = len(weeks) * len(self._residents)
        return {name: c.tally(weeks, agent_weeks) for name, c in self._chronicles.items()}

    def _review(self) -> dict[str, Any]:
        """The year so far."""
        year, residents, week = self._year, self._residents, len(self._files)
        wealth = {name: resident.wealth for name, resident in residents.items()}
        mobility = {
            since: fortunes.mobility(self._years[index]["wealth"]["residents"], wealth)
            if self._years
            else None
            for since, index in (("previous", -1), ("first", 0))
        }
        wellbeing = {
            part: fortunes.spread(
                {name: fmean(getattr(s, part) for s in own) for name, own in year.scores.items()}
            )
            for part in ("life_reward", *PARTS)
        }
        return {
            "year": len(self._years) + 1,
            "weeks": [year.weeks[0], week],
            "partial": week < year.weeks[-1],
            "wellbeing": wellbeing,
            "wealth": fortunes.inequality(list(wealth.values())) | fortunes.spread(wealth),
            "mobility": mobility,
            "employment": {
                "employed": fmean(bool(resident.job) for resident in residents.values()),
                **{kind: year.events[kind] for kind in _CAREER},
            },
            "network": network(residents),
        }


def _plain(value: Any) -> Any:
    """A rounded copy, as JSON would give it back."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return round(value, _DIGITS) if isinstance(value, float) else value
