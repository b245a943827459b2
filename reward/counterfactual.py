"""Counterfactual credit: each turn is valued against the other replies that it could have had."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from reward.credit import TIE, Alternative, Credit, CreditRule, Selection, TurnCredit
from runtime.seeds import derive, shuffled


class CounterfactualRule(CreditRule):
    """Gives each turn its alternatives' values, and as its weight the advantage of its own reply.

    Advantages are in units of their root mean square, so that the reward's scale doesn't matter.
    """

    def assign(self) -> Selection:
        weeks = [candidate for group in self.rollout.groups for candidate in group]
        selection = self.screen(sorted(weeks, key=lambda week: derive(self.seed, *week.key)))
        valued = []
        found = self.rollout.alternatives(selection.credits, self.seed)
        for credit, by_turn in zip(selection.credits, found, strict=True):
            turns = {
                number: self._as_trained(alternatives, credit, number)
                for number, alternatives in sorted(by_turn.items())
                if _differ(alternatives)
            }
            if turns:
                valued.append((credit, turns))
            else:
                selection.dropped["no_labels"] += 1

        advantages = [advantage(each) for _, turns in valued for each in turns.values()]
        scale = max(TIE, math.hypot(*advantages) / math.sqrt(len(advantages) or 1))
        selection.credits = [_credited(credit, turns, scale) for credit, turns in valued]
        return selection

    def _as_trained(
        self, alternatives: Sequence[Alternative], credit: Credit, number: int
    ) -> Sequence[Alternative]:
        return alternatives


class ShuffledRule(CounterfactualRule):
    """The control: the same turns and values, but each turn's values are dealt out by chance."""

    def _as_trained(
        self, alternatives: Sequence[Alternative], credit: Credit, number: int
    ) -> Sequence[Alternative]:
        order = shuffled(range(len(alternatives)), self.seed, *credit.candidate.key, number)
        dealt = zip(alternatives, order, strict=True)
        return [Alternative(own.reply, alternatives[other].value) for own, other in dealt]


def advantage(alternatives: Sequence[Alternative]) -> float:
    """Returns how far the reply that was given, which comes first, is above the mean."""
    return alternatives[0].value - fmean(alternative.value for alternative in alternatives)


def _differ(alternatives: Sequence[Alternative]) -> bool:
    values = [alternative.value for alternative in alternatives]
    return max(values) - min(values) > TIE


def _credited(credit: Credit, turns: dict[int, Sequence[Alternative]], scale: float) -> Credit:
    candidate = replace(credit.candidate, advantage=fmean(map(advantage, turns.values())))
    credited = {number: TurnCredit(advantage(each) / scale, each) for number, each in turns.items()}
    return replace(credit, candidate=candidate, turns=credited)
