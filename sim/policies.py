"""Policies: who answers for a resident. A model does, or the record of an earlier week."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Protocol

from runtime.engines.random_engine import random_role
from runtime.llm.conversation import Conversation, Turn, TurnKey
from runtime.llm.requests import Choice, Request, is_valid
from runtime.llm.roles import Role, turn_for
from runtime.seeds import derive
from sim.mind import Mind, MindSetup
from sim.stand_in import StandIn
from sim.state.resident import Event

# Replies that take the place of recorded ones, by the resident and the turn's key.
Changes = Mapping[tuple[str, TurnKey], str]

_chance = cache(random_role)


class Policy(Protocol):
    def mind(self, setup: MindSetup) -> Mind:
        """Returns the mind for one resident's week, or for one of a referee's scenes."""


@dataclass(frozen=True)
class ModelPolicy:
    """A model answers."""

    role: Role

    def mind(self, setup: MindSetup) -> Mind:
        return Mind(setup, self.role)


class ReplayPolicy:
    """Answers each request with the recorded turn that has its key. It renders no prompts.

    After a changed reply, a week may come to a request that the record lacks, or to which the
    recorded reply is no longer an option. The stand-in answers such a choice, and chance the rest,
    with a seed taken from the key.
    """

    def __init__(
        self,
        recorded: Mapping[str, Sequence[Conversation]],
        changes: Changes,
        stand_in: StandIn | None = None,
    ) -> None:
        """`recorded` has the conversations of each mind, by its name."""
        self._openings = {name: own[0].opening for name, own in recorded.items() if own}
        self._turns: dict[tuple[str, TurnKey], Turn] = {}
        for name, conversations in recorded.items():
            for conversation in conversations:
                for turn in conversation.turns:
                    if turn.key is None:
                        raise ValueError("this week was recorded before turns had keys")
                    self._turns[name, turn.key] = turn
        for name, key in changes:
            if (name, key) not in self._turns:
                raise ValueError(f"{name} has no recorded turn with the key {key}")
        self._changes = changes
        self._chance = _chance()
        self.stand_in = stand_in

    def mind(self, setup: MindSetup) -> Mind:
        opening = self._openings.get(setup.name, "")
        return _ReplayMind(replace(setup, opening=lambda: opening), self._chance, self)

    def recorded_turn(self, name: str, request: Request[object]) -> Turn | None:
        """Returns the turn that answers the request, if the record or a change has one."""
        assert request.key, "a mind gives every request a key"
        output_format = request.output_format
        changed = self._changes.get((name, request.key))
        if changed is not None:
            if not is_valid(output_format, changed):
                raise ValueError(f"{changed!r} is no valid reply for {name} at {request.key}")
            return turn_for(request, changed)
        turn = self._turns.get((name, request.key))
        return turn if turn and (turn.fallback or is_valid(output_format, turn.reply)) else None


class _ReplayMind(Mind):
    def __init__(self, setup: MindSetup, chance: Role, record: ReplayPolicy) -> None:
        super().__init__(setup, chance)
        self._record = record

    def perceive(self, event: Event) -> None:
        self.events.append(event)

    def _text(
        self, kind: str, values: Mapping[str, object], choices: Mapping[str, Choice] = {}
    ) -> str:
        return ""

    async def _answer(self, request: Request[object]) -> Turn:
        if turn := self._record.recorded_turn(self.name, request):
            return turn
        if request.key and request.options and self._record.stand_in:
            # The same for any counterpart, so that two guests don't differ by the stand-in's luck.
            seed = derive(self.seed, str(request.key._replace(counterpart="")))
            return turn_for(request, self._record.stand_in.reply(request, seed))
        return await self.role.turn(self.conversation, request, derive(self.seed, str(request.key)))
