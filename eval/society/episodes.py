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
    *("partnership", "project", "quarrel", "peace", "breakup", "overdue", "repayment"),
    *("gift", "loan", "help", "news"),
}


class Reference(NamedTuple):
    week: int
    resident: str  # the event's actor
    position: int  # in their `events`


class Happening(NamedTuple):
    event: Event
    reference: Reference


def perceived(week: Week, name: str) -> Iterator[Happening]:
    for position, event in enumerate(week.lives[name].events):
        yield Happening(event, Reference(week.node.week, name, position))


def happenings(week: Week) -> list[Happening]:
    """What passed between pairs of residents: each thing once, and each pair's in order.

    A day doesn't tell the order, since a couple can form and part in one talk. But both of them
    perceive the same sequence, so an event's place in it is the same in either life.
    """
    placed = []
    for name in week.lives:
        places: Counter[str] = Counter()
        for event, reference in perceived(week, name):
            if event.kind not in _BETWEEN_TWO or name not in (event.actor, event.other):
                continue
            other = event.other if event.actor == name else event.actor
            places[other] += 1
            if event.actor == name and (name < other or event.kind not in _TWO_SIDED):
                placed.append((event.day, places[other], reference, event))
    return [Happening(event, reference) for _, _, reference, event in sorted(placed)]


def frequency(count: int, agent_weeks: int) -> dict[str, Any]:
    return {"count": count, "rate": count / agent_weeks}


@dataclass
class Episode:
    kind: str
    people: Pair
    start: int | None  # None if it was there before the record began
    end: int | None = None
    ending: str = "open"
    events: list[Reference] = field(default_factory=list)


class Chronicle(ABC):
    """What is kept of one side of a world's social life."""

    @abstractmethod
    def add(self, week: Week, happened: Sequence[Happening]) -> None: ...

    @abstractmethod
    def tally(self, weeks: range, agent_weeks: int) -> dict[str, Any]:
        """By kind, what began in these weeks."""

    @abstractmethod
    def result(self) -> object: ...


class Episodes(Chronicle):
    """Of each kind, a pair has at most one that is open."""

    endings: ClassVar[Mapping[str, Collection[str]]]  # by kind

    def __init__(self) -> None:
        self._all: list[Episode] = []
        self._open: dict[str, dict[Pair, Episode]] = {kind: {} for kind in self.endings}

    def tally(self, weeks: range, agent_weeks: int) -> dict[str, Any]:
        found = Counter((e.kind, e.ending) for e in self._all if e.start and e.start in weeks)
        tallies = {}
        for kind, possible in self.endings.items():
            endings = {ending: found[kind, ending] for ending in (*possible, "open")}
            tallies[kind] = frequency(sum(endings.values()), agent_weeks) | {"endings": endings}
        return tallies

    def result(self) -> list[dict[str, Any]]:
        return [vars(episode) for episode in self._all]

    def _begin(self, kind: str, people: Pair, start: int | None, *events: Reference) -> None:
        episode = Episode(kind, people, start, events=list(events))
        self._all.append(episode)
        self._open[kind][people] = episode

    def _end(self, kind: str, people: Pair, week: int, ending: str, *events: Reference) -> None:
        """Does nothing if none is open."""
        if episode := self._open[kind].pop(people, None):
            episode.end, episode.ending = week, ending
            episode.events += events
