"""A credit rule, an objective and a referee of your own. Each works without the others.

lifereward iterate accept.rule=examples/own_method.py:DailyChoices \\
    train.objective=examples/own_method.py:Clipped referee.kind=examples/own_method.py:Grudging
"""

from dataclasses import replace
from statistics import fmean

from torch import Tensor

from lifereward.plugins import (
    Alternative,
    Batch,
    Credit,
    CreditRule,
    Objective,
    Referee,
    Selection,
    TurnCredit,
    Utterance,
    Verdict,
)


class DailyChoices(CreditRule):
    """Weighs each day's choice by how much better it did than the other options would have."""

    def assign(self) -> Selection:
        selection = self.screen([group[0] for group in self.rollout.groups])
        selection.credits = [self._by_turn(credit) for credit in selection.credits]
        return selection

    def _by_turn(self, credit: Credit) -> Credit:
        resident, turns = credit.candidate.resident, {}
        for number in credit.turns:
            turn = credit.conversation.turns[number]
            if turn.kind == "day":
                values = {}
                for option in turn.options[0]:
                    week = self.rollout.replay(credit.node, {(resident, turn.key): option})
                    values[option] = self.rollout.reward([week])[resident]
                advantage = values[turn.reply] - fmean(values.values())
                alternatives = [Alternative(option, value) for option, value in values.items()]
                turns[number] = TurnCredit(100 * advantage, alternatives)
        return replace(credit, turns=turns)


class Clipped(Objective):
    """PPO's clipped loss, with the credit's weights as advantages."""

    def loss(self, batch: Batch) -> Tensor:
        logprobs = batch.logprobs_as_sampled
        sampled = batch.sampler_logprobs
        ratio = (logprobs - sampled.where(~sampled.isnan(), logprobs.detach())).exp()
        return -(ratio * batch.weights).minimum(ratio.clamp(0.8, 1.2) * batch.weights).sum()


class Grudging(Referee):
    """Judges as the rules do, but no apology is ever accepted."""

    async def utterance(self, said: Utterance) -> Verdict:
        if said.intent == "apologise":
            said = replace(said, intent="criticise")
        return await super().utterance(said)
