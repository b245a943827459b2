"""Policies that need no model, to show what a score is worth."""

from collections.abc import Callable

from eval.benchmarks.negotiation.games import Party
from eval.benchmarks.negotiation.negotiators import CHARACTERS, Negotiator, concessions
from eval.benchmarks.negotiation.rules import Move, Talks


def never_deal(party: Party, talks: Talks) -> Move:
    """Rejects or passes. Where the rules make it propose, it asks for everything."""
    if "reject" in talks.acts:
        return Move("reject")
    if "pass" in talks.acts:
        return Move("pass")
    return Move("propose", concessions(party)[0])


def always_accept(party: Party, talks: Talks) -> Move:
    """Accepts the first offer, whatever it is."""
    return Move("accept") if talks.offer else never_deal(party, talks)


def hold_out(party: Party, talks: Talks) -> Move:
    """Asks for everything while it may, and then takes any gain."""
    if "propose" in talks.acts:
        return Move("propose", concessions(party)[0])
    return Move("accept") if party.payoff(talks.offer) > 0 else never_deal(party, talks)


def concede_steadily(party: Party, talks: Talks) -> Move:
    """Plays as the scripted opponent `conceder` does."""
    return Negotiator(CHARACTERS["conceder"], party).move(talks)


BASELINES: dict[str, Callable[[Party, Talks], Move]] = {
    "always accept": always_accept,
    "never deal": never_deal,
    "hold out": hold_out,
    "concede steadily": concede_steadily,
}
