"""Each thread's keys and values, kept between its turns within a budget of tokens."""

from dataclasses import dataclass, field

import torch

from runtime.engines.local.spill import Spill, shared_length
from runtime.engines.tokens import Request

_GROWTH = 256  # tokens


@dataclass(eq=False)
class Lane:
    """The cache of one sequence, written in place."""

    adapter: str | None
    kv: torch.Tensor  # layer, key or value, head, position, channel
    ids: list[int] = field(default_factory=list)  # the tokens computed so far
    busy: bool = True
    guest: bool = False

    @property
    def capacity(self) -> int:
        return self.kv.shape[3]

    def can_continue(self, shared: int) -> bool:
        """Whether a prompt that shares this many tokens can take the lane over, with no copy."""
        return not self.busy and shared == len(self.ids)


class KVCache:
    def __init__(self, empty: torch.Tensor, budget: int, guest_share: float) -> None:
        """`empty` has a lane's shape, type and device, with no positions."""
        self._guest_room = guest_share * budget
        self._empty = empty
        self._budget = budget
        self._lanes: list[Lane] = []  # least recently used first
        self.spill = Spill(empty)

    @property
    def allocated(self) -> int:
        return sum(lane.capacity for lane in self._lanes)

    def best(self, prompt: list[int], adapter: str | None) -> tuple[Lane | None, int]:
        """The lane that has most of `prompt`, and how much of it needn't be computed."""
        best, length = None, 0
        known = prompt[:-1]  # the last token has to be computed, for its logits
        for lane in self._lanes:
            if lane.adapter == adapter and lane.ids[:length] == known[:length]:
                shared = shared_length(lane.ids, known)
                if shared > length or (shared == length and lane.can_continue(shared)):
                    best, length = lane, shared
        return best, length

    @torch.inference_mode()
    def claim(self, source: Lane | None, shared: int, request: Request) -> Lane | None:
        """A lane filled from `source` and then the spill, or None while there's no room."""
        adapter, size = request.adapter, len(request.prompt) + request.max_tokens
        lane = source if source and source.can_continue(shared) else Lane(adapter, self._empty)
        lane.guest = request.guest
        if lane.capacity < size:
            capacity = min(self._budget, -(-size // _GROWTH) * _GROWTH)
            if not self._make_room(capacity - lane.capacity, keep=lane):
                return None
            layers, pair, heads, _, channels = self._empty.shape
            kv = self._empty.new_empty(layers, pair, heads, capacity, channels)
            if source:
                kv[:, :, :, :shared] = source.kv[:, :, :, :shared]
            lane.kv = kv
        known = request.prompt[:-1]
        lane.ids = known[: self.spill.restore(adapter, known, lane.kv, shared)]
        lane.busy = True
        self._lanes = [other for other in self._lanes if other is not lane] + [lane]
        return lane

    def _make_room(self, tokens: int, keep: Lane) -> bool:
        idle = [lane for lane in self._lanes if not lane.busy and lane is not keep]
        over = self.allocated + tokens - self._budget
        if over > sum(lane.capacity for lane in idle):
            return False
        while over > 0:
            # A guest's threads are many and brief. By age alone, its finished ones would outlast
            # a long thread that is waiting for its next turn. So the side over its share pays.
            held = sum(lane.capacity for lane in self._lanes if lane.guest)
            guest_pays = held + (tokens if keep.guest else 0) > self._guest_room
            evicted = next((lane for lane in idle if lane.guest == guest_pays), idle[0])
            idle.remove(evicted)
            over -= evicted.capacity
            self._lanes.remove(evicted)
            self.spill.put(evicted.adapter, evicted.ids, evicted.kv)
        return True
