"""Friendships, partnerships and shared projects, from their beginnings to their ends."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from eval.society.episodes import Episodes, Happening, Pair, Reference, perceived
from sim.record import Week
from sim.referees.rules import CLOSE
from sim.state.resident import Event, Resident

# A friendship begins here and lasts down to CLOSE, so that one near the line isn't counted weekly.
STRONG = 40
_KINDNESSES = ("say", "message", "gift", "help", "loan", "repayment")
_SHARED = ("outing", "success")  # each has a copy, and the first one's will do
_CITED = 5


class Alliances(Episodes):
    endings: ClassVar = {
        "friendship": ("faded",),
        "partnership": ("breakup",),
        "project": ("success", "abandonment"),
    }

    def add(self, week: Week, happened: Sequence[Happening]) -> None:
        for event, reference in happened:
            self._follow(event, reference)
        number, residents = week.node.week, week.residents
        for pair in list(self._open["friendship"]):
            if _mutual(residents, *pair) < CLOSE:
                self._end("friendship", pair, number, "faded")
        for name, me in residents.items():
            for other in (other for other in me.feelings if name < other):
                if _mutual(residents, name, other) >= STRONG:
                    self._befriend(week, (name, other))
            if name < me.partner and (name, me.partner) not in self._open["partnership"]:
                self._begin("partnership", (name, me.partner), None)

    def _follow(self, event: Event, reference: Reference) -> None:
        week, pair = reference.week, (min(event.actor, event.other), max(event.actor, event.other))
        match event.kind:
            case "partnership" | "project":
                self._begin(event.kind, pair, week, reference)
            case "progress" if project := self._open["project"].get(pair):
                project.events.append(reference)
            case "success" | "abandonment":
                self._end("project", pair, week, event.kind, reference)
            case "breakup":
                if pair not in self._open["partnership"]:  # it didn't outlast the first week
                    self._begin("partnership", pair, None)
                self._end("partnership", pair, week, "breakup", reference)

    def _befriend(self, week: Week, pair: Pair) -> None:
        if pair not in self._open["friendship"]:
            # The record has no state from before the first week, to tell old friends from new.
            start = week.node.week if week.node.week > 1 else None
            self._begin("friendship", pair, start, *_kindnesses(week, pair))


def _mutual(residents: Mapping[str, Resident], name: str, other: str) -> float:
    return min(residents[name].feelings.get(other, 0), residents[other].feelings.get(name, 0))


def _kindnesses(week: Week, pair: Pair) -> list[Reference]:
    """The week's last few events that can have brought these two closer."""
    found = [
        (event.day, reference)
        for name, other, kinds in ((*pair, _KINDNESSES + _SHARED), (*pair[::-1], _KINDNESSES))
        for event, reference in perceived(week, name)
        if event.kind in kinds
        and event.actor == name
        and other in (event.other, *event.company)
        and event.outcome != "badly"
    ]
    return [reference for _, reference in sorted(found)[-_CITED:]]
