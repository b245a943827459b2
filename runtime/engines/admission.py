"""Admission control: how much work is sent to an engine at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_ROUNDING = 1e-9


class Admission:
    """Admits work in the order of its arrival, while it fits the engine's KV cache.

    Conversations advance in step. With too many at once, an LRU cache would evict each one just
    before it is needed again.
    """

    def __init__(self) -> None:
        self._queue = asyncio.Lock()
        self._room_freed = asyncio.Event()
        self._shares: list[float] = []

    @asynccontextmanager
    async def admit(self, share: float) -> AsyncIterator[None]:
        """Waits until `share` of the room is free. Work that is too large to fit runs alone."""
        async with self._queue:
            while self._shares and sum(self._shares) + share > 1 + _ROUNDING:
                self._room_freed.clear()
                await self._room_freed.wait()
            self._shares.append(share)
        try:
            yield
        finally:
            self._shares.remove(share)
            self._room_freed.set()
