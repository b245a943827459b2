"""The fixed workload on plain transformers. Conversations are equally long, so none is padded."""

import time
from collections.abc import Callable
from itertools import islice
from typing import Any

import torch
from transformers import Cache, DynamicLayer

from runtime.config.settings import RoleSettings
from runtime.llm.conversation import Usage
from runtime.models.loading import load_model
from scripts.speed.workload import Workload

_Turn = tuple[torch.Tensor, int]  # each conversation's request, and how many tokens answer it


def generate(role: RoleSettings, work: Workload, every: int) -> tuple[float, Usage]:
    """Times `generate`, with one batch for each turn and the whole conversation as its prompt.

    No turn reuses another's work, so the middle one of `every` turns is timed for them all.
    """

    def play(model: Any, turns: list[_Turn]) -> Usage:
        ids, usage = _no_ids(turns), Usage()
        for number, (requests, reply) in enumerate(turns):
            prompts = torch.cat([ids, requests], dim=1)
            if number % every == every // 2:
                ids = model.generate(
                    prompts,
                    attention_mask=torch.ones_like(prompts),
                    min_new_tokens=reply,
                    max_new_tokens=reply,
                    do_sample=True,
                    **role.sampling.model_dump(),
                )
            else:
                ids = torch.cat([prompts, requests[:, :1].expand(-1, reply)], dim=1)
            usage += Usage(prompts.numel(), 0, ids.numel() - prompts.numel())
        return usage

    seconds, usage = _timed(play, role, work)
    return seconds * every, usage


def forward_passes(role: RoleSettings, work: Workload) -> tuple[float, Usage]:
    """Times the passes that the engine has to make, with no scheduling, grammar or sampling."""

    def play(model: Any, turns: list[_Turn]) -> Usage:
        layers = model.config.get_text_config().num_hidden_layers
        cache = Cache(layers=[_Preallocated(work.length) for _ in range(layers)])
        ids, usage = _no_ids(turns), Usage()
        for requests, reply in turns:
            ids = torch.cat([ids, requests], dim=1)
            usage += Usage(ids.numel(), 0, len(ids) * reply)
            for _ in range(reply):
                ids = model(ids, past_key_values=cache, logits_to_keep=1).logits.argmax(-1)
        return usage

    return _timed(play, role, work)


def _no_ids(turns: list[_Turn]) -> torch.Tensor:
    """Returns a batch of conversations that have no tokens yet."""
    requests, _ = turns[0]
    return requests[:, :0]


class _Preallocated(DynamicLayer):  # type: ignore[misc]
    """A KV cache layer that is written in place.

    Unlike with `StaticCache`, attention reads only the part that is filled.
    """

    def __init__(self, capacity: int) -> None:
        super().__init__()
        self._capacity = capacity

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, *_: object, **__: object
    ) -> tuple[torch.Tensor, torch.Tensor]:
        batch, heads, new, channels = keys.shape
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
            self._room = keys.new_empty(2, batch, heads, self._capacity, channels)
        start = self.get_seq_length()
        self._room[0, :, :, start : start + new] = keys
        self._room[1, :, :, start : start + new] = values
        self.keys, self.values = self._room[:, :, :, : start + new]
        return self.keys, self.values


@torch.inference_mode()
def _timed(
    play: Callable[[Any, list[_Turn]], Usage], role: RoleSettings, work: Workload
) -> tuple[float, Usage]:
    """Plays the workload after a warm-up. Returns the seconds and tokens that it took."""
    model = load_model(role).eval()

    def turns(work: Workload) -> list[_Turn]:
        supplies = work.prose(role.model)
        batches = []
        for request, reply in work.turns:
            ids = [list(islice(prose, request)) for prose in supplies]
            batches.append((torch.tensor(ids).to(model.device), reply))
        return batches

    play(model, turns(work.warm_up))
    asked = turns(work)
    started = time.perf_counter()
    usage = play(model, asked)
    if model.device.type != "cpu":
        torch.accelerator.synchronize()
    return time.perf_counter() - started, usage
