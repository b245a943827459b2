"""Measures whether the candidates that score better are just those with longer replies."""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist, StatisticsError, correlation, fmean

from reward.candidates import Candidate
from reward.credit import Credit
from sim.record import Node, Week


def _centred(values: Sequence[float]) -> list[float]:
    mean = fmean(values)
    return [value - mean for value in values]


class Wordiness:
    """Correlates the length of a resident's texts with their advantage.

    It takes the mean length of a text, since those who meet more people rightly write more texts.
    """

    def __init__(self) -> None:
        self._lengths: dict[tuple[Node, str], float] = {}

    def add(self, week: Week) -> None:
        """Notes the mean length of each resident's texts in this week, with any reasoning."""
        for name, trajectory in week.lives.items():
            lengths = [
                len(turn.reply) + len(turn.reasoning)
                for turn in trajectory.thread.turns
                if (turn.free_text or turn.reasoning) and not turn.fallback
            ]
            if lengths:
                self._lengths[week.node, name] = fmean(lengths)

    def metrics(self, groups: Iterable[Sequence[Candidate]]) -> dict[str, float]:
        """Returns the correlation within groups, and the lower end of its 95% interval."""
        lengths = ([(self._length(each), each.advantage) for each in group] for group in groups)
        return _correlation_within(
            [(length, advantage) for length, advantage in group if length is not None]
            for group in lengths
        )

    def _length(self, candidate: Candidate) -> float | None:
        """Returns the mean length of a candidate's texts, or None if it has none."""
        keys = ((node, candidate.resident) for node in candidate.nodes)
        lengths = [self._lengths[key] for key in keys if key in self._lengths]
        return fmean(lengths) if lengths else None


def sibling_wordiness(credits: Iterable[Credit]) -> dict[str, float]:
    """As `Wordiness.metrics`, with one turn's alternative texts as each group."""
    return _correlation_within(
        [(len(reply), value) for reply, value in turn.alternatives]
        for credit in credits
        for number, turn in credit.turns.items()
        if credit.conversation.turns[number].free_text
    )


def _correlation_within(groups: Iterable[Sequence[tuple[float, float]]]) -> dict[str, float]:
    """Each group has pairs of a length and an advantage."""
    lengths: list[float] = []
    advantages: list[float] = []
    freedom = -2
    for group in groups:
        if len(group) > 1:
            freedom += len(group) - 1
            lengths += _centred([length for length, _ in group])
            advantages += _centred([advantage for _, advantage in group])
    try:
        found = correlation(lengths, advantages)
    except StatisticsError:  # too few, or nothing varies
        return {}
    # The interval is taken on Fisher's z, which is infinite at a correlation of 1 or -1.
    fisher_z = math.atanh(max(-0.999999, min(0.999999, found)))
    margin = NormalDist().inv_cdf(0.975) / math.sqrt(freedom) if freedom > 0 else math.inf
    return {"length_correlation": found, "length_correlation_low": math.tanh(fisher_z - margin)}
