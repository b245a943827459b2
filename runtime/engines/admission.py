"""Admission control: how much work is sent to an engine at once."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from runtime.llm.conversation import Usage

_ROUNDING = 1e-9
# Work grows from nothing, so it holds half of its final size on average. The rest is for what brief
# conversations write between two turns of the lasting ones.
_HELD_ON_AVERAGE = 0.6
_LATEST = 64  # pieces of finished work, by which the next ones are judged


@dataclass
class _Conversation:
    requests: int = 0
    share: float = 0  # of the engine's room


class _Footprint:
    """What one piece of work has put into KV caches."""

    def __init__(self) -> None:
        self.by_engine: dict[object, dict[int, _Conversation]] = defaultdict(
            lambda: defaultdict(_Conversation)
        )

    @property
    def share(self) -> float:
        """How much it needed of its fullest cache. A single question needs room only briefly."""
        shares = []
        for conversations in self.by_engine.values():
            lasting = [each.share for each in conversations.values() if each.requests > 1]
            single = [each.share for each in conversations.values() if each.requests == 1]
            shares.append(sum(lasting) + max(single, default=0))
        return max(shares)


_footprint: ContextVar[_Footprint | None] = ContextVar("footprint", default=None)


def report_use(engine: object, room: float, conversation: int, usage: Usage) -> None:
    """Tells the admitted work that made a request what it took of an engine's `room` in tokens.

    A prefix that was cached already, as a sibling's is, takes none.
    """
    if footprint := _footprint.get():
        held = footprint.by_engine[engine][conversation]
        held.requests += 1
        whole = (usage.prompt + usage.generated) / room
        held.share = min(held.share + usage.computed / room, max(held.share, whole))


class Admission:
    """Admits work in the order of its arrival, while it fits the engine's KV cache.

    Conversations advance in step. With too many at once, an LRU cache would evict each one just
    before it is needed again. Work asks for room as if its conversations filled their contexts.
    Where the engine reports its use, that is scaled by what the latest work really took.
    """

    def __init__(self) -> None:
        self._queue = asyncio.Lock()
        self._room_freed = asyncio.Event()
        self._shares: list[float] = []
        self._used_parts = deque([1.0], _LATEST)  # of the room that was asked for

    @asynccontextmanager
    async def admit(self, share: float) -> AsyncIterator[None]:
        """Waits until `share` of the room is free. Work that is too large to fit runs alone."""
        async with self._queue:
            while self._shares and not self._fits(share):
                self._room_freed.clear()
                await self._room_freed.wait()
            self._shares.append(share)
        footprint = _Footprint()
        outer = _footprint.set(footprint)
        try:
            yield
        finally:
            _footprint.reset(outer)
            if footprint.by_engine:
                self._used_parts.append(_HELD_ON_AVERAGE * footprint.share / share)
            self._shares.remove(share)
            self._room_freed.set()

    def _fits(self, share: float) -> bool:
        scale = sum(self._used_parts) / len(self._used_parts)
        return scale * (sum(self._shares) + share) <= 1 + _ROUNDING
