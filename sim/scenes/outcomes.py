"""Carries a scene's outcomes through the rules: into money, goods, loans, levels and feelings."""

from collections.abc import Sequence
from dataclasses import replace

from sim.referees.rules import COLD
from sim.scenes.formulas import Scope, amount, filled, holds
from sim.scenes.schema import Stakes
from sim.scenes.situations import Situation
from sim.scenes.stage import Stage
from sim.scenes.talk import approach, tell_of_quarrel
from sim.state import rules
from sim.state.dealings import Approach, Borrow, Dealing, Repay
from sim.state.resident import Event

DAY = 0  # scenes open the week, so that nothing else in it changes which of them arise
_IMPORTANCE = 5  # of an outcome, as a memory


def settle(stage: Stage, ended: Situation) -> list[str]:
    """Applies each outcome that holds and is possible. Returns how each is told."""
    first, second = ended.names.values()
    pairs = ((first, second), (second, first))
    was_cold = {name: stage.residents[name].feelings.get(other, 0) < COLD for name, other in pairs}
    told = []
    for outcome in ended.kind.outcomes:
        if not holds(outcome.when, ended.scope):
            continue
        sides = [
            _Side(stage, name, other, outcome.effects.get(role, Stakes()), ended.scope)
            for role, (name, other) in zip(ended.names, pairs, strict=True)
        ]
        if all(side.is_possible() for side in sides):
            told.append(filled(outcome.tell, ended.scope))
            _apply(stage, sides, ended.kind.name, told[-1])
    for name, other in pairs:
        tell_of_quarrel(stage, DAY, (other, name), was_cold[name], [name, other])
    return told


def _apply(stage: Stage, sides: Sequence["_Side"], kind: str, told: str) -> None:
    goods = [side.part_with_good() for side in sides]  # both first, in case they swap
    for side, good in zip(sides, goods, strict=True):
        side.hand_over(good)
    for side in sides:
        money = stage.affect(side.name, side.effect())
        event = Event(DAY, "upshot", side.name, side.other, kind, text=told, money=money)
        stage.minds[side.name].perceive(event)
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

    def part_with_good(self) -> str:
        """Takes away their oldest possession and returns it, if the stakes say so."""
        if not (self._stakes.gives_good or self._stakes.loses_good):
            return ""
        me = self._stage.residents[self.name]
        self._stage.residents[self.name] = replace(me, possessions=me.possessions[1:])
        return me.possessions[0]

    def hand_over(self, good: str) -> None:
        """Gives the other what the stakes say: this good, a loan or its repayment."""
        stage, stakes = self._stage, self._stakes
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
            moved = change(field)
            return {self.other: moved} if moved else {}

        return rules.Effect(
            money=round(change("money")),
            skills={},
            feelings=regard("feeling"),
            respect=regard("respect"),
            **{level: change(level) for level in rules.LEVELS},
        )

    def _approach(self, speaker: str, listener: str) -> Approach:
        return approach(self._stage, speaker, listener, DAY)

    def _deal(self, dealing: Dealing, at: Approach, subject: str) -> None:
        residents = self._stage.residents
        residents[at.speaker.name], residents[at.listener.name], event = dealing.settle(at, subject)
        self._stage.tell(event)
