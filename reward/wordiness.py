"""Whether the futures that score better are just those with longer replies."""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist, StatisticsError, correlation, fmean

from reward.candidates import Candidate
from sim.record import Node, Week


def _centred(values: Sequence[float]) -> list[float]:
    mean = fmean(values)
    return [value - mean for value in values]


class Wordiness:
    """By the mean length of a text, since those who meet more people rightly write more texts."""

    def __init__(self) -> None:
        self._lengths: dict[tuple[Node, str], float] = {}

    def add(self, week: Week) -> None:
        for name, life in week.lives.items():
            turns = (t for t in life.thread.turns if t.free_text or t.reasoning)
            if lengths := [len(t.reply) + len(t.reasoning) for t in turns if not t.fallback]:
                self._lengths[week.node, name] = fmean(lengths)

    def metrics(self, groups: Iterable[Sequence[Candidate]]) -> dict[str, float]:
        """The correlation with the advantage within groups, and its 95% interval's lower end."""
        lengths: list[float] = []
        advantages: list[float] = []
        freedom = -2
        for group in groups:
            pairs = [(n, f.advantage) for f in group if (n := self._length(f)) is not None]
            if len(pairs) > 1:
                freedom += len(pairs) - 1
                lengths += _centred([length for length, _ in pairs])
                advantages += _centred([advantage for _, advantage in pairs])
        try:
            found = correlation(lengths, advantages)
        except StatisticsError:  # too few, or nothing varies
            return {}
        margin = NormalDist().inv_cdf(0.975) / math.sqrt(freedom) if freedom > 0 else math.inf
        low = math.tanh(math.atanh(max(-0.999999, min(0.999999, found))) - margin)
        return {"length_correlation": found, "length_correlation_low": low}

    def _length(self, candidate: Candidate) -> float | None:
        keys = ((node, candidate.resident) for node in candidate.nodes)
        lengths = [self._lengths[key] for key in keys if key in self._lengths]
        return fmean(lengths) if lengths else None
