"""A cheap stand-in for the policy, which answers the choices that a replayed record lacks."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from runtime.llm.conversation import Turn
from runtime.llm.requests import Choice, Fields, Request
from sim.record import Week


def choices_made(turn: Turn) -> list[str]:
    """Returns the option that a turn's reply took in each of its choices."""
    fields = {str(place): Choice(options) for place, options in enumerate(turn.options)}
    return list(Fields(fields).value(turn.reply).values())


class StandIn:
    """Takes each option about as often as the policy did, when it was offered in such a request.

    Chance would decline half of all invitations and criticise friends, so a change that leads to
    a new meeting would seem worth less than it is.
    """

    def __init__(self) -> None:
        self._offered: dict[str, Counter[str]] = defaultdict(Counter)  # by the kind of request
        self._taken: dict[str, Counter[str]] = defaultdict(Counter)

    def observe(self, week: Week) -> None:
        for life in week.lives.values():
            for turn in life.thread.turns:
                if turn.options and not turn.fallback:
                    self._taken[turn.kind].update(choices_made(turn))
                    for options in turn.options:
                        self._offered[turn.kind].update(options)

    def reply(self, request: Request[object], seed: int) -> str:
        rng = random.Random(seed)
        return ", ".join(self._pick(request.kind, options, rng) for options in request.options)

    def _pick(self, kind: str, options: Sequence[str], rng: random.Random) -> str:
        taken, offered = self._taken[kind], self._offered[kind]
        # One imagined offer, answered at random, gives an option that was never seen its share.
        shares = [(taken[option] + 1 / len(options)) / (offered[option] + 1) for option in options]
        return rng.choices(options, shares)[0]
