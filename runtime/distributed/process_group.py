"""The processes of one launch. Rank 0 leads: it gives orders, which all ranks carry out.

Results go through the run folder. Orders and waiting go through the launcher's key-value store,
and never through a collective call, so a stage may take any time.
"""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

POLL = 0.05  # seconds


class ProcessGroup:
    def __init__(
        self,
        store: Any = None,
        rank: int = 0,
        size: int = 1,
        local_rank: int = 0,
        local_size: int = 1,
    ) -> None:
        """With no arguments, a process that works alone."""
        self.rank, self.size, self.local_rank, self.local_size = rank, size, local_rank, local_size
        self._store = store
        self._uses: Counter[str] = Counter()
        self._tallies: Counter[str] = Counter()

    @property
    def is_leader(self) -> bool:
        return self.rank == 0

    @property
    def machine(self) -> int:
        return self.rank // self.local_size

    def owns(self, piece: int) -> bool:
        """Pieces of work are dealt to the machines in turn, since a machine's ranks share GPUs."""
        return piece % self.size == self.local_rank * (self.size // self.local_size) + self.machine

    @contextmanager
    def order(self, *order: object) -> Iterator[None]:
        """The block is the leader's own part. It ends when all ranks have done theirs."""
        if self._store is not None:
            self._store.set(self._next("order"), json.dumps(order))
        yield
        self._wait(self._arrive())

    def orders(self) -> Iterator[list[Any]]:
        """For the other ranks, until the leader gives an empty one."""
        order: list[Any] | None = None
        while order != []:
            key = self._next("order")
            self._wait(self._is_set(key))
            if order := json.loads(self._store.get(key)):
                yield order
            self._wait(self._arrive())

    async def meet(self, meanwhile: Callable[[], object] = lambda: None) -> None:
        """Within an order: waits until all ranks have come this far."""
        await until(self._arrive(), meanwhile)

    async def from_machine(self, topic: str, make: Callable[[], Awaitable[T]]) -> T:
        """What the machine's first rank makes. All its ranks must ask, in the same order."""
        if self.local_size == 1:
            return await make()
        key = self._next(f"machine-{self.machine}/{topic}")
        if self.local_rank == 0:
            made = await make()
            self._store.set(key, json.dumps(made))
            return made
        await until(self._is_set(key))
        heard: T = json.loads(self._store.get(key))
        return heard

    def tally(self, name: str, amount: int = 0) -> int:
        """Adds to a count that all ranks share, and returns it."""
        if self._store is not None:
            return int(self._store.add(f"tally/{name}", amount))
        self._tallies[name] += amount
        return self._tallies[name]

    def _next(self, topic: str) -> str:
        self._uses[topic] += 1
        return f"{topic}/{self._uses[topic]}"

    def _is_set(self, key: str) -> Callable[[], bool]:
        return lambda: bool(self._store.check([key]))

    def _arrive(self) -> Callable[[], bool]:
        if self._store is None:
            return lambda: True
        meeting = self._next("meeting")
        self.tally(meeting, 1)
        return lambda: self.tally(meeting) == self.size

    @staticmethod
    def _wait(done: Callable[[], bool]) -> None:
        while not done():  # the store's own wait wouldn't let a signal in
            time.sleep(POLL)


async def until(done: Callable[[], bool], meanwhile: Callable[[], object] = lambda: None) -> None:
    while not done():
        meanwhile()
        await asyncio.sleep(POLL)


_current = ProcessGroup()


def current() -> ProcessGroup:
    return _current


@contextmanager
def as_current(group: ProcessGroup) -> Iterator[ProcessGroup]:
    global _current
    before, _current = _current, group
    try:
        yield group
    finally:
        _current = before
