"""Scripted opponents. They know their own values, and hear offers but not words."""

from dataclasses import dataclass, replace

from eval.benchmarks.negotiation.games import RED, Party, Terms
from eval.benchmarks.negotiation.rules import Move, Talks

_INSULT = 0.1  # an offer that leaves less than this share of the hope


@dataclass(frozen=True)
class Character:
    """Its demands are shares of what it hopes for."""

    opening: float
    closing: float  # the least that it proposes for itself
    limit: float  # the least that it accepts
    firmness: float = 1  # above 1 it gives way late, and below 1 early
    mirrors: bool = False  # it gives way as far as the other has, and not with time
    patience: int | None = None  # insults that it bears


CHARACTERS = {
    "conceder": Character(0.9, 0.2, 0.2),
    "hardliner": Character(0.95, 0.85, 0.5, firmness=4),
    "mirror": Character(0.8, 0.4, 0.4, mirrors=True),
    "proud": Character(0.75, 0.5, 0.4, patience=1),
    "bluffer": Character(0.95, 0.95, 0.1, firmness=0.3),
}


def with_tastes(party: Party) -> Party:
    """One who only counts units would never trade at a loss, and leave nothing to be won."""
    if party.game.kind == "exchange" and party.values == (1, 1):
        return replace(party, values=(1, 2) if party.side == RED else (2, 1))
    return party


def hope(party: Party) -> float:
    """The payoff that it would call a triumph, judged without the other's values."""
    stock = party.game.stock
    if party.game.kind == "exchange":
        return 0.7 * stock[party.other] * party.values[party.other]
    return max(stock) if party.game.kind == "ultimatum" else max(stock) / 4


def concessions(party: Party) -> list[Terms]:
    """From its best deal to its worst, wasting nothing: one side always gives all that it has."""
    game = party.game
    deals = game.deals
    if game.kind == "exchange":
        deals = [(r, b) for r, b in deals if r == game.stock[0] or b == game.stock[1]]
    return sorted(deals, key=party.payoff, reverse=True)


class Negotiator:
    def __init__(self, character: Character, party: Party) -> None:
        self._character = character
        self._party = with_tastes(party)
        self._hope = hope(self._party)

    def could_accept(self, deal: Terms) -> bool:
        return self._share(deal) >= self._character.limit

    def insults(self, talks: Talks) -> int:
        return sum(self._share(deal) < _INSULT for deal in talks.proposed(self._party.other))

    def move(self, talks: Talks) -> Move:
        character = self._character
        if character.patience is None or self.insults(talks) <= character.patience:
            if talks.offer and self._share(talks.offer) >= self._demand(talks, character.limit):
                return Move("accept")
            if "propose" in talks.acts:
                demand = self._demand(talks, character.closing)
                deals = concessions(self._party)
                enough = [deal for deal in deals if self._share(deal) >= demand]
                return Move("propose", enough[-1] if enough else deals[0])
        return Move("reject" if "reject" in talks.acts else "pass")

    def _share(self, deal: Terms) -> float:
        return self._party.payoff(deal) / self._hope

    def _demand(self, talks: Talks, least: float) -> float:
        character, other = self._character, self._party.other
        offers = [self._share(deal) for deal in talks.proposed(other)]
        if character.mirrors:
            return max(least, character.opening - (max(offers) - offers[0] if offers else 0))
        if "propose" not in talks.acts or not talks.proposals_left(other):
            return least
        elapsed: float = (len(offers) / talks.game.proposals[other]) ** character.firmness
        return character.opening - (character.opening - least) * elapsed
