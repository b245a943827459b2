"""Each conversation's keys and values, kept between its turns within a budget of tokens."""

import math
from dataclasses import dataclass, field
from typing import Any

import torch

from runtime.engines.local.spill import Spill, shared_length
from runtime.engines.tokens import CompletionRequest

_GROWTH = 256  # tokens


@dataclass(eq=False)
class KVSlot:
    """The cache of one sequence, written in place."""

    adapter: str | None
    kv: torch.Tensor  # layer, key or value, head, position, channel
    ids: list[int] = field(default_factory=list)  # the tokens computed so far
    busy: bool = True
    guest: bool = False
    past: Any = None  # under the stock forward pass, the model's own cache in place of `kv`

    @property
    def capacity(self) -> int:
        return self.kv.shape[3]

    def can_continue(self, shared: int) -> bool:
        """Whether a prompt that shares this many tokens can take the slot over, with no copy."""
        return not self.busy and shared == len(self.ids)


class KVCache:
    """Slots within a budget of tokens. Idle ones are evicted to the spill, oldest first."""

    def __init__(self, empty: torch.Tensor, budget: int) -> None:
        """`empty` has a slot's shape, type and device, with no positions."""
        self.guest_share = 0.0  # of the budget, for the roles that are guests on this engine
        self._empty = empty
        self._budget = budget
        self._slots: list[KVSlot] = []  # least recently used first
        self.spill = Spill(empty)

    @property
    def allocated(self) -> int:
        return sum(slot.capacity for slot in self._slots)

    def clear(self) -> None:
        self._slots = []
        self.spill.close()
        self.spill = Spill(self._empty)

    def close(self) -> None:
        self.spill.close()

    def best(self, prompt: list[int], adapter: str | None) -> tuple[KVSlot | None, int]:
        """Returns the slot that has most of `prompt`, and how much of it needn't be computed."""
        best, length = None, 0
        known = prompt[:-1]  # the last token has to be computed, for its logits
        for slot in self._slots:
            if slot.adapter == adapter and slot.ids[:length] == known[:length]:
                shared = shared_length(slot.ids, known)
                if shared > length or (shared == length and slot.can_continue(shared)):
                    best, length = slot, shared
        return best, length

    @torch.inference_mode()
    def claim(
        self, source: KVSlot | None, shared: int, request: CompletionRequest
    ) -> KVSlot | None:
        """Returns a slot filled from `source` and then the spill, or None while there's no room."""
        adapter, size = request.adapter, len(request.prompt) + request.max_tokens
        slot = source if source and source.can_continue(shared) else KVSlot(adapter, self._empty)
        slot.guest = request.guest
        if slot.capacity < size:
            capacity = min(self._budget, math.ceil(size / _GROWTH) * _GROWTH)
            if not self._make_room(capacity - slot.capacity, keep=slot):
                return None
            layers, pair, heads, _, channels = self._empty.shape
            kv = self._empty.new_empty(layers, pair, heads, capacity, channels)
            if source:
                kv[:, :, :, :shared] = source.kv[:, :, :, :shared]
            slot.kv = kv
        known = request.prompt[:-1]
        slot.ids = known[: self.spill.restore(adapter, known, slot.kv, shared)]
        slot.busy = True
        self._slots = [other for other in self._slots if other is not slot] + [slot]
        return slot

    def _make_room(self, tokens: int, keep: KVSlot) -> bool:
        idle = [slot for slot in self._slots if not slot.busy and slot is not keep]
        over = self.allocated + tokens - self._budget
        if over > sum(slot.capacity for slot in idle):
            return False
        while over > 0:
            # A guest's conversations are many and brief. By age alone, its finished ones would
            # outlast a long one that is waiting for its next turn. So the side over its share pays.
            held = sum(slot.capacity for slot in self._slots if slot.guest)
            guest_pays = held + (tokens if keep.guest else 0) > self.guest_share * self._budget
            evicted = next((slot for slot in idle if slot.guest == guest_pays), idle[0])
            idle.remove(evicted)
            over -= evicted.capacity
            self._slots.remove(evicted)
            self.spill.put(evicted.adapter, evicted.ids, evicted.kv)
        return True
