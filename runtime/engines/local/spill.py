"""Evicted keys and values, kept in a temporary file for threads that turn out to go on.

Most evicted threads are over, so at first only their tokens are remembered and nothing is written.
The file gets room each time that a thread returns to find itself dropped.
"""

import shutil
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from tempfile import TemporaryFile, gettempdir

import numpy as np
import torch

from runtime.progress import say

_BLOCK = 128  # tokens
_REMEMBERED = 4096  # threads
_HEADROOM = 4  # a returning thread stands for others, and all of them are still growing


def shared_length(a: Sequence[int], b: Sequence[int]) -> int:
    length = min(len(a), len(b))
    if a[:length] == b[:length]:
        return length
    return int(np.argmax(np.asarray(a[:length]) != np.asarray(b[:length])))


def _blocks(tokens: int) -> int:
    return -(-tokens // _BLOCK)


@dataclass(eq=False)
class _Evicted:
    adapter: str | None
    ids: Sequence[int]
    blocks: list[int] = field(default_factory=list)  # places in the file; none if it was dropped


class Spill:
    def __init__(self, empty: torch.Tensor) -> None:
        """`empty` has a lane's shape and type, with no positions."""
        layers, pair, heads, _, channels = empty.shape
        self._block = torch.zeros(layers, pair, heads, _BLOCK, channels, dtype=empty.dtype)
        self._bytes = self._block.view(torch.uint8).numpy().reshape(-1).data
        self._file = TemporaryFile()  # noqa: SIM115
        self._evicted: deque[_Evicted] = deque()  # oldest first
        self._free: list[int] = []
        self._room = 0  # in blocks, as is the next
        self._most = shutil.disk_usage(gettempdir()).free // 2 // len(self._bytes)

    def close(self) -> None:
        with suppress(OSError):  # after a failed write, it would try that again
            self._file.close()

    def put(self, adapter: str | None, ids: list[int], kv: torch.Tensor) -> None:
        if len(self._evicted) == _REMEMBERED:
            self._drop(self._evicted.popleft())
        evicted, needed = _Evicted(adapter, array("i", ids)), _blocks(len(ids))
        self._evicted.append(evicted)
        if needed > self._room:
            return
        for older in self._evicted:
            if len(self._free) >= needed:
                break
            self._drop(older)
        evicted.blocks, self._free = self._free[:needed], self._free[needed:]
        with self._while_the_file_lasts():
            for part, place in zip(torch.split(kv, _BLOCK, 3), evicted.blocks, strict=False):
                self._block[:, :, :, : part.shape[3]] = part
                self._file.seek(place * len(self._bytes))
                self._file.write(self._bytes)
            self._file.flush()

    def restore(self, adapter: str | None, ids: list[int], kv: torch.Tensor, start: int) -> int:
        """Fills `kv` with as much of `ids` as there is beyond `start`. Returns where that ends."""
        wanted, best, end = array("i", ids), None, start
        for evicted in [*self._evicted]:
            if evicted.adapter != adapter or min(len(evicted.ids), len(ids)) <= start:
                continue
            length = len(evicted.ids)
            if evicted.blocks:
                further = end < min(length, len(ids)) and evicted.ids[end] == ids[end]
                if further and (shared := shared_length(evicted.ids, wanted)) > end:
                    best, end = evicted, shared
            elif evicted.ids == wanted[:length]:
                self._evicted.remove(evicted)
                self._grow(_HEADROOM * _blocks(length))
        if best is None:
            return start
        with self._while_the_file_lasts():
            parts = torch.split(kv[:, :, :, :end], _BLOCK, 3)
            for part, place in [*zip(parts, best.blocks, strict=False)][start // _BLOCK :]:
                self._file.seek(place * len(self._bytes))
                self._file.readinto(self._bytes)
                part[:] = self._block[:, :, :, : part.shape[3]]
            if end == len(best.ids):
                self._drop(best)
                self._evicted.remove(best)
            return end
        return start

    def _grow(self, blocks: int) -> None:
        room = min(self._most, self._room + blocks)
        self._free += range(self._room, room)
        self._room = room

    def _drop(self, evicted: _Evicted) -> None:
        self._free += evicted.blocks
        evicted.blocks = []

    @contextmanager
    def _while_the_file_lasts(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            say(
                f"Warning: evicted threads can't be kept in {gettempdir()} ({error.strerror}), so "
                "they are computed again from now on. Set TMPDIR, or raise kv_tokens."
            )
            self._evicted.clear()
            self._free, self._room, self._most = [], 0, 0
