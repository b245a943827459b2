"""Whose turn it is, what they may do with it, and when the talks are over."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

from eval.benchmarks.negotiation.games import RED, Game, Terms

Act = Literal["accept", "propose", "reject", "pass", "invalid"]


@dataclass(frozen=True)
class Move:
    """What one side does with its turn."""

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
        """The side whose turn it is."""
        return len(self.moves) % 2

    @property
    def offer(self) -> Terms | None:
        """The terms that the mover may accept, if any. A proposal stands for one turn."""
        return self.moves[-1].terms if self.moves else None

    @property
    def deal(self) -> Terms | None:
        """The terms that were accepted, if any."""
        if self.moves and self.moves[-1].act == "accept":
            return self.moves[-2].terms
        return None

    @property
    def over(self) -> bool:
        ended = any(move.act in ("accept", "reject") for move in self.moves)
        return ended or len(self.moves) == self.game.turns

    def proposed(self, side: int) -> list[Terms]:
        """Returns a side's proposals so far, in order."""
        return [move.terms for move in self.moves[side::2] if move.terms]

    def proposals_left(self, side: int) -> int:
        """Returns how many more proposals a side can make.

        Only turns after which the other side can still answer count.
        """
        answerable_turns = range(len(self.moves), self.game.turns - 1)
        own_turns = sum(turn % 2 == side for turn in answerable_turns)
        return min(own_turns, self.game.proposals[side] - len(self.proposed(side)))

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
        """Returns the talks after this move.

        A move against the rules costs its turn, and nothing of it reaches the other side.
        """
        if not self._is_legal(move):
            move = Move("invalid")
        return replace(self, moves=(*self.moves, move))

    def _is_legal(self, move: Move) -> bool:
        if move.act not in self.acts:
            return False
        if move.act != "propose":
            return move.terms is None
        if not move.terms:
            return False
        red_gives, blue_gives = move.terms
        red_can_give, blue_can_give = self.game.amounts
        return red_gives in red_can_give and blue_gives in blue_can_give


Player = Callable[[Talks], Awaitable[Move]]


async def negotiate(game: Game, red: Player, blue: Player) -> Talks:
    """Plays a game to its end. A player isn't asked on a turn with nothing to decide."""
    talks = Talks(game)
    while not talks.over:
        player = red if talks.mover == RED else blue
        move = Move("pass") if talks.forced else await player(talks)
        talks = talks.then(move)
    return talks
