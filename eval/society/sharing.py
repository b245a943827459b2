"""Who gave, lent, helped or told what to whom."""

from collections.abc import Sequence
from typing import Any

from eval.society.episodes import Chronicle, Happening, frequency
from sim.record import Week

# The week, the giver, the position among their events, and the receiver. It is a bare tuple, since
# there are tens of thousands.
Act = tuple[int, str, int, str]


class Sharing(Chronicle):
    """Tracks every gift, loan, act of help and piece of news."""

    def __init__(self) -> None:
        self._acts: dict[str, list[Act]] = {"gift": [], "loan": [], "help": [], "news": []}

    def add(self, week: Week, happened: Sequence[Happening]) -> None:
        for event, reference in happened:
            if event.kind in self._acts:
                self._acts[event.kind].append((*reference, event.other))

    def tally(self, weeks: range, agent_weeks: int) -> dict[str, Any]:
        tallies = {}
        for kind, acts in self._acts.items():
            count = sum(week in weeks for week, _, _, _ in acts)
            tallies[kind] = frequency(count, agent_weeks)
        return tallies

    def result(self) -> dict[str, list[Act]]:
        return self._acts
