"""Who gave, lent, helped or told what to whom."""

from collections.abc import Sequence
from typing import Any

from eval.society.episodes import Chronicle, Happening, frequency
from sim.record import Week

Act = tuple[int, str, int, str]  # a reference, and then the receiver: there are tens of thousands


class Sharing(Chronicle):
    def __init__(self) -> None:
        self._acts: dict[str, list[Act]] = {"gift": [], "loan": [], "help": [], "news": []}

    def add(self, week: Week, happened: Sequence[Happening]) -> None:
        for event, reference in happened:
            if event.kind in self._acts:
                self._acts[event.kind].append((*reference, event.other))

    def tally(self, weeks: range, agent_weeks: int) -> dict[str, Any]:
        return {
            kind: frequency(sum(act[0] in weeks for act in acts), agent_weeks)
            for kind, acts in self._acts.items()
        }

    def result(self) -> dict[str, list[Act]]:
        return self._acts
