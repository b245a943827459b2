"""The fixed workload: threads of asks and replies whose lengths are set beforehand."""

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
    conversations: int
    turns: tuple[tuple[int, int], ...]  # the tokens of an ask, and of its reply

    @classmethod
    def of(cls, setup: Setup, conversations: int) -> "Workload":
        """An opening of 275 tokens and 20 asks of 50. The replies take 225 of the 1,500."""
        if setup.quick:
            return cls(2, ((20, 3), (8, 3), (8, 3)))
        return cls(conversations, tuple((50 if n else 325, 11 if n % 4 else 12) for n in range(20)))

    @property
    def length(self) -> int:
        return sum(map(sum, self.turns))

    @property
    def tokens(self) -> int:
        return self.conversations * self.length

    @property
    def warm_up(self) -> "Workload":
        """Run first, and not timed."""
        return Workload(self.conversations, self.turns[1:3])

    def role(self, model: str) -> RoleSettings:
        return RoleSettings(model=model, context=2048, kv_tokens=2048 * self.conversations)

    def prose(self, model: str, seed: int = 0) -> list[Iterator[int]]:
        """For each thread, a supply of ordinary text of its own."""
        texts = [persona.about for persona in load_world("harbour").personas]
        ids = load_tokenizer(model).encode(" ".join(texts), add_special_tokens=False, verbose=False)
        starts = random.Random(seed).sample(range(len(ids)), self.conversations)
        return [islice(cycle(ids), start, None) for start in starts]


def computing(role: RoleSettings) -> str:
    return f"{hardware.device().type}, {hardware.dtype_name(role.dtype)}"
