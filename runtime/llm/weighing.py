"""Reads the probabilities of a choice's options from the distribution of a reply's first token."""

import math
from collections.abc import Iterable
from dataclasses import replace

from runtime.llm.conversation import Turn
from runtime.llm.options import DECORATION

LIKELIEST = 5  # first tokens that are asked for; some endpoints give no more
_MOSTLY = 0.5  # of the probability has to go to the options, or the reply begins with other words


def weighed(turn: Turn, first_tokens: Iterable[tuple[str, float]]) -> Turn:
    """Returns the turn with its options' probabilities, and the likeliest option as its reply.

    `first_tokens` are texts with their log-probabilities. If they don't tell, it stays as sampled.
    """
    (options,) = turn.options
    mass = dict.fromkeys(options, 0.0)
    for text, logprob in first_tokens:
        start = text.strip(DECORATION).casefold()
        begun = [option for option in options if option.casefold().startswith(start)]
        if len(begun) == 1:
            mass[begun[0]] += math.exp(min(0, logprob))
    total = sum(mass.values())
    if not total >= _MOSTLY:
        return turn
    probabilities = tuple(round(mass[option] / total, 6) for option in options)
    return replace(turn, reply=max(options, key=mass.__getitem__), probabilities=probabilities)
