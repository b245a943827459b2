"""A micro-batch after the forward pass, as an objective reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from runtime.config.settings import Sampling
from training.trainer.choices import Decision, Grammars, Tokens
from training.trainer.samples import Example, StoredAlternative

_NEVER = -1e9  # a logit that is finite, so that padding gives no gradient of NaN


class BatchTurn(NamedTuple):
    """One turn that has credit."""

    tokens: slice  # its rows in the batch's tensors
    alternatives: Sequence[StoredAlternative]


class BatchDecision(NamedTuple):
    row: int
    turn: BatchTurn
    decision: Decision


class Options(NamedTuple):
    """A row for each of a batch's decisions, and a column for each alternative there."""

    logprobs: Tensor
    advantages: Tensor  # the values less their row's mean
    present: Tensor  # false in the padding, where the other two are 0


@dataclass(frozen=True)
class Batch:
    """Each tensor has a row for each labelled token."""

    examples: Sequence[Example]
    columns: Tensor  # the tokens whose logits were computed, in order; others were never allowed
    scores: Tensor  # their logits, with no mask
    base_scores: Tensor | None  # without the adapter, if the objective asks for that
    targets: Tensor
    weights: Tensor  # the credit of the token's trajectory, times that of its turn
    sampler_logprobs: Tensor  # NaN where they weren't recorded
    is_replay: Tensor  # the token is from one of the base's answers, for `train.replay`
    turns: Sequence[BatchTurn]
    decisions: Sequence[BatchDecision]
    pairs: Sequence[tuple[slice, slice]]  # the rows of a chosen reply, and of a rejected one
    grammars: Grammars
    among_options: bool  # `train.loss=options`
    sampling: Sampling
    vocabulary: int

    @cached_property
    def logits(self) -> Tensor:
        """Over the vocabulary. Under `train.loss=options`, those that a choice forbade are -inf."""
        logits = self.scores.new_full((len(self.scores), self.vocabulary), -torch.inf)
        return logits.index_copy(1, self.columns, self._for_the_loss(self.scores))

    @property
    def logprobs(self) -> Tensor:
        """The log-probability of each target under the model in training."""
        return self.of_targets(self._for_the_loss(self.scores))

    @property
    def base_logprobs(self) -> Tensor:
        assert self.base_scores is not None, "the objective has to set `needs_base`"
        return self.of_targets(self._for_the_loss(self.base_scores))

    def of_targets(self, scores: Tensor) -> Tensor:
        """Returns the log-probability that these logits give each target."""
        return scores.log_softmax(-1).gather(-1, self._target_columns)[:, 0]

    def tempered(self, scores: Tensor) -> Tensor:
        """Returns the logits after the grammar and the temperature, as the sampler takes them."""
        return scores.masked_fill(self._barred_in_any_reply, -torch.inf) / self._temperature

    @property
    def logprobs_as_sampled(self) -> Tensor:
        """They equal `sampler_logprobs` until the first step, but for rounding."""
        tempered = self.tempered(self.scores)
        with torch.no_grad():
            kept = tempered >= _lowest_kept(tempered, self.sampling)
            kept.scatter_(1, self._target_columns, True)  # it may have fallen out since
        return self.of_targets(tempered.masked_fill(~kept, -torch.inf))

    def options(self, scores: Tensor) -> Options:
        """Returns the distribution over the alternatives at each decision, under these logits."""
        shapes = [each.decision.shares.shape for each in self.decisions]
        most_tokens, most_options = np.max([(1, 1), *shapes], axis=0)
        tokens = np.zeros((len(shapes), most_tokens), np.int64)
        shares = np.zeros((len(shapes), most_tokens, most_options), np.float32)
        advantages = np.zeros((len(shapes), most_options), np.float32)
        for number, (_, turn, decision) in enumerate(self.decisions):
            height, width = decision.shares.shape
            values = np.array([turn.alternatives[n]["value"] for n in decision.alternatives])
            tokens[number, :height] = decision.tokens
            shares[number, :height, :width] = decision.shares
            advantages[number, :width] = values - values.mean()

        def tensor(array: object) -> Tensor:
            return torch.as_tensor(array, device=scores.device)

        rows = tensor([each.row for each in self.decisions]).long()
        logits = scores[rows[:, None], torch.searchsorted(self.columns, tensor(tokens))]
        by_token = logits[:, :, None] / self._temperature + tensor(shares).log().clamp(min=_NEVER)
        present = tensor(shares.any(1))
        logprobs = by_token.logsumexp(1).log_softmax(-1).where(present, 0)
        return Options(logprobs, tensor(advantages), present)

    @cached_property
    def is_choice(self) -> Tensor:
        choices = [tokens is not None for tokens in self._allowed(words=False)]
        return torch.tensor(choices, device=self.scores.device)

    @property
    def _temperature(self) -> float:
        return self.sampling.temperature or 1

    @cached_property
    def _target_columns(self) -> Tensor:
        return torch.searchsorted(self.columns, self.targets)[:, None]

    def _for_the_loss(self, scores: Tensor) -> Tensor:
        """Over the whole vocabulary, a small model's loss is mostly for a format that the grammar
        enforces anyway, and that drowns what tells one choice from another."""
        if not self.among_options:
            return scores
        return scores.masked_fill(self._barred_in_choices, -torch.inf)

    @cached_property
    def _barred_in_choices(self) -> Tensor:
        return self._barred(self._allowed(words=False))

    @cached_property
    def _barred_in_any_reply(self) -> Tensor:
        return self._barred(self._allowed(words=True))

    def _allowed(self, words: bool) -> list[Tokens | None]:
        return [row for each in self.examples for row in self.grammars.allowed(each, words)]

    def _barred(self, allowed: Sequence[Tokens | None]) -> Tensor:
        columns = self.columns.cpu().numpy()
        barred = np.zeros(self.scores.shape, bool)
        for row, tokens in zip(barred, allowed, strict=True):
            if tokens is not None:
                row[:] = True
                row[np.searchsorted(columns, tokens)] = False
        return torch.from_numpy(barred).to(self.scores.device)


def _lowest_kept(logits: Tensor, sampling: Sampling) -> Tensor:
    """Returns the lowest logit in each row that top-k and then top-p leave."""
    if not sampling.top_k and sampling.top_p == 1:
        return logits.new_tensor(-torch.inf)
    top = logits.topk(min(sampling.top_k or logits.shape[1], logits.shape[1])).values
    if sampling.top_p == 1:
        return top[:, -1:]
    kept = (top.softmax(-1).cumsum(-1) < sampling.top_p).sum(-1, keepdim=True)
    return top.gather(-1, kept.clamp(max=top.shape[1] - 1))
