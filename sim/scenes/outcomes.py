"""Carries a scene's outcomes through the rules: into money, goods, loans, levels and feelings."""

from dataclasses import replace

from sim.referees.rules import COLD
from sim.scenes.formulas import Scope, amount, filled, holds
from sim.scenes.schema import Outcome, Stakes
from sim.scenes.situations import Situation
from sim.scenes.stage import Stage
from sim.scenes.talk import tell_of_quarrel
from sim.state import rules
from sim.state.dealings import Approach, Borrow, Dealing, Repay
from sim.state.resident import Event

DAY = 0  # scenes open the week, so that nothing else in it changes which of them arise
_IMPORTANCE = 5  # of an outcome, as a memory
_LEVELS = ("health", "energy", "mood", "standing", "belonging", "esteem", "comfort")


def settle(stage: Stage, ended: Situation) -> None:
    """Applies each outcome whose condition holds, unless its loan or its gift is impossible."""
    first, second = ended.names.values()
    pairs = ((first, second), (second, first))
    was_cold = {name: stage.residents[name].feelings.get(other, 0) < COLD for name, other in pairs}
    for outcome in ended.kind.outcomes:
        if holds(outcome.when, ended.scope):
            _apply(stage, ended, outcome)
    for name, other in pairs:
        tell_of_quarrel(stage, DAY, (other, name), was_cold[name], [name, other])


def _apply(stage: Stage, ended: Situation, outcome: Outcome) -> None:
    (first, one), (second, another) = ended.names.items()
    sides = [
        _Side(stage, name, other, outcome.effects.get(role, Stakes()), ended.scope)
        for role, name, other in ((first, one, another), (second, another, one))
    ]
    if not all(side.is_possible() for side in sides):
        return
    told = filled(outcome.tell, ended.scope)
    for side in sides:
        side.transfer()
    for side in sides:
        money = stage.affect(side.name, side.effect())
        event = Event(DAY, "upshot", side.name, side.other, ended.kind.name, text=told, money=money)
        stage.minds[side.name].perceive(event)
        stage.minds[side.name].bring_up(told)
        if memory := stage.memories.get(side.name):
            memory.observe(told, stage.hour(DAY), _IMPORTANCE, about=[side.other])


class _Side:
    """One role's part of one outcome."""

    def __init__(self, stage: Stage, name: str, other: str, stakes: Stakes, scope: Scope) -> None:
        self.name, self.other = name, other
        self._stage, self._stakes, self._scope = stage, stakes, scope
        self._lent = round(amount(stakes.lends, scope))

    def is_possible(self) -> bool:
        stakes, me = self._stakes, self._stage.residents[self.name]
        if (stakes.gives_good or stakes.loses_good) and not me.possessions:
            return False
        if stakes.repays and not Repay().subjects(self._approach(self.name, self.other)):
            return False
        asking = self._approach(self.other, self.name)
        return self._lent <= 0 or (not asking.loan and Borrow().possible(asking, f"${self._lent}"))

    def transfer(self) -> None:
        """Hands over what the stakes say: a good, a loan or its repayment."""
        stage, stakes = self._stage, self._stakes
        if stakes.gives_good or stakes.loses_good:
            good, *kept = stage.residents[self.name].possessions
            stage.residents[self.name] = replace(stage.residents[self.name], possessions=(*kept,))
            if stakes.gives_good:
                taker, room = stage.residents[self.other], stage.settings.possessions
                stage.residents[self.other] = rules.acquire(taker, good, room)
        if self._lent > 0:
            self._deal(Borrow(), self._approach(self.other, self.name), f"${self._lent}")
        if stakes.repays:
            paying = self._approach(self.name, self.other)
            self._deal(Repay(), paying, *Repay().subjects(paying))

    def effect(self) -> rules.Effect:
        def change(field: str) -> float:
            return amount(getattr(self._stakes, field), self._scope)

        def regard(field: str) -> dict[str, float]:
            return {self.other: change(field)} if change(field) else {}

        return rules.Effect(
            money=round(change("money")),
            skills={},
            feelings=regard("feeling"),
            respect=regard("respect"),
            **{level: change(level) for level in _LEVELS},
        )

    def _approach(self, speaker: str, listener: str) -> Approach:
        stage = self._stage
        parties = stage.party(speaker, DAY), stage.party(listener, DAY)
        return Approach(*parties, stage.week, DAY, stage.settings)

    def _deal(self, dealing: Dealing, at: Approach, subject: str) -> None:
        residents = self._stage.residents
        residents[at.speaker.name], residents[at.listener.name], event = dealing.settle(at, subject)
        self._stage.tell(event)
