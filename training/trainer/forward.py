"""The forward pass: from a micro-batch of examples to the `Batch` that an objective reads."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from runtime.llm.conversation import NO_LABEL
from training.trainer.choices import Options
from training.trainer.objectives import Batch, BatchTurn
from training.trainer.samples import Example, count_labels, token_weights


def forward(
    model: Any, head: Any, examples: Sequence[Example], options: Options | None, device: Any
) -> Batch:
    """Runs the model. Its `head` computes logits only at labels: one token in twenty or so."""
    # The padding comes last, where no real token attends to it, and so it needs no mask.
    ids = _padded([example["input_ids"] for example in examples], 0).to(device)
    # Each place predicts the token after it.
    targets = _padded([[*example["labels"][1:], NO_LABEL] for example in examples], NO_LABEL)
    weights = _padded([[*token_weights(example)[1:], 0.0] for example in examples], 0.0)
    targets, weights = targets.to(device), weights.to(device)
    labelled = targets != NO_LABEL

    def keep_labelled(_: Any, inputs: tuple[torch.Tensor]) -> torch.Tensor:
        return inputs[0][labelled][None]

    with head.register_forward_pre_hook(keep_labelled):
        (logits,) = model(input_ids=ids, use_cache=False).logits
    if options:
        logits = options.restrict(logits, examples)
    return Batch(
        logits=logits.float(),
        targets=targets[labelled],
        weights=weights[labelled],
        sampler_logprobs=torch.tensor(_sampler_logprobs(examples), device=device),
        turns=list(_turns(examples)),
    )


def _padded(rows: Sequence[Sequence[float]], filler: float) -> torch.Tensor:
    longest = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (longest - len(row))] for row in rows])


def _sampler_logprobs(examples: Sequence[Example]) -> list[float]:
    logprobs = []
    for example in examples:
        logprobs += example.get("logprobs") or [math.nan] * count_labels([example])
    return logprobs


def _turns(examples: Sequence[Example]) -> Iterator[BatchTurn]:
    first_row = 0
    for example in examples:
        labels = example["labels"]
        for turn in example.get("turns", ()):
            start, stop = (
                first_row + place - labels[:place].count(NO_LABEL)
                for place in (turn["start"], turn["stop"])
            )
            yield BatchTurn(slice(start, stop), turn["alternatives"])
        first_row += count_labels([example])
