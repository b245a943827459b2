"""The fixed workload: conversations whose requests and replies have lengths set beforehand."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice

from runtime.config.settings import RoleSettings
from runtime.models import hardware
from runtime.models.loading import load_tokenizer
from scripts.speed.rows import Setup
from sim.worlds.world import load_world


@dataclass(frozen=True)
class Workload:
    """A number of conversations, which all have turns of the same lengths."""

    conversations: int
    turns: tuple[tuple[int, int], ...]  # the tokens of a request, and of its reply

    @classmethod
    def of(cls, setup: Setup, conversations: int) -> "Workload":
        """Returns an opening of 275 tokens and 20 requests of 50. Replies take 225 of the 1,500."""
        if setup.quick:
            return cls(2, ((20, 3), (8, 3), (8, 3)))
        turns = []
        for number in range(20):
            opening = 275 if number == 0 else 0
            reply = 12 if number % 4 == 0 else 11
            turns.append((opening + 50, reply))
        return cls(conversations, tuple(turns))

    @property
    def length(self) -> int:
        """The tokens of one conversation."""
        return sum(request + reply for request, reply in self.turns)

    @property
    def tokens(self) -> int:
        return self.conversations * self.length

    @property
    def warm_up(self) -> "Workload":
        """A short workload to run first, without timing it."""
        return Workload(self.conversations, self.turns[1:3])

    def role(self, model: str) -> RoleSettings:
        return RoleSettings(model=model, context=2048, kv_tokens=2048 * self.conversations)

    def prose(self, model: str, seed: int = 0) -> list[Iterator[int]]:
        """Returns, for each conversation, an endless supply of ordinary text's tokens."""
        texts = [persona.about for persona in load_world("harbour").personas]
        ids = load_tokenizer(model).encode(" ".join(texts), add_special_tokens=False, verbose=False)
        starts = random.Random(seed).sample(range(len(ids)), self.conversations)
        return [islice(cycle(ids), start, None) for start in starts]


def computing(role: RoleSettings) -> str:
    """Returns the device and number format, for a row's note."""
    return f"{hardware.device().type}, {hardware.dtype_name(role.dtype)}"
