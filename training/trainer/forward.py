"""The forward pass: from a micro-batch of examples to the `Batch` that an objective reads."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from runtime.config.settings import Sampling
from runtime.llm.conversation import NO_LABEL
from training.trainer.batch import Batch, BatchDecision, BatchTurn
from training.trainer.choices import Grammars, Tokens
from training.trainer.samples import Example, count_labels, token_weights
from training.trainer.shortcuts import Shortcuts


@dataclass(frozen=True)
class Forward:
    model: Any  # with its adapter
    wrapped: Any  # what DDP has made of it, through which gradients have to be taken
    shortcuts: Shortcuts
    grammars: Grammars
    among_options: bool
    sampling: Sampling

    def __call__(self, given: Sequence[Example], with_base: bool = False) -> Batch:
        """Runs the model. It computes logits only at labels: one token in twenty or so."""
        examples = [*given, *(example["rejected"] for example in given if "rejected" in example)]
        device = self.model.device
        # The padding comes last, where no real token attends to it, and so it needs no mask.
        ids = _padded([example["input_ids"] for example in examples], 0).to(device)
        # Each place predicts the token after it.
        targets = _padded([[*example["labels"][1:], NO_LABEL] for example in examples], NO_LABEL)
        weights = _padded([[*token_weights(example)[1:], 0.0] for example in examples], 0.0)
        targets, weights = targets.to(device), weights.to(device)
        labelled = targets != NO_LABEL
        needed, columns = self._needed(examples, labelled)

        def scores(model: Any) -> Tensor:
            head = self.model.get_output_embeddings()
            with (
                self.shortcuts.taken(ids, needed, columns),
                head.register_forward_pre_hook(lambda _, inputs: inputs[0][labelled][None]),
            ):
                found: Tensor = model(input_ids=ids, use_cache=False).logits[0]
            return found.float()

        base_scores = None
        if with_base:
            with torch.no_grad(), without_adapter(self.model):
                base_scores = scores(self.model)
        vocabulary = vocabulary_size(self.model)
        rows = _rows_of(examples)
        turns, decisions = self._turns(examples, rows)
        chosen = [own for own, example in zip(rows, given, strict=False) if "rejected" in example]
        is_replay = ["weight" not in e for e in examples for _ in range(count_labels([e]))]
        return Batch(
            examples=examples,
            columns=torch.arange(vocabulary, device=device) if columns is None else columns,
            scores=scores(self.wrapped if torch.is_grad_enabled() else self.model),
            base_scores=base_scores,
            targets=targets[labelled],
            weights=weights[labelled],
            sampler_logprobs=torch.tensor(_sampler_logprobs(examples), device=device),
            is_replay=torch.tensor(is_replay, device=device),
            turns=turns,
            decisions=decisions,
            pairs=list(zip(chosen, rows[len(given) :], strict=True)),
            grammars=self.grammars,
            among_options=self.among_options,
            sampling=self.sampling,
            vocabulary=vocabulary,
        )

    def _needed(
        self, examples: Sequence[Example], labelled: Tensor
    ) -> tuple[Tensor, Tensor | None]:
        """Returns the places whose logits count, and the tokens, unless all of them do."""
        if not self.among_options:
            return labelled, None
        allowed: list[Tokens | None] = []
        for example in examples:
            allowed += self.grammars.allowed(example)
        is_open = [tokens is None or len(tokens) > 1 for tokens in allowed]
        needed = labelled.masked_scatter(labelled, labelled.new_tensor(is_open))
        of_choices = [tokens for tokens in allowed if tokens is not None]
        if len(of_choices) < len(allowed) or not self.shortcuts.narrows_head:
            return needed, None
        return needed, torch.as_tensor(np.unique(np.concatenate(of_choices)), device=needed.device)

    def _turns(
        self, examples: Sequence[Example], rows: Sequence[slice]
    ) -> tuple[list[BatchTurn], list[BatchDecision]]:
        turns, decisions = [], []
        for example, own in zip(examples, rows, strict=True):
            is_labelled = (label != NO_LABEL for label in example["labels"])
            row_of = list(itertools.accumulate(is_labelled, initial=own.start))
            for stored in example.get("turns", ()):
                tokens = slice(row_of[stored["start"]], row_of[stored["stop"]])
                turns.append(BatchTurn(tokens, stored["alternatives"]))
                for decision in self.grammars.decisions(example, stored):
                    decisions.append(BatchDecision(row_of[decision.place], turns[-1], decision))
        return turns, decisions


def vocabulary_size(model: Any) -> int:
    return int(model.get_output_embeddings().weight.shape[0])


@contextmanager
def without_adapter(model: Any) -> Iterator[None]:
    """When peft turns an adapter back on, it also unfreezes the matrices that whitening froze."""
    frozen = [weight for weight in model.parameters() if not weight.requires_grad]
    with model.disable_adapter():
        yield
    for weight in frozen:
        weight.requires_grad_(False)


def _padded(rows: Sequence[Sequence[float]], filler: float) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (longest - len(row))] for row in rows])


def _rows_of(examples: Sequence[Example]) -> list[slice]:
    ends = itertools.accumulate((count_labels([example]) for example in examples), initial=0)
    return [slice(*bounds) for bounds in itertools.pairwise(ends)]


def _sampler_logprobs(examples: Sequence[Example]) -> list[float]:
    logprobs = []
    for example in examples:
        logprobs += example.get("logprobs") or [math.nan] * count_labels([example])
    return logprobs
