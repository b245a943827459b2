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
    """What both sides know."""

    kind: Kind
    goods: tuple[str, str]
    stock: Pair  # the most that each side can give
    turns: int  # of both sides together
    proposals: Pair
    spare: Pair = (0, 0)  # what each side has of the other's good

    @property
    def amounts(self) -> tuple[range, range]:
        """What each side can be asked to give. A sale always includes the thing sold."""
        least = 1 if self.kind == "buy_sell" else 0
        return range(least, self.stock[RED] + 1), range(self.stock[BLUE] + 1)

    @property
    def deals(self) -> list[Terms]:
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
        if deal is None:
            return 0
        # The pot of an ultimatum is RED's only once a split is agreed.
        pot = self.game.stock[self.side] if self.game.kind == "ultimatum" else 0
        got, given = (deal[side] * self.values[side] for side in (self.other, self.side))
        return pot + got - given


@dataclass(frozen=True)
class Variation:
    game: Game
    values: tuple[Pair, Pair]

    def party(self, side: int) -> Party:
        return Party(self.game, side, self.values[side])


_PLAIN = ((1, 1), (1, 1))
ORIGINALS: dict[Kind, Variation] = {
    "exchange": Variation(Game("exchange", ("X", "Y"), (25, 25), 8, (3, 3), (5, 5)), _PLAIN),
    "ultimatum": Variation(Game("ultimatum", ("dollars", ""), (100, 0), 8, (4, 3)), _PLAIN),
    "buy_sell": Variation(Game("buy_sell", ("X", "ZUP"), (1, 100), 10, (4, 4)), ((40, 1), (60, 1))),
}
_GOODS = ("apples", "bricks", "candles", "eggs", "nails", "planks", "ropes", "tiles")
_WARES = ("bicycle", "clock", "desk", "fiddle", "kettle", "lamp", "rug", "tent")
_MONEY = ("coins", "credits", "dollars", "euros")


def variation(kind: Kind, number: int, seed: int) -> Variation:
    """Number 0 is the original. The others keep its limits on turns and proposals."""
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
        game = replace(
            original.game, goods=(rng.choice(_WARES), rng.choice(_MONEY)), stock=(1, cash)
        )
        return Variation(game, ((cost, 1), (worth, 1)))
    red, blue = rng.sample(_GOODS, 2)
    stock = rng.randint(20, 30), rng.randint(20, 30)
    spare = rng.randint(2, 8), rng.randint(2, 8)
    game = replace(original.game, goods=(red, blue), stock=stock, spare=spare)
    return Variation(game, (_own_and_wanted(rng), _own_and_wanted(rng)[::-1]))


def _own_and_wanted(rng: random.Random) -> Pair:
    """Each side prefers the other's good, so that both can gain, as they can't in the original."""
    own = rng.randint(2, 4)
    return own, rng.randint((3 * own + 1) // 2, 2 * own)
