"""Scripted opponents. They know their own values, and hear offers but not words."""

from dataclasses import dataclass, replace

from eval.benchmarks.negotiation.games import BLUE, RED, Party, Terms
from eval.benchmarks.negotiation.rules import Move, Talks

_INSULT = 0.1  # an offer is an insult if it gives less than this share of the target payoff


@dataclass(frozen=True)
class Character:
    """A style of bargaining. Its demands are shares of `target_payoff`."""

    opening: float  # its first demand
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
    """Returns the party with a taste for the other's good, if it values both alike in an exchange.

    A side that only counts units would never trade at a loss, and would leave nothing to be won.
    """
    if party.game.kind == "exchange" and party.values == (1, 1):
        return replace(party, values=(1, 2) if party.side == RED else (2, 1))
    return party


def target_payoff(party: Party) -> float:
    """Returns the payoff that a side would call a triumph, judged without the other's values."""
    stock = party.game.stock
    if party.game.kind == "exchange":
        return 0.7 * stock[party.other] * party.values[party.other]
    if party.game.kind == "ultimatum":
        return max(stock)
    return max(stock) / 4


def concessions(party: Party) -> list[Terms]:
    """Returns the deals that a side may propose, from its best to its worst.

    None wastes anything: in an exchange, one side always gives all that it has.
    """
    game = party.game
    deals = game.deals
    if game.kind == "exchange":
        deals = [
            (red, blue) for red, blue in deals if red == game.stock[RED] or blue == game.stock[BLUE]
        ]
    return sorted(deals, key=party.payoff, reverse=True)


class Negotiator:
    """Plays one side by the rules of a `Character`."""

    def __init__(self, character: Character, party: Party) -> None:
        self._character = character
        self._party = with_tastes(party)
        self._target = target_payoff(self._party)

    def could_accept(self, deal: Terms) -> bool:
        """Returns whether it would accept this deal once it has conceded all that it will."""
        return self._share(deal) >= self._character.limit

    def insults(self, talks: Talks) -> int:
        """Counts the other side's insulting offers so far."""
        return sum(self._share(deal) < _INSULT for deal in talks.proposed(self._party.other))

    def move(self, talks: Talks) -> Move:
        character = self._character
        offended = character.patience is not None and self.insults(talks) > character.patience
        if not offended:
            if talks.offer and self._share(talks.offer) >= self._demand(talks, character.limit):
                return Move("accept")
            if "propose" in talks.acts:
                return Move("propose", self._proposal(talks))
        return Move("reject" if "reject" in talks.acts else "pass")

    def _proposal(self, talks: Talks) -> Terms:
        """Returns the most generous deal that meets its demand, or its best deal if none does."""
        demand = self._demand(talks, self._character.closing)
        deals = concessions(self._party)
        enough = [deal for deal in deals if self._share(deal) >= demand]
        return enough[-1] if enough else deals[0]

    def _share(self, deal: Terms) -> float:
        return self._party.payoff(deal) / self._target

    def _demand(self, talks: Talks, least: float) -> float:
        """Returns the share that it demands now, which falls from its opening to `least`."""
        character, other = self._character, self._party.other
        offers = [self._share(deal) for deal in talks.proposed(other)]
        if character.mirrors:
            conceded_by_other = max(offers) - offers[0] if offers else 0
            return max(least, character.opening - conceded_by_other)
        if "propose" not in talks.acts or not talks.proposals_left(other):
            return least
        elapsed: float = (len(offers) / talks.game.proposals[other]) ** character.firmness
        return character.opening - (character.opening - least) * elapsed
