"""Keeps evicted keys and values in a temporary file, for conversations that turn out to go on.

Most evicted conversations are over, so at first only their tokens are remembered and nothing is
written. The file grows each time that a conversation comes back and its keys and values are gone.
"""

import math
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
_REMEMBERED = 4096  # conversations
_HEADROOM = 4  # a returning conversation stands for others, and all of them are still growing


def shared_length(a: Sequence[int], b: Sequence[int]) -> int:
    """Returns the length of the common prefix of two sequences."""
    length = min(len(a), len(b))
    if a[:length] == b[:length]:
        return length
    return int(np.argmax(np.asarray(a[:length]) != np.asarray(b[:length])))


def _blocks(tokens: int) -> int:
    """Returns how many blocks this many tokens take."""
    return math.ceil(tokens / _BLOCK)


@dataclass(eq=False)
class _Evicted:
    adapter: str | None
    ids: Sequence[int]
    blocks: list[int] = field(default_factory=list)  # indices in the file; none if it was dropped


class Spill:
    """A KV cache on disk, in blocks of tokens. It takes at most half of the free space.

    `empty` has the shape and type of a KV slot's tensor, with no positions.
    """

    def __init__(self, empty: torch.Tensor) -> None:
        layers, pair, heads, _, head_dim = empty.shape
        self._block = torch.zeros(layers, pair, heads, _BLOCK, head_dim, dtype=empty.dtype)
        self._bytes = self._block.view(torch.uint8).numpy().reshape(-1).data  # shares its memory
        self._file = TemporaryFile()  # noqa: SIM115
        self._evicted: deque[_Evicted] = deque()  # oldest first
        self._free: list[int] = []
        self._capacity = 0  # in blocks
        self._max_capacity = shutil.disk_usage(gettempdir()).free // 2 // len(self._bytes)

    def close(self) -> None:
        with suppress(OSError):  # after a failed write, it would try that again
            self._file.close()

    def put(self, adapter: str | None, ids: list[int], kv: torch.Tensor) -> None:
        """Remembers an evicted sequence, and writes its keys and values if the file can hold them.

        Older sequences are dropped to make room.
        """
        if len(self._evicted) == _REMEMBERED:
            self._drop(self._evicted.popleft())
        evicted = _Evicted(adapter, array("i", ids))
        self._evicted.append(evicted)
        needed = _blocks(len(ids))
        if needed > self._capacity:
            return
        for older in self._evicted:
            if len(self._free) >= needed:
                break
            self._drop(older)
        evicted.blocks = self._free[:needed]
        self._free = self._free[needed:]
        with self._disabling_on_error():
            for part, place in zip(torch.split(kv, _BLOCK, 3), evicted.blocks, strict=False):
                self._block[:, :, :, : part.shape[3]] = part
                self._file.seek(place * len(self._bytes))
                self._file.write(self._bytes)
            self._file.flush()

    def restore(self, adapter: str | None, ids: list[int], kv: torch.Tensor, start: int) -> int:
        """Fills `kv` with what the file has of `ids` beyond `start`. Returns where that ends."""
        best, end = self._longest_match(adapter, array("i", ids), start)
        if best is None:
            return start
        with self._disabling_on_error():
            parts = torch.split(kv[:, :, :, :end], _BLOCK, 3)
            for number in range(start // _BLOCK, len(parts)):
                part = parts[number]
                self._file.seek(best.blocks[number] * len(self._bytes))
                self._file.readinto(self._bytes)
                part[:] = self._block[:, :, :, : part.shape[3]]
            if end == len(best.ids):
                self._drop(best)
                self._evicted.remove(best)
            return end
        return start  # the file failed

    def _longest_match(
        self, adapter: str | None, ids: Sequence[int], start: int
    ) -> tuple[_Evicted | None, int]:
        """Returns the stored sequence that shares most of `ids` beyond `start`, and how much.

        It also grows the file for each dropped sequence that `ids` turn out to continue.
        """
        best = None
        end = start
        for evicted in list(self._evicted):
            length = len(evicted.ids)
            overlap = min(length, len(ids))
            if evicted.adapter != adapter or overlap <= start:
                continue
            if evicted.blocks:
                # One token rules out most sequences, before the whole prefix is compared.
                if end < overlap and evicted.ids[end] == ids[end]:
                    shared = shared_length(evicted.ids, ids)
                    if shared > end:
                        best, end = evicted, shared
            elif evicted.ids == ids[:length]:
                self._evicted.remove(evicted)
                self._grow(_HEADROOM * _blocks(length))
        return best, end

    def _grow(self, blocks: int) -> None:
        capacity = min(self._max_capacity, self._capacity + blocks)
        self._free += range(self._capacity, capacity)
        self._capacity = capacity

    def _drop(self, evicted: _Evicted) -> None:
        self._free += evicted.blocks
        evicted.blocks = []

    @contextmanager
    def _disabling_on_error(self) -> Iterator[None]:
        """Turns spilling off for good, with a warning, if the file can't be read or written."""
        try:
            yield
        except OSError as error:
            say(
                f"Warning: evicted conversations can't be kept in {gettempdir()} "
                f"({error.strerror}), so they are computed again from now on. Set TMPDIR, or "
                "raise kv_tokens."
            )
            self._evicted.clear()
            self._free = []
            self._capacity = self._max_capacity = 0
