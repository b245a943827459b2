"""The hidden states with which tokens leave a model's frozen layers. No adapter changes them."""

from collections.abc import Sequence
from typing import Any

import torch

_ROOM = 2 * 2**30  # bytes; pages are taken only as they are filled
_ROOT = -1


def decoder_layers(model: Any) -> Sequence[Any]:
    """Returns the model's stack of layers, or nothing if they aren't in the usual place."""
    layers = getattr(model.get_decoder(), "layers", None)
    return list(layers) if isinstance(layers, torch.nn.ModuleList) else []


class FrozenStates:
    """A trie of token sequences in main memory, with a state for each token.

    The local engine adds what it computes in a rollout, and the trainer adds the rest. So a token
    goes through the frozen layers once, however often it is trained on.
    """

    def __init__(self, trained_layers: int) -> None:
        self._trained_layers = trained_layers  # the last so many
        self._rows: dict[tuple[int, int], int] = {}  # by the row of the token before, and the token
        self._states = torch.empty(0, 0)

    def frozen_layers(self, model: Any) -> Sequence[Any]:
        return decoder_layers(model)[: -self._trained_layers]

    @property
    def is_full(self) -> bool:
        return 0 < len(self._states) == len(self._rows)

    def clear(self) -> None:
        self._rows, self._states = {}, torch.empty(0, 0)

    @torch.inference_mode(False)
    def add(self, ids: Sequence[int], states: torch.Tensor) -> None:
        """Keeps the states of the last tokens of `ids`, if those before are known and they fit."""
        if not len(self._states):
            room = _ROOM // states[0].nbytes
            self._states = torch.empty(room, states.shape[1], dtype=states.dtype)
        known = self._known(ids)
        if len(known) < len(ids) - len(states):
            return
        first, row = len(self._rows), known[-1] if known else _ROOT
        new = ids[len(known) :][: len(self._states) - first]
        for token in new:
            self._rows[row, token] = len(self._rows)
            row = len(self._rows) - 1
        skipped = len(known) - (len(ids) - len(states))
        self._states[first : first + len(new)] = states.detach()[skipped : skipped + len(new)]

    def get(self, ids: Sequence[int]) -> torch.Tensor | None:
        """Returns a state for each of these tokens, or None if any is missing."""
        known = self._known(ids)
        return self._states[known] if len(known) == len(ids) else None

    def _known(self, ids: Sequence[int]) -> list[int]:
        """Returns the rows of the longest prefix that is kept."""
        rows = [_ROOT]
        for token in ids:
            row = self._rows.get((rows[-1], token))
            if row is None:
                break
            rows.append(row)
        return rows[1:]
