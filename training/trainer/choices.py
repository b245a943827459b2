"""`train.loss=options`: which tokens the grammar allowed at each place of a choice."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch

from runtime.llm.conversation import NO_LABEL
from runtime.llm.grammar import Grammar, vocabulary_of
from training.trainer.samples import Example


class Options:
    """Masks logits, so that the loss is among the allowed tokens, as sampling was.

    Over the whole vocabulary, a small model's loss is mostly for a format that the grammar
    enforces anyway, and that drowns what tells one choice from another.
    """

    def __init__(self, tokenizer: Any) -> None:
        self._vocabulary = cache(lambda size, stop: vocabulary_of(tokenizer, size, stop))

    def restrict(self, logits: torch.Tensor, examples: Sequence[Example]) -> torch.Tensor:
        """Masks `logits`, which has a row for each label. Those of free text stay as they are."""
        rows = [row for example in examples for row in self._allowed(example, logits.shape[1])]
        cells = [(row, token) for row, allowed in enumerate(rows) for token in allowed]
        if not cells:
            return logits
        places, tokens = torch.tensor(cells, device=logits.device).T
        barred = torch.zeros_like(logits, dtype=torch.bool)
        barred[places.unique()] = True
        barred[places, tokens] = False
        return logits.masked_fill(barred, -torch.inf)

    def _allowed(self, example: Example, size: int) -> list[list[int]]:
        """Returns the allowed tokens at each label, and an empty list where any is allowed."""
        labels, allowed = example["labels"], {}
        for choice in example.get("choices", ()):
            reply = labels[choice["start"] : choice["stop"]]
            grammar = Grammar(choice["regex"], self._vocabulary(size, reply[-1]))
            for place, token in enumerate(reply, choice["start"]):
                options = [option for option in grammar.allowed().tolist() if option < size]
                # Another engine may allow a spelling that we don't. That is no choice to learn.
                allowed[place] = options if token in options else [token]
                grammar.take(token)
        return [allowed.get(n, []) for n in range(1, len(labels)) if labels[n] != NO_LABEL]
