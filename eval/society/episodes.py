"""Episodes between two residents, and the references that lead from them back into the record."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from sim.record import Week
from sim.state.resident import Event

Pair = tuple[str, str]

_TWO_SIDED = {"progress", "success", "abandonment"}  # each side is the actor of its own copy
# Both parties perceive these.
_BETWEEN_TWO = _TWO_SIDED | {
    "partnership",
    "project",
    "quarrel",
    "peace",
    "breakup",
    "overdue",
    "repayment",
    "gift",
    "loan",
    "help",
    "news",
}


class Reference(NamedTuple):
    """Where an event is in the record."""

    week: int
    resident: str  # the event's actor
    position: int  # in their `events`


class Happening(NamedTuple):
    """An event, with its place in the record."""

    event: Event
    reference: Reference


def perceived(week: Week, name: str) -> Iterator[Happening]:
    """Yields every event in one resident's week."""
    for position, event in enumerate(week.lives[name].events):
        yield Happening(event, Reference(week.node.week, name, position))


def happenings(week: Week) -> list[Happening]:
    """Returns what passed between pairs of residents: each event once, and each pair's in order.

    A day doesn't tell the order, since a couple can form and part in one talk. But both of them
    perceive the same sequence, so an event's place in it is the same in either trajectory.
    """
    placed = []
    for name in week.lives:
        places: Counter[str] = Counter()
        for event, reference in perceived(week, name):
            if event.kind not in _BETWEEN_TWO or name not in (event.actor, event.other):
                continue
            other = event.other if event.actor == name else event.actor
            places[other] += 1
            # Only the actor's copy is kept. Where both are actors, it is the first's by name.
            if event.actor == name and (name < other or event.kind not in _TWO_SIDED):
                placed.append((event.day, places[other], reference, event))
    return [Happening(event, reference) for _, _, reference, event in sorted(placed)]


def frequency(count: int, agent_weeks: int) -> dict[str, Any]:
    return {"count": count, "rate": count / agent_weeks}


@dataclass
class Episode:
    """One alliance or dispute, from the week that it began to the week that it ended."""

    kind: str
    people: Pair
    start: int | None  # None if it was there before the record began
    end: int | None = None
    ending: str = "open"
    events: list[Reference] = field(default_factory=list)


class Chronicle(ABC):
    """Gathers one aspect of a world's social life, week by week."""

    @abstractmethod
    def add(self, week: Week, happened: Sequence[Happening]) -> None:
        """Adds the next week. `happened` is `happenings(week)`."""

    @abstractmethod
    def tally(self, weeks: range, agent_weeks: int) -> dict[str, Any]:
        """Counts what began in these weeks, by kind."""

    @abstractmethod
    def result(self) -> object:
        """Returns all that has been gathered."""


class Episodes(Chronicle):
    """A chronicle of episodes. A pair has at most one of each kind open at a time."""

    endings: ClassVar[Mapping[str, Collection[str]]]  # the ways in which each kind can end

    def __init__(self) -> None:
        self._all: list[Episode] = []
        self._open: dict[str, dict[Pair, Episode]] = {kind: {} for kind in self.endings}

    def tally(self, weeks: range, agent_weeks: int) -> dict[str, Any]:
        found = Counter(
            (episode.kind, episode.ending)
            for episode in self._all
            if episode.start and episode.start in weeks
        )
        tallies = {}
        for kind, possible in self.endings.items():
            endings = {ending: found[kind, ending] for ending in (*possible, "open")}
            tallies[kind] = frequency(sum(endings.values()), agent_weeks)
            tallies[kind]["endings"] = endings
        return tallies

    def result(self) -> list[dict[str, Any]]:
        return [vars(episode) for episode in self._all]

    def _begin(self, kind: str, people: Pair, start: int | None, *events: Reference) -> None:
        episode = Episode(kind, people, start, events=list(events))
        self._all.append(episode)
        self._open[kind][people] = episode

    def _end(self, kind: str, people: Pair, week: int, ending: str, *events: Reference) -> None:
        """Ends the pair's open episode of this kind, if they have one."""
        if episode := self._open[kind].pop(people, None):
            episode.end, episode.ending = week, ending
            episode.events += events
