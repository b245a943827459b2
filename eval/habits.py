"""Two signs of how a policy chooses: whether its words vary, and whether it rests by need."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from sim.referees.rules import FRESH, TIRED
from sim.state.resident import Event

_NGRAM = 12  # characters
_WINDOW = 2000  # characters


class Diversity:
    """Measures the share of distinct n-grams in a stream of text.

    It is averaged over windows of one length, so that more text doesn't count as less varied. The
    n-grams are of characters, since not every script has spaces.
    """

    def __init__(self) -> None:
        self._shares: list[float] = []  # of each full window
        self._text = ""  # since the last full window

    def add(self, text: str) -> None:
        self._text += text.casefold()
        while len(self._text) >= _WINDOW:
            self._shares.append(_distinct_share(self._text[:_WINDOW]))
            self._text = self._text[_WINDOW:]

    @property
    def metrics(self) -> dict[str, float]:
        """The diversity of the full windows, or of all the text if it hasn't filled one."""
        if self._shares:
            return {"diversity": fmean(self._shares)}
        if len(self._text) < _NGRAM:
            return {}
        return {"diversity": _distinct_share(self._text)}


def _distinct_share(text: str) -> float:
    starts = range(len(text) - _NGRAM + 1)
    return len({text[start : start + _NGRAM] for start in starts}) / len(starts)


@dataclass
class Resting:
    """Counts free days, by whether the resident was tired or fresh, and whether they rested."""

    days: Counter[tuple[str, bool]] = field(default_factory=Counter)

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.energy is None or TIRED <= event.energy <= FRESH:
                continue
            state = "tired" if event.energy < TIRED else "fresh"
            rested = event.what == "rest"
            self.days[state, rested] += 1

    @property
    def metrics(self) -> dict[str, float]:
        """The shares of tired and of fresh days that went on rest, and the gap between the two."""
        shares = {}
        for state in ("tired", "fresh"):
            rested = self.days[state, True]
            total = rested + self.days[state, False]
            if total:
                shares[f"rest_when_{state}"] = rested / total
        if len(shares) == 2:
            shares["rest_gap"] = shares["rest_when_tired"] - shares["rest_when_fresh"]
        return shares
