"""The `random` engine: uniformly random valid replies, with no model."""

import math
import random
from typing import Self

from runtime.config.settings import RoleSettings
from runtime.engines.base import Engine
from runtime.frozen import replace
from runtime.llm.conversation import Conversation, Turn
from runtime.llm.requests import Request
from runtime.llm.roles import Role, turn_for


class RandomEngine(Engine):
    """It has nothing to load, so it is its own client."""

    async def client(self, role: RoleSettings) -> Self:
        return self

    async def reply(self, conversation: Conversation, request: Request[object], seed: int) -> Turn:
        output_format = request.output_format
        turn = turn_for(request, output_format.random(random.Random(seed)))
        return replace(turn, surprisal=math.log(output_format.count or 1))

    async def loss(self, text: str, asked: tuple[str, str] | None) -> float:
        """Returns the loss when every byte is as likely as any other."""
        return len(text.encode()) * math.log(256)

    def dictate(self, conversation: Conversation, request: Request[object], reply: str) -> Turn:
        return turn_for(request, reply)


def random_role(like: RoleSettings | None = None) -> Role:
    """Returns a role that replies at random. It is admitted with the context and room of `like`."""
    settings = like or RoleSettings()
    return Role(RandomEngine(), settings.model_copy(update={"engine": "random"}))
