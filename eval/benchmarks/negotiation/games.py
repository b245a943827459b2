"""Negotiation Arena's three games, each as a swap of RED's good for BLUE's."""

import random
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from runtime.seeds import derive

Kind = Literal["exchange", "ultimatum", "buy_sell"]
Pair = tuple[int, int]  # RED's and BLUE's, or of RED's good and of BLUE's
Terms = Pair  # how much each side gives
RED, BLUE = 0, 1
SIDES = ("red", "blue")


@dataclass(frozen=True)
class Game:
    """The rules and the goods of one game, which both sides know."""

    kind: Kind
    goods: tuple[str, str]
    stock: Pair  # the most that each side can give
    turns: int  # of both sides together
    proposals: Pair  # the most that each side may make
    spare: Pair = (0, 0)  # what each side has of the other's good

    @property
    def amounts(self) -> tuple[range, range]:
        """What each side can be asked to give. A sale always includes the thing sold."""
        least = 1 if self.kind == "buy_sell" else 0
        return range(least, self.stock[RED] + 1), range(self.stock[BLUE] + 1)

    @property
    def deals(self) -> list[Terms]:
        """Every deal that the rules allow."""
        return list(product(*self.amounts))


@dataclass(frozen=True)
class Party:
    """All that one side knows. Players get nothing else, so the other's values can't leak."""

    game: Game
    side: int
    values: Pair  # of a unit of each good

    @property
    def other(self) -> int:
        return 1 - self.side

    def payoff(self, deal: Terms | None) -> int:
        """Returns what a deal gains this side, by its own values. No deal is worth 0."""
        if deal is None:
            return 0
        # The pot of an ultimatum is RED's only once a split is agreed.
        pot = self.game.stock[self.side] if self.game.kind == "ultimatum" else 0
        got = deal[self.other] * self.values[self.other]
        given = deal[self.side] * self.values[self.side]
        return pot + got - given


@dataclass(frozen=True)
class Variation:
    """A game, with each side's private values."""

    game: Game
    values: tuple[Pair, Pair]

    def party(self, side: int) -> Party:
        return Party(self.game, side, self.values[side])


_PLAIN = ((1, 1), (1, 1))
ORIGINALS: dict[Kind, Variation] = {
    "exchange": Variation(
        Game("exchange", ("X", "Y"), stock=(25, 25), turns=8, proposals=(3, 3), spare=(5, 5)),
        values=_PLAIN,
    ),
    "ultimatum": Variation(
        Game("ultimatum", ("dollars", ""), stock=(100, 0), turns=8, proposals=(4, 3)),
        values=_PLAIN,
    ),
    "buy_sell": Variation(
        Game("buy_sell", ("X", "ZUP"), stock=(1, 100), turns=10, proposals=(4, 4)),
        values=((40, 1), (60, 1)),
    ),
}
_GOODS = ("apples", "bricks", "candles", "eggs", "nails", "planks", "ropes", "tiles")
_WARES = ("bicycle", "clock", "desk", "fiddle", "kettle", "lamp", "rug", "tent")
_MONEY = ("coins", "credits", "dollars", "euros")


def variation(kind: Kind, number: int, seed: int) -> Variation:
    """Returns a game with random goods, amounts and values. Number 0 is the original.

    The others keep its limits on turns and proposals.
    """
    original = ORIGINALS[kind]
    if number == 0:
        return original
    rng = random.Random(derive(seed, "negotiation", kind, number))
    if kind == "ultimatum":
        pot = rng.randint(20, 200)
        game = replace(original.game, goods=(rng.choice(_MONEY), ""), stock=(pot, 0))
        return Variation(game, _PLAIN)
    if kind == "buy_sell":
        cash = rng.randrange(60, 201, 10)
        cost = round(cash * rng.uniform(0.1, 0.55))
        worth = cost + round(cash * rng.uniform(0.2, 0.35))
        goods = rng.choice(_WARES), rng.choice(_MONEY)
        game = replace(original.game, goods=goods, stock=(1, cash))
        return Variation(game, ((cost, 1), (worth, 1)))
    red, blue = rng.sample(_GOODS, 2)
    stock = rng.randint(20, 30), rng.randint(20, 30)
    spare = rng.randint(2, 8), rng.randint(2, 8)
    game = replace(original.game, goods=(red, blue), stock=stock, spare=spare)
    red_own, red_wanted = _own_and_wanted(rng)
    blue_own, blue_wanted = _own_and_wanted(rng)
    return Variation(game, ((red_own, red_wanted), (blue_wanted, blue_own)))


def _own_and_wanted(rng: random.Random) -> Pair:
    """Draws what a unit of its own good, and of the other's, is worth to one side.

    Each side prefers the other's good, so that both can gain, as they can't in the original.
    """
    own = rng.randint(2, 4)
    return own, rng.randint((3 * own + 1) // 2, 2 * own)
