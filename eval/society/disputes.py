"""Quarrels, breakups and overdue loans, and what repaired them."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from eval.society.episodes import Episode, Episodes, Happening, Pair, Reference
from sim.record import Week
from sim.referees.rules import COLD
from sim.state.resident import Event, Resident

# Most who are left stay above COLD, so without a wait no breakup would last until a reunion.
_HEARTACHE_WEEKS = 4


class Disputes(Episodes):
    """Tracks quarrels, breakups and overdue loans.

    In each pair, the first gave the offence and the second took it.
    """

    endings: ClassVar = {
        "quarrel": ("peace", "faded"),
        "breakup": ("reunion", "peace", "faded"),
        "overdue": ("repayment", "faded"),
    }

    def __init__(self) -> None:
        super().__init__()
        self._loans: dict[Pair, Reference] = {}  # the latest, by borrower and lender

    def add(self, week: Week, happened: Sequence[Happening]) -> None:
        for event, reference in happened:
            self._follow(event, reference)
        number, residents = week.node.week, week.residents
        for by_pair in self._open.values():
            for episode in list(by_pair.values()):
                if not _lasts(episode, residents, number):
                    self._end(episode.kind, episode.people, number, "faded")

    def _follow(self, event: Event, reference: Reference) -> None:
        """Begins or ends the disputes that an event bears on, if any."""
        week = reference.week
        pair = (event.actor, event.other)
        reversed_pair = (event.other, event.actor)
        match event.kind:
            case "quarrel" | "breakup":
                # To be turned cold again, they must have thawed since the week began.
                self._end(event.kind, pair, week, "faded")
                self._begin(event.kind, pair, week, reference)
            case "peace":
                self._end("quarrel", pair, week, "peace", reference)
                self._end("breakup", pair, week, "peace", reference)
            case "partnership":
                self._end("breakup", pair, week, "reunion", reference)
                self._end("breakup", reversed_pair, week, "reunion", reference)
            case "loan":
                self._loans[reversed_pair] = reference
            case "overdue":
                self._begin("overdue", pair, week, self._loans[pair], reference)
            case "repayment":
                self._end("overdue", pair, week, "repayment", reference)


def _lasts(dispute: Episode, residents: Mapping[str, Resident], week: int) -> bool:
    """Returns whether a dispute still stands at the end of this week."""
    offender, offended = dispute.people
    if dispute.kind == "overdue":
        return any(loan.borrower == offender for loan in residents[offended].loans)
    fresh = dispute.kind == "breakup" and week < dispute.events[0].week + _HEARTACHE_WEEKS
    return fresh or residents[offended].feelings.get(offender, 0) < COLD
