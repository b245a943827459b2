"""One forward pass over the new tokens of many sequences, laid end to end with no padding.

The model is transformers' own. Only its attention is ours: each sequence writes into its lane
and attends to that alone. So prompts and single decoding steps share one matrix product.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from runtime.engines.local.kv import KVSlot
from runtime.errors import BadInput
from runtime.models import kernels

Chunk = tuple[KVSlot, list[int]]


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    chunks: Sequence[Chunk],
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: object,
) -> tuple[torch.Tensor, None]:
    sizes = [len(ids) for _, ids in chunks]
    fresh = torch.split(torch.cat([key, value]), sizes, dim=2)
    outputs = []
    for (slot, ids), asks, new in zip(chunks, torch.split(query, sizes, dim=2), fresh, strict=True):
        start, stop = len(slot.ids), len(slot.ids) + len(ids)
        layer = slot.kv[module.layer_idx]
        layer[:, :, start:stop] = new
        first = max(0, start + 1 - sliding_window) if sliding_window else 0
        keys, values = layer[:1, :, first:stop], layer[1:, :, first:stop]
        if len(ids) == 1:  # heads that share keys stand in as queries, so keys are read once
            grouped = asks.reshape(1, keys.shape[1], -1, keys.shape[3])
            output = scaled_dot_product_attention(grouped, keys, values, scale=scaling)
            outputs.append(output.reshape(asks.shape))
            continue
        if not sliding_window and kernels.attends_faster(asks):
            outputs.append(kernels.attend(asks, keys, values, scaling))
            continue
        mask = torch.ones(len(ids), stop - first, dtype=torch.bool, device=query.device)
        mask = mask.tril(start - first)
        if sliding_window:
            mask = mask.triu(start - first - sliding_window + 1)
        outputs.append(
            scaled_dot_product_attention(asks, keys, values, mask, scale=scaling, enable_gqa=True)
        )
    return torch.cat(outputs, dim=2).transpose(1, 2), None


AttentionInterface.register("lifereward", _attend)


class PackedModel:
    def __init__(self, model: Any, section: str) -> None:
        self.model = model.eval()
        self._install(section)

    @torch.inference_mode()
    def forward(self, chunks: Sequence[Chunk], keep: list[int]) -> torch.Tensor:
        """Extends each lane by its tokens. Returns the logits at the places `keep`."""
        ids = [token for _, tokens in chunks for token in tokens]
        positions = [len(slot.ids) + i for slot, tokens in chunks for i in range(len(tokens))]
        device = self.model.device
        logits: torch.Tensor = self.model(
            input_ids=torch.tensor([ids], device=device),
            position_ids=torch.tensor([positions], device=device),
            logits_to_keep=torch.tensor(keep, dtype=torch.long, device=device),
            use_cache=False,
            chunks=chunks,
        ).logits
        for slot, tokens in chunks:
            slot.ids += tokens
        return logits[0].float().cpu()

    def logits(self, ids: list[int]) -> torch.Tensor:
        """The logits at every place of one sequence, computed afresh."""
        return self.forward([(self._scratch(len(ids)), ids)], list(range(len(ids))))

    def _scratch(self, size: int) -> KVSlot:
        layers, pair, heads, _, channels = self.empty.shape
        return KVSlot(None, self.empty.new_empty(layers, pair, heads, size, channels))

    @torch.inference_mode()
    def _install(self, section: str) -> None:
        """Swaps in our kernels, and proves on this model that the result is unchanged."""
        ids = list(range(20, 36))
        stock = self.model(torch.tensor([ids], device=self.model.device), use_cache=True)
        expected = stock.logits[0, -1].float().cpu()
        self.vocabulary = len(expected)
        refusal = BadInput(
            f"{section}.engine: the transformers engine can't run a "
            f"'{self.model.config.model_type}' model, which has more than plain or sliding-window "
            f"attention between its tokens. Use {section}.engine=vllm."
        )
        try:
            layers = stock.past_key_values.layers
            ((_, heads, _, channels),) = {
                (*part.shape[:2], 0, part.shape[3]) for x in layers for part in (x.keys, x.values)
            }
            self.empty: torch.Tensor = layers[0].keys.new_empty(len(layers), 2, heads, 0, channels)
            self.model.set_attn_implementation("lifereward")
            kernels.prefer_onednn(self.model)
            slot, neighbour = self._scratch(len(ids)), self._scratch(8)
            self.forward([(neighbour, ids[:4]), (slot, ids[:-1])], [0])
            (found,) = self.forward([(neighbour, ids[:4]), (slot, ids[-1:])], [4])
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise refusal from error
        tolerance = 1e-3 if self.empty.dtype == torch.float32 else 0.15
        if not (found - expected).std() <= tolerance * expected.std():
            raise refusal
