"""Two signs of how a policy chooses: whether its words vary, and whether it rests by need."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from sim.referees.rules import FRESH, TIRED
from sim.state.resident import Event

_PIECE, _STRETCH = 12, 2000  # characters


class Diversity:
    """The share of distinct pieces in stretches of one length, so that more text isn't less varied.

    Pieces are of characters, since not every script has spaces.
    """

    def __init__(self) -> None:
        self._shares: list[float] = []
        self._text = ""

    def add(self, text: str) -> None:
        self._text += text.casefold()
        while len(self._text) >= _STRETCH:
            self._shares.append(_distinct(self._text[:_STRETCH]))
            self._text = self._text[_STRETCH:]

    @property
    def metrics(self) -> dict[str, float]:
        if not self._shares and len(self._text) < _PIECE:
            return {}
        return {"diversity": fmean(self._shares or [_distinct(self._text)])}


def _distinct(text: str) -> float:
    starts = range(len(text) - _PIECE + 1)
    return len({text[start : start + _PIECE] for start in starts}) / len(starts)


@dataclass
class Resting:
    """Free days, by how the resident felt and whether they rested."""

    days: Counter[tuple[str, bool]] = field(default_factory=Counter)

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.energy is not None and not TIRED <= event.energy <= FRESH:
                self.days["tired" if event.energy < TIRED else "fresh", event.what == "rest"] += 1

    @property
    def metrics(self) -> dict[str, float]:
        shares = {
            f"rest_when_{state}": self.days[state, True] / total
            for state in ("tired", "fresh")
            if (total := self.days[state, True] + self.days[state, False])
        }
        if len(shares) == 2:
            shares["rest_gap"] = shares["rest_when_tired"] - shares["rest_when_fresh"]
        return shares
