"""The `random` engine: uniformly random valid replies, with no model."""

import math
import random
from dataclasses import replace
from pathlib import Path
from typing import Self

from runtime.config.settings import RoleSettings
from runtime.llm.conversation import Thread, Turn
from runtime.llm.requests import Ask
from runtime.llm.roles import turn_for


class RandomEngine:
    async def start(self) -> None:
        """There is nothing to load."""

    async def close(self) -> None:
        """There is nothing to free."""

    async def voice(self, role: RoleSettings, adapter: Path | None) -> Self:
        return self

    async def reply(self, thread: Thread, ask: Ask[object], seed: int) -> Turn:
        turn = turn_for(ask, ask.form.random(random.Random(seed)))
        return replace(turn, surprisal=math.log(ask.form.count or 1))

    async def loss(self, text: str, asked: tuple[str, str] | None) -> float:
        """To chance, every byte is as likely as any other."""
        return len(text.encode()) * math.log(256)

    def dictate(self, thread: Thread, ask: Ask[object], reply: str) -> Turn:
        return turn_for(ask, reply)
