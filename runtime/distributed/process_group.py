"""The ranks of one launch. Rank 0 leads: it broadcasts a message, and all ranks act on it.

Results go through the run folder. Messages and barriers go through the launcher's key-value store,
and never through a collective call, so a stage may take any time.
"""

import asyncio
import copy
import json
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

POLL = 0.05  # seconds


class ProcessGroup:
    """This rank's place in the launch, and its line to the others."""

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
        self._prefix = ""
        self._uses: Counter[str] = Counter()
        self._counters: Counter[str] = Counter()

    @property
    def is_leader(self) -> bool:
        return self.rank == 0

    @property
    def machine(self) -> int:
        return self.rank // self.local_size

    def owns(self, piece: int) -> bool:
        """Whether this rank is to do the piece of work with this number.

        Pieces are dealt to the machines in turn, since a machine's ranks share its GPUs.
        """
        machines = self.size // self.local_size
        return piece % self.size == self.local_rank * machines + self.machine

    def beside(self, name: str) -> "ProcessGroup":
        """Returns the same ranks with barriers of their own, for work in another thread."""
        group = copy.copy(self)
        group._prefix = f"{name}/"
        return group

    @contextmanager
    def broadcast(self, *message: object) -> Iterator[None]:
        """Sends JSON values to the other ranks. The block ends once all have acted on them."""
        if self._store is not None:
            self._store.set(self._next("message"), json.dumps(message))
        yield
        self._wait(self._arrive())

    def receive(self) -> Iterator[list[Any]]:
        """Yields the leader's messages, until it sends an empty one."""
        while True:
            key = self._next("message")
            self._wait(self._is_set(key))
            message = json.loads(self._store.get(key))
            if message:
                yield message
            self._wait(self._arrive())
            if not message:
                return

    async def barrier(self, meanwhile: Callable[[], object] = lambda: None) -> None:
        """Waits until all ranks have come this far in acting on a message."""
        await until(self._arrive(), meanwhile)

    async def from_machine(self, topic: str, make: Callable[[], Awaitable[T]]) -> T:
        """Returns what the machine's first rank makes. All its ranks must call, in one order."""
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

    def counter(self, name: str, amount: int = 0) -> int:
        """Adds to a counter that all ranks share, and returns its value."""
        if self._store is not None:
            return int(self._store.add(f"counter/{name}", amount))
        if amount:  # a read in one thread mustn't undo another's addition
            self._counters[name] += amount
        return self._counters[name]

    def _next(self, topic: str) -> str:
        topic = self._prefix + topic
        self._uses[topic] += 1
        return f"{topic}/{self._uses[topic]}"

    def _is_set(self, key: str) -> Callable[[], bool]:
        return lambda: bool(self._store.check([key]))

    def _arrive(self) -> Callable[[], bool]:
        """Arrives at the next barrier. Returns a check of whether all ranks have."""
        if self._store is None:
            return lambda: True
        barrier = self._next("barrier")
        self.counter(barrier, 1)
        return lambda: self.counter(barrier) == self.size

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
