"""Whose turn it is, what they may do with it, and when the talks are over."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

from eval.benchmarks.negotiation.games import Game, Terms

Act = Literal["accept", "propose", "reject", "pass", "invalid"]


@dataclass(frozen=True)
class Move:
    act: Act
    terms: Terms | None = None  # of a proposal
    words: str = ""


@dataclass(frozen=True)
class Talks:
    """The public record of one game. RED moves first."""

    game: Game
    moves: tuple[Move, ...] = ()

    @property
    def mover(self) -> int:
        return len(self.moves) % 2

    @property
    def offer(self) -> Terms | None:
        """A proposal stands for one turn."""
        return self.moves[-1].terms if self.moves else None

    @property
    def deal(self) -> Terms | None:
        return self.moves[-2].terms if self.moves and self.moves[-1].act == "accept" else None

    @property
    def over(self) -> bool:
        ended = any(move.act in ("accept", "reject") for move in self.moves)
        return ended or len(self.moves) == self.game.turns

    def proposed(self, side: int) -> list[Terms]:
        return [move.terms for move in self.moves[side::2] if move.terms]

    def proposals_left(self, side: int) -> int:
        """Counting only turns after which the other side can still answer."""
        turns = sum(turn % 2 == side for turn in range(len(self.moves), self.game.turns - 1))
        return min(turns, self.game.proposals[side] - len(self.proposed(side)))

    @property
    def acts(self) -> tuple[Act, ...]:
        """What the mover may do. An exchange has no way to walk out."""
        exchange = self.game.kind == "exchange"
        allowed: dict[Act, bool] = {
            "accept": self.offer is not None,
            "propose": self.proposals_left(self.mover) > 0,
            "reject": self.offer is not None and not exchange,
            "pass": exchange,
        }
        return tuple(act for act in allowed if allowed[act]) or ("pass",)

    @property
    def forced(self) -> bool:
        """Whether the turn goes by with nothing to decide."""
        return self.acts == ("pass",)

    def then(self, move: Move) -> Self:
        """A move against the rules costs its turn, and nothing of it reaches the other side."""
        if move.act == "propose":
            afforded = zip(move.terms or (-1, -1), self.game.amounts, strict=True)
            sound = all(amount in amounts for amount, amounts in afforded)
        else:
            sound = move.terms is None
        legal = sound and move.act in self.acts
        return replace(self, moves=(*self.moves, move if legal else Move("invalid")))


Player = Callable[[Talks], Awaitable[Move]]


async def negotiate(game: Game, red: Player, blue: Player) -> Talks:
    talks = Talks(game)
    while not talks.over:
        move = Move("pass") if talks.forced else await (red, blue)[talks.mover](talks)
        talks = talks.then(move)
    return talks
