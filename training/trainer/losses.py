"""The shipped objectives."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

import torch
from torch import Tensor
from torch.nn.functional import huber_loss, logsigmoid

from runtime.llm.conversation import NO_LABEL
from training.settings import TrainSettings
from training.trainer.batch import Batch, Options
from training.trainer.objectives import Objective
from training.trainer.samples import Chosen, Example, StoredAlternative, StoredTurn, count_labels

_UNLIKELY = math.log(100)  # nats, so a probability of 1%
_OUTLIER = 1.0  # an error beyond the advantages' root mean square is mostly a stroke of luck


class _Shipped(Objective):
    def __init__(self, settings: TrainSettings) -> None:
        self._settings = settings


class Sft(_Shipped):
    """Weighted cross-entropy. With negative weights, it is REINFORCE with those as advantages."""

    def loss(self, batch: Batch) -> Tensor:
        nats = -batch.logprobs
        # A token that is trained against is pushed no lower than 1%, which bounds the loss.
        nats = nats.where(batch.weights > 0, nats.clamp(max=_UNLIKELY))
        return (batch.weights * nats).sum()


class Grpo(_Shipped):
    """The clipped policy gradient, with the credit's weights as advantages and a KL term."""

    def __init__(self, settings: TrainSettings) -> None:
        super().__init__(settings)
        self.needs_base = settings.kl > 0

    def loss(self, batch: Batch) -> Tensor:
        return self._by_token(batch)[~batch.is_replay].sum() + _replay_loss(batch)

    def _by_token(self, batch: Batch) -> Tensor:
        clip, advantages = self._settings.clip, batch.weights
        ratio = log_ratio(batch).exp()
        loss = -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
        if batch.base_scores is None:
            return loss
        own, base = (batch.of_targets(batch.tempered(s)) for s in (batch.scores, batch.base_scores))
        return loss + self._settings.kl * kl_estimate(base - own)


class _OnOptions(Grpo):
    """Learns a choice from the values of all its options. Words and reasoning go as in GRPO."""

    _scale = 1.0

    def select(self, examples: Sequence[Example]) -> Sequence[Example]:
        """Finds the advantages' root mean square, so that the reward's scale doesn't matter."""
        squares = []
        for example in examples:
            for turn in example.get("turns", ()):
                if values := [alternative["value"] for alternative in turn["alternatives"]]:
                    mean = fmean(values)
                    squares += [(value - mean) ** 2 for value in values]
        self._scale = math.sqrt(fmean(squares or [0])) or 1.0
        return examples

    def loss(self, batch: Batch) -> Tensor:
        options = batch.options(batch.scores)
        options = options._replace(advantages=options.advantages / self._scale)
        loss = self._of_options(options, batch) + _replay_loss(batch)
        words = ~(batch.is_choice | batch.is_replay)
        return loss + self._by_token(batch)[words].sum() if words.any() else loss

    def _of_options(self, options: Options, batch: Batch) -> Tensor:
        raise NotImplementedError


class Expected(_OnOptions):
    """Maximises the expected advantage over a turn's options, less the exact KL to the base."""

    def _of_options(self, options: Options, batch: Batch) -> Tensor:
        worth = options.advantages
        if batch.base_scores is not None:
            base = batch.options(batch.base_scores).logprobs
            worth = worth - self._settings.kl * (options.logprobs - base)
        return -(options.logprobs.exp() * worth)[options.present].sum()


class Regression(_OnOptions):
    """Fits the options' log-probabilities to their advantages over `train.beta`, by Huber's loss.

    The best fit is the policy that maximises the expected advantage plus beta times its entropy.
    But the gradient of an expectation vanishes with an option's probability, so an option that is
    right only now and then, such as rest, is lost before the model can tell when. Here it isn't.
    """

    def select(self, examples: Sequence[Example]) -> Sequence[Example]:
        """Only words and reasoning have a KL term, so without them the base isn't run."""
        samples = [example for example in examples if "weight" in example]
        choices = [choice for sample in samples for choice in sample.get("choices", ())]
        has_words = count_labels(samples) > sum(each["stop"] - each["start"] for each in choices)
        self.needs_base = has_words and self._settings.kl > 0
        return super().select(examples)

    def _of_options(self, options: Options, batch: Batch) -> Tensor:
        logprobs, advantages, present = options
        count = present.sum(-1, keepdim=True)
        centred = logprobs - logprobs.sum(-1, keepdim=True) / count
        errors = self._settings.beta * centred - advantages
        losses = huber_loss(errors, torch.zeros_like(errors), reduction="none", delta=_OUTLIER)
        return (losses / count)[present].sum() / self._settings.beta


class Dpo(_Shipped):
    """Direct preference optimisation, on each turn's best and worst reply after the same prefix."""

    needs_base = True

    def select(self, examples: Sequence[Example]) -> Sequence[Example]:
        replayed = [example for example in examples if "weight" not in example]
        return [pair for example in examples for pair in _pairs(example)] + replayed

    def loss(self, batch: Batch) -> Tensor:
        gains = batch.logprobs - batch.base_logprobs
        loss = _replay_loss(batch)
        for chosen, rejected in batch.pairs:
            margin = gains[chosen].sum() - gains[rejected].sum()
            loss = loss - logsigmoid(self._settings.beta * margin)
        return loss


def log_ratio(batch: Batch) -> Tensor:
    """Returns each token's log-probability less the sampler's, or 0 where that wasn't recorded."""
    now, then = batch.logprobs_as_sampled, batch.sampler_logprobs
    return now - then.where(~then.isnan(), now.detach())


def kl_estimate(log_ratio: Tensor) -> Tensor:
    """Estimates KL(p || q) from log(q / p) at a sample of p. It is never below zero."""
    return log_ratio.exp() - log_ratio - 1


def _replay_loss(batch: Batch) -> Tensor:
    """The base's own answers have no advantage, and are imitated under every objective."""
    return -batch.logprobs[batch.is_replay].sum()


def _pairs(example: Example) -> Iterator[Example]:
    for turn in example.get("turns", ()):
        ranked = sorted(turn["alternatives"], key=lambda alternative: alternative["value"])
        if ranked and ranked[0]["value"] < ranked[-1]["value"]:
            pair = _with_reply(example, turn, ranked[-1])
            pair["rejected"] = _with_reply(example, turn, ranked[0])
            yield pair


def _with_reply(example: Example, turn: StoredTurn, reply: StoredAlternative) -> Example:
    """Returns the example up to this turn's reply, with another in its place as the only labels."""
    choices = [each for each in example.get("choices", ()) if each["stop"] == turn["stop"]]
    words = [each for each in example.get("words", ()) if each["stop"] == turn["stop"]]
    start = next((each["start"] for each in choices + words), turn["start"])  # after any reasoning
    ids = example["input_ids"][:start] + reply["ids"]
    return Example(
        input_ids=ids,
        labels=[NO_LABEL] * start + reply["ids"],
        choices=[Chosen(start=start, stop=len(ids), regex=each["regex"]) for each in choices],
        weight=1.0,
    )


SHIPPED: dict[str, type[_Shipped]] = {
    "regression": Regression,
    "expected": Expected,
    "sft": Sft,
    "grpo": Grpo,
    "dpo": Dpo,
}
