"""Shortcuts through the forward pass, which leave the logits that are needed as they are.

They assume the usual layout of a decoder. So each is tried against the whole pass on the model at
hand, and left out where it gives other logits.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.distributed.tensor import DTensor
from torch.nn.functional import scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence
from torch.overrides import TorchFunctionMode

from runtime.models.frozen_states import FrozenStates, decoder_layers

# The parts of a layer whose output at one place reaches no other place within that layer.
_PLACE_BY_PLACE = ("self_attn.q_proj", "self_attn.o_proj", "mlp")
_UNUSUAL_LAYOUT = (AttributeError, LookupError, RuntimeError, TypeError, ValueError)


class Shortcuts:
    def __init__(self, model: Any, states: FrozenStates | None, checkpointing: bool) -> None:
        """`model` has its adapter. `states` are kept for the layers below the adapted ones."""
        self._model, self._states = model, states
        self._layers = decoder_layers(model)
        self._frozen = states.frozen_layers(model) if states else []
        is_sharded = any(isinstance(weight, DTensor) for weight in model.parameters())
        head = model.get_output_embeddings()
        self.narrows_head = type(head) is torch.nn.Linear and not is_sharded
        self._skips_frozen = self._narrows_last_layer = False
        if not self._layers or is_sharded:
            return
        self._skips_frozen = self._is_frozen() and self._holds(self._without_frozen_layers)
        # A checkpointed layer is computed again in the backward pass, outside our context.
        self._narrows_last_layer = not checkpointing and self._holds(self._narrow_last_layer)

    @contextmanager
    def taken(self, ids: Tensor, needed: Tensor, columns: Tensor | None) -> Iterator[None]:
        """Within it, the model's logits for `ids` are right only at the places that are `needed`.

        With `columns`, it gives those tokens' logits alone.
        """
        with ExitStack() as stack:
            if self._skips_frozen:
                stack.enter_context(self._without_frozen_layers(ids, needed))
            if self._narrows_last_layer:
                stack.enter_context(self._narrow_last_layer(ids, needed))
            if columns is not None:
                head = self._model.get_output_embeddings()
                stack.enter_context(_replaced(head, partial(_some_outputs, head, columns)))
            yield

    def _is_frozen(self) -> bool:
        """Whether the adapter leaves the embeddings and the lower layers alone."""
        parts = [self._model.get_input_embeddings(), *self._frozen]
        weights = [named for part in parts for named in part.named_parameters()]
        adapted = any(weight.requires_grad or "lora_" in name for name, weight in weights)
        return bool(self._frozen) and not adapted

    @torch.no_grad()
    def _holds(self, shortcut: Callable[[Tensor, Tensor], Any]) -> bool:
        """It is tried in training mode, since dropout in a frozen layer would rule it out."""
        ids = torch.arange(20, 36, device=self._model.device)[None]
        needed = ids % 5 == 0
        self._model.train()
        expected = self._model(ids, use_cache=False).logits[needed].float()
        try:
            with shortcut(ids, needed):
                found = self._model(ids, use_cache=False).logits[needed].float()
        except _UNUSUAL_LAYOUT:
            return False
        exact = self._model.get_input_embeddings().weight.dtype == torch.float32
        return bool((found - expected).std() <= (1e-3 if exact else 0.05) * expected.std())

    @contextmanager
    def _without_frozen_layers(self, ids: Tensor, needed: Tensor) -> Iterator[None]:
        ends = [int(row.nonzero().max()) + 1 if row.any() else 1 for row in needed]
        found = [self._states_of(row[:end]) for row, end in zip(ids.tolist(), ends, strict=True)]
        states = pad_sequence([each.to(ids.device) for each in found], batch_first=True)
        states = torch.nn.functional.pad(states, (0, 0, 0, ids.shape[1] - states.shape[1]))
        with ExitStack() as stack:
            for layer in self._frozen:
                stack.enter_context(_replaced(layer, lambda *_, **__: states))
            yield

    def _states_of(self, ids: Sequence[int]) -> Tensor:
        assert self._states
        states = self._states.get(ids)
        if states is None:
            states = self._compute_states(ids)
            self._states.add(ids, states)
        return states

    @torch.no_grad()
    def _compute_states(self, ids: Sequence[int]) -> Tensor:
        outputs = []
        with ExitStack() as stack:
            hook = self._frozen[-1].register_forward_hook(lambda _, __, out: outputs.append(out))
            stack.enter_context(hook)
            for layer in self._layers[len(self._frozen) :]:
                stack.enter_context(_replaced(layer, lambda states, *_, **__: states))
            self._model(
                torch.tensor([ids], device=self._model.device), use_cache=False, logits_to_keep=1
            )
        states: Tensor = outputs[0][0]
        return states

    @contextmanager
    def _narrow_last_layer(self, ids: Tensor, needed: Tensor) -> Iterator[None]:
        """Other places matter to the last layer only by their keys and values."""
        with ExitStack() as stack:
            for name in _PLACE_BY_PLACE:
                part = self._layers[-1].get_submodule(name)
                stack.enter_context(_replaced(part, partial(_at_places, part.forward, needed)))
            attention = self._layers[-1].self_attn
            stack.enter_context(_replaced(attention, _AttendingFrom(needed)(attention.forward)))
            yield


class _AttendingFrom(TorchFunctionMode):
    """Within it, causal attention is computed only for the queries at some places."""

    def __init__(self, places: Tensor) -> None:
        super().__init__()
        most = max(1, int(places.sum(1).max()))
        self._places = places.int().topk(most).indices  # a row with fewer gets some others too

    def __call__(self, forward: Callable[..., Any]) -> Callable[..., Any]:
        def within(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return forward(*arguments, **keywords)

        return within

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is not scaled_dot_product_attention or not kwargs.get("is_causal"):
            return func(*args, **kwargs)
        query, key, value = args
        places = self._places[:, None, :, None]
        causal = torch.arange(key.shape[2], device=key.device) <= places
        options = kwargs | {"attn_mask": causal, "is_causal": False}
        output = func(query.take_along_dim(places, 2), key, value, **options)
        whole = output.new_zeros(*query.shape[:3], output.shape[3])
        return whole.scatter(2, places.expand_as(output), output)


def _at_places(forward: Callable[[Tensor], Tensor], places: Tensor, states: Tensor) -> Tensor:
    computed = forward(states[places][None])[0]
    return computed.new_zeros(*places.shape, computed.shape[-1]).index_put((places,), computed)


def _some_outputs(layer: torch.nn.Linear, outputs: Tensor, states: Tensor) -> Tensor:
    bias = None if layer.bias is None else layer.bias[outputs]
    return torch.nn.functional.linear(states, layer.weight[outputs], bias)


@contextmanager
def _replaced(module: Any, forward: Callable[..., Tensor]) -> Iterator[None]:
    own = vars(module).get("forward")  # accelerate's hooks put one there
    module.forward = forward
    try:
        yield
    finally:
        del module.forward
        if own:
            module.forward = own
