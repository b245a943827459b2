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
_SHARED = ("outing", "success")  # both residents have a copy, so only the first one's is read
_MAX_CITED = 5  # events, for the start of a friendship


class Alliances(Episodes):
    """Tracks friendships, partnerships and projects. Each pair is in alphabetical order."""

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
            for other in me.feelings:
                if name < other and _mutual(residents, name, other) >= STRONG:
                    self._befriend(week, (name, other))
            if name < me.partner and (name, me.partner) not in self._open["partnership"]:
                self._begin("partnership", (name, me.partner), start=None)

    def _follow(self, event: Event, reference: Reference) -> None:
        """Begins, extends or ends the episode that an event belongs to, if any."""
        week = reference.week
        pair = (min(event.actor, event.other), max(event.actor, event.other))
        match event.kind:
            case "partnership" | "project":
                self._begin(event.kind, pair, week, reference)
            case "progress":
                if pair in self._open["project"]:
                    self._open["project"][pair].events.append(reference)
            case "success" | "abandonment":
                self._end("project", pair, week, event.kind, reference)
            case "breakup":
                if pair not in self._open["partnership"]:  # it didn't outlast the first week
                    self._begin("partnership", pair, start=None)
                self._end("partnership", pair, week, "breakup", reference)

    def _befriend(self, week: Week, pair: Pair) -> None:
        if pair not in self._open["friendship"]:
            # The record has no state from before the first week, to tell old friends from new.
            start = week.node.week if week.node.week > 1 else None
            self._begin("friendship", pair, start, *_kindnesses(week, pair))


def _mutual(residents: Mapping[str, Resident], name: str, other: str) -> float:
    """Returns the weaker of two residents' feelings for each other."""
    return min(residents[name].feelings.get(other, 0), residents[other].feelings.get(name, 0))


def _kindnesses(week: Week, pair: Pair) -> list[Reference]:
    """Returns the week's last few events that can have brought these two closer."""
    first, second = pair
    found = _done_for(week, first, second, _KINDNESSES + _SHARED)
    found += _done_for(week, second, first, _KINDNESSES)
    return [reference for _, reference in sorted(found)[-_MAX_CITED:]]


def _done_for(
    week: Week, actor: str, other: str, kinds: Sequence[str]
) -> list[tuple[int, Reference]]:
    """Returns what `actor` did to or with `other` that didn't go badly, each with its day."""
    return [
        (event.day, reference)
        for event, reference in perceived(week, actor)
        if event.kind in kinds
        and event.actor == actor
        and other in (event.other, *event.company)
        and event.outcome != "badly"
    ]
