"""A model or a script in one side's chair."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

from eval.benchmarks.negotiation.games import RED, SIDES, Party, Terms
from eval.benchmarks.negotiation.negotiators import CHARACTERS, Negotiator
from eval.benchmarks.negotiation.rules import Act, Move, Talks
from eval.benchmarks.table import Seat, Table
from runtime.llm.requests import Choice, Fields, Number, Text
from runtime.llm.templates import Templates
from runtime.seeds import shuffled

_MESSAGE = Text(2, 120)


class ModelPlayer:
    """Asked for an act, then its terms, then words. A step with no choice in it is skipped."""

    def __init__(
        self, party: Party, table: Table, seat: Seat, prompts: Templates, speaks: bool
    ) -> None:
        self._party = party
        self._prompts = prompts
        self._speaks = speaks
        self._luck = table.seed
        self._speaker = table.speaker(SIDES[party.side], self._render(party.game.kind), seat)

    async def __call__(self, talks: Talks) -> Move:
        news = self._render(
            "news",
            last=talks.moves[-1] if talks.moves else None,
            turn=len(talks.moves) + 1,
            left=talks.proposals_left(self._party.side),
        )
        act: str | None = talks.acts[0]
        if len(talks.acts) > 1:
            acts = shuffled(talks.acts, self._luck, len(talks.moves))  # models favour the first
            asked = f"{news}\n{self._render('move', acts=acts)}"
            act, news = await self._speaker.ask(asked, Choice(talks.acts), "move"), ""
        terms = None
        if act == "propose":
            terms = await self._terms(f"{news}\n{self._render('terms')}".strip())
        if act is None or (act == "propose" and terms is None):
            return Move("invalid")
        words = None
        if self._speaks and act in ("propose", "pass"):
            words = await self._speaker.ask(self._render("message"), _MESSAGE, "message")
        return Move(cast(Act, act), terms, words or "")

    async def _terms(self, asked: str) -> Terms | None:
        game, side = self._party.game, self._party.side
        if game.kind == "exchange":
            give, get = (Number(0, game.stock[s]) for s in (side, self._party.other))
            swap = await self._speaker.ask(asked, Fields({"give": give, "get": get}), "terms")
            if swap is None:
                return None
            given, got = int(swap["give"]), int(swap["get"])
            return (given, got) if side == RED else (got, given)
        money = max(game.stock)
        said = await self._speaker.ask(asked, Number(0, money), "terms")
        if said is None:
            return None
        if game.kind == "buy_sell":
            return 1, int(said)
        return money - int(said) if side == RED else int(said), 0

    def _render(self, template: str, **values: object) -> str:
        party = self._party
        known = {"game": party.game, "me": party.side, "they": party.other, "values": party.values}
        return self._prompts.render(template, **known, **values)


@dataclass(frozen=True)
class SilentPlayer:
    decide: Callable[[Talks], Move]

    async def __call__(self, talks: Talks) -> Move:
        return self.decide(talks)


class TalkingPlayer:
    """A scripted negotiator, with a remark in character to each proposal."""

    def __init__(self, name: str, party: Party, prompts: Templates) -> None:
        self._name = name
        self._negotiator = Negotiator(CHARACTERS[name], party)
        self._prompts = prompts

    async def __call__(self, talks: Talks) -> Move:
        move = self._negotiator.move(talks)
        if move.act != "propose":
            return move
        first, insulted = not talks.proposed(talks.mover), self._negotiator.insults(talks) > 0
        words = self._prompts.render("remark", name=self._name, first=first, insulted=insulted)
        return replace(move, words=words)
