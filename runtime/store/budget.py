"""The tokens that a run has computed, on all ranks and in all its attempts, and their limit."""

import threading
from pathlib import Path

from runtime.distributed import process_group
from runtime.errors import BadInput, Stop
from runtime.store.files import read_json, write_json

TOKENS_VERSION = 1


class Budget:
    """Counts tokens against a limit. Work that has begun is still finished, so none is wasted."""

    def __init__(self, limit: int | None = None, ledger: Path | None = None) -> None:
        """With a `ledger`, the count is shared by all ranks, and the leader keeps it on disk."""
        self._limit = limit
        self._spending = threading.Lock()  # with `overlap`, two threads spend
        self._group = process_group.current() if ledger else process_group.ProcessGroup()
        self._ledger = ledger if self._group.is_leader else None
        self._written = _read(self._ledger) if self._ledger and self._ledger.exists() else 0
        if self._ledger:  # the shared counter may hold an earlier job's count
            self._group.counter("tokens", self._written - self.computed)

    @property
    def computed(self) -> int:
        return self._group.counter("tokens")

    def is_spent(self) -> bool:
        return self._limit is not None and self.computed >= self._limit

    def spend(self, tokens: int = 0) -> None:
        """Counts tokens. With none, it only writes down what the other ranks have spent."""
        with self._spending:
            total = self._group.counter("tokens", tokens)
            if self._ledger and total != self._written:
                write_json(self._ledger, {"version": TOKENS_VERSION, "computed": total})
                self._written = total

    def stop(self) -> Stop:
        return Stop(
            f"budget.tokens={self._limit} is spent: the run has computed {self.computed:,} tokens. "
            "Finished work is kept. To go on, repeat the command with a larger budget."
        )


def _read(ledger: Path) -> int:
    computed = read_json(ledger, TOKENS_VERSION).get("computed")
    if not isinstance(computed, int):
        raise BadInput(f"{ledger}: has no count. Restore it, or delete it to count from zero.")
    return computed
