"""The players of one side of a game: a model, or a script."""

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
    """Asks a model for an act, then its terms, then words. A step with no choice is skipped."""

    def __init__(
        self, party: Party, table: Table, seat: Seat, prompts: Templates, speaks: bool
    ) -> None:
        self._party = party
        self._prompts = prompts
        self._speaks = speaks
        self._seed = table.seed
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
            acts = shuffled(talks.acts, self._seed, len(talks.moves))  # models favour the first
            prompt = f"{news}\n{self._render('move', acts=acts)}"
            act = await self._speaker.ask(prompt, Choice(talks.acts), "move")
            news = ""  # only the first request of a turn carries it
        if act is None:
            return Move("invalid")

        terms = None
        if act == "propose":
            terms = await self._ask_terms(f"{news}\n{self._render('terms')}".strip())
            if terms is None:
                return Move("invalid")

        words = None
        if self._speaks and act in ("propose", "pass"):
            words = await self._speaker.ask(self._render("message"), _MESSAGE, "message")
        return Move(cast(Act, act), terms, words or "")

    async def _ask_terms(self, prompt: str) -> Terms | None:
        """Asks for a proposal from the model's own side, and returns what RED and BLUE give."""
        game, side = self._party.game, self._party.side
        if game.kind == "exchange":
            give = Number(0, game.stock[side])
            get = Number(0, game.stock[self._party.other])
            swap = await self._speaker.ask(prompt, Fields({"give": give, "get": get}), "terms")
            if swap is None:
                return None
            given, got = int(swap["give"]), int(swap["get"])
            return (given, got) if side == RED else (got, given)

        money = max(game.stock)
        reply = await self._speaker.ask(prompt, Number(0, money), "terms")
        if reply is None:
            return None
        amount = int(reply)
        if game.kind == "buy_sell":
            return 1, amount
        # In an ultimatum, each side names the part of the pot that it would have for itself.
        for_blue = money - amount if side == RED else amount
        return for_blue, 0

    def _render(self, template: str, **values: object) -> str:
        party = self._party
        return self._prompts.render(
            template,
            game=party.game,
            me=party.side,
            they=party.other,
            values=party.values,
            **values,
        )


@dataclass(frozen=True)
class SilentPlayer:
    """Makes the moves that a function decides, with no words."""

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
        first = not talks.proposed(talks.mover)
        insulted = self._negotiator.insults(talks) > 0
        words = self._prompts.render("remark", name=self._name, first=first, insulted=insulted)
        return replace(move, words=words)
