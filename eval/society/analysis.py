"""Analyses the trunk of a rollout in one pass, and keeps the findings but never the weeks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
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
    """Builds analysis.json from a rollout's weeks, one at a time.

    Worlds may interleave, but each one's trunk has to come in order, from its first week.
    """

    def __init__(self, year: int, weights: RewardSettings) -> None:
        self._year = year
        self._weights = weights
        self._worlds: dict[str, _World] = defaultdict(lambda: _World(year, weights))

    def add(self, week: Week) -> None:
        """Adds the next week of a world. Weeks off the trunk are ignored."""
        if week.node.on_trunk:
            self._worlds[week.node.world].add(week)

    def adding(self, weeks: Iterable[Week]) -> Iterator[Week]:
        """Adds the weeks while it hands them on, since a second reading would be slow."""
        for week in weeks:
            self.add(week)
            yield week

    def result(self) -> dict[str, Any]:
        """Returns the analysis of the weeks so far, as plain JSON data."""
        return {
            "version": ANALYSIS_VERSION,
            "year": self._year,
            "weights": {part: getattr(self._weights, part) for part in PARTS},
            "thresholds": {"tie": CLOSE, "strong": STRONG, "cold": COLD},
            "worlds": {name: _plain(world.result()) for name, world in self._worlds.items()},
        }


@dataclass
class _Year:
    """What has been gathered of the year under way."""

    weeks: range
    scores: dict[str, list[Score]] = field(default_factory=lambda: defaultdict(list))
    events: Counter[str] = field(default_factory=Counter)


class _World:
    """The analysis of one world."""

    def __init__(self, year: int, weights: RewardSettings) -> None:
        self._year_length = year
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
        node = week.node
        due = len(self._files) + 1
        if node.week != due:
            raise ValueError(f"{node.world}: week {node.week} came where week {due} was due")
        self._files.append(node.path(Path()).as_posix())
        self._residents = week.residents
        for name, scored in score(self._residents, self._weights).items():
            self._year.scores[name].append(scored)
            events = week.lives[name].events
            self._year.events.update(event.kind for event in events if event.actor == name)
        happened = happenings(week)
        for chronicle in self._chronicles.values():
            chronicle.add(week, happened)
        if due == self._year.weeks[-1]:
            self._years.append(self._year_summary())
            self._year = _Year(range(due + 1, due + 1 + self._year_length))

    def result(self) -> dict[str, Any]:
        summaries = list(self._years)
        if self._year.scores:  # a year has begun, and is unfinished
            summaries.append(self._year_summary())
        years = []
        for summary in summaries:
            first, last = summary["weeks"]
            years.append(summary | self._tally(first, last))
        return {
            "residents": list(self._residents),
            "weeks": len(self._files),
            "files": self._files,
            "years": years,
            "totals": self._tally(1, len(self._files)),
            **{name: chronicle.result() for name, chronicle in self._chronicles.items()},
        }

    def _tally(self, first: int, last: int) -> dict[str, Any]:
        """Counts the alliances, disputes and sharing that began from week `first` to `last`."""
        weeks = range(first, last + 1)
        agent_weeks = len(weeks) * len(self._residents)
        return {
            name: chronicle.tally(weeks, agent_weeks)
            for name, chronicle in self._chronicles.items()
        }

    def _year_summary(self) -> dict[str, Any]:
        """Returns the measures of the year under way, up to the latest week."""
        year, residents = self._year, self._residents
        week = len(self._files)
        wealth = {name: resident.wealth for name, resident in residents.items()}
        return {
            "year": len(self._years) + 1,
            "weeks": [year.weeks[0], week],
            "partial": week < year.weeks[-1],
            "wellbeing": {part: self._spread_of(part) for part in ("life_reward", *PARTS)},
            "wealth": fortunes.inequality(list(wealth.values())) | fortunes.spread(wealth),
            "mobility": self._mobility(wealth),
            "employment": {
                "employed": fmean(bool(resident.job) for resident in residents.values()),
                **{kind: year.events[kind] for kind in _CAREER},
            },
            "network": network(residents),
        }

    def _spread_of(self, part: str) -> dict[str, Any]:
        """Returns how one part of the reward, averaged over the year, varies between residents."""
        means = {}
        for name, scores in self._year.scores.items():
            means[name] = fmean(getattr(weekly, part) for weekly in scores)
        return fortunes.spread(means)

    def _mobility(self, wealth: Mapping[str, int]) -> dict[str, Any]:
        """Returns how ranks in wealth have moved since the previous year, and since the first."""
        if not self._years:
            return {"previous": None, "first": None}
        return {
            "previous": fortunes.mobility(self._years[-1]["wealth"]["residents"], wealth),
            "first": fortunes.mobility(self._years[0]["wealth"]["residents"], wealth),
        }


def _plain(value: Any) -> Any:
    """Returns a copy with rounded floats, and lists for tuples, as JSON would give it back."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return round(value, _DIGITS) if isinstance(value, float) else value
