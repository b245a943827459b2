"""The `random` engine: uniformly random valid replies, with no model."""

import math
import random
from dataclasses import replace
from pathlib import Path
from typing import Self

from runtime.config.settings import RoleSettings
from runtime.llm.conversation import Conversation, Turn
from runtime.llm.requests import Request
from runtime.llm.roles import turn_for


class RandomEngine:
    async def start(self) -> None:
        """There is nothing to load."""

    async def close(self) -> None:
        """There is nothing to free."""

    async def client(self, role: RoleSettings, adapter: Path | None) -> Self:
        return self

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        turn = turn_for(request, request.output_format.random(random.Random(seed)))
        return replace(turn, surprisal=math.log(request.output_format.count or 1))

    async def loss(self, text: str, asked: tuple[str, str] | None) -> float:
        """To chance, every byte is as likely as any other."""
        return len(text.encode()) * math.log(256)

    def dictate(self, conversation: Conversation, request: Request[object], reply: str) -> Turn:
        return turn_for(request, reply)
